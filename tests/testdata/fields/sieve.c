// Number theory: the sieve of Eratosthenes, on a global array with a global size.
#include "data.h"

int limit = 30000;
char composite[30000];

int kernel(void) {
    int primes = 0;
    for (int p = 2; p * p < limit; p++)
        if (!composite[p])
            for (int multiple = p * p; multiple < limit; multiple += p)
                composite[multiple] = 1;
    for (int n = 2; n < limit; n++)
        primes += !composite[n];
    return primes;
}

int main(void) { printf("%d\n", kernel()); }
