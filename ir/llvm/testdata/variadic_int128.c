#include <stdarg.h>

int printf(const char *, ...);

__attribute__((noinline)) void show(int unused, ...) {
    va_list list;
    va_start(list, unused);
    int before = va_arg(list, int) + va_arg(list, int) + va_arg(list, int);
    __int128 wide = va_arg(list, __int128);
    printf("%d %ld %ld %d\n", before, (long)wide, (long)(wide >> 64), va_arg(list, int));
    va_end(list);
}

int main(void) { show(0, 1, 5, 6, ((__int128)3 << 64) + 2, 4); }
