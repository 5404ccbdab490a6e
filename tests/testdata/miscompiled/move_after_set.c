// A memmove whose source reaches past the bytes that a memset has just set. Clang 22 drops it.
#include <stdio.h>
#include <string.h>

unsigned words[8] = {1, 2, 3, 4, 5, 6, 7, 8};

__attribute__((noinline)) void kernel(int at) {
    memset(&words[at], 7, 12);
    memmove(&words[at], &words[at + 1], 12);
}

__attribute__((noinline)) void shift(unsigned *to) {
    memset(to, 9, 12);
    memmove(to, to + 1, 12);
}

int main(int argc, char **argv) {
    kernel(argc - 1);
    shift(words + 4);
    for (int i = 0; i < 8; i++)
        printf("%x\n", words[i]);
}
