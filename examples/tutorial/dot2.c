void kernel(const float *x, const float *y, int n, float *dot) {
#pragma clang fp reassociate(on)
    *dot = 0;
    for (int i = 0; i < n; i++) {
        float product = x[i] * y[i];
        *dot += product;
    }
}
