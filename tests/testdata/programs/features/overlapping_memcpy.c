// glibc's memcpy for x86-64 moves ranges that overlap, and some programs rely on that.
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) void kernel(char *to, const char *from, int size) { memcpy(to, from, size); }

int main(void) {
    for (volatile int shift = -9; shift <= 9; shift += 2) {
        char text[] = "---------abcdefghijklmnopqrstuvwxyz---------";
        kernel(text + 9 + shift, text + 9, 21 + shift / 2);
        puts(text);
    }
}
