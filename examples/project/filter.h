enum { TAPS = 16 };

// fir writes count - TAPS + 1 weighted sums of neighbouring samples.
void fir(const int *samples, const int *weights, int *filtered, int count);
