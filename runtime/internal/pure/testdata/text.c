#define _GNU_SOURCE
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <weft.h>

static long offset(const void *found, const char *text) { return found ? (const char *)found - text : -1; }
int (*volatile comparison)(const char *, const char *) = strcmp;
char to[32];

#define CASES                                                                                                       \
    CASE(strlen, strlen(a)) CASE(strnlen, strnlen(a, n)) CASE(memcmp, memcmp(a, b, n)) CASE(equal, !memcmp(a, b, n)) \
    CASE(strcmp, strcmp(a, b)) CASE(strncmp, strncmp(a, b, n)) CASE(pointer, comparison(a, b))                      \
    CASE(strcasecmp, strcasecmp(a, b)) CASE(strncasecmp, strncasecmp(a, b, n))                                      \
    CASE(memchr, offset(memchr(a, *b, n), a)) CASE(memrchr, offset(memrchr(a, *b, n), a))                           \
    CASE(strchr, offset(strchr(a, *b), a)) CASE(strrchr, offset(strrchr(a, *b), a))                                 \
    CASE(strstr, offset(strstr(a, b), a)) CASE(strpbrk, offset(strpbrk(a, b), a))                                   \
    CASE(strspn, strspn(a, b)) CASE(strcspn, strcspn(a, b)) CASE(stpcpy, stpcpy(to, a) - to)                        \
    CASE(strncpy, *strncpy(to, a, n)) CASE(strcat, *strcat(strcpy(to, a), b)) CASE(strncat, *strncat(strcpy(to, a), b, n))
#define CASE(name, expression) \
    WEFT_KERNEL long try_##name(const char *a, const char *b, size_t n) { return expression; }
CASES
#undef CASE

// A name in brackets is the function, where there is also a macro.
#define BOTH(name) *out++ = name(c), *out++ = (name)(c);
WEFT_KERNEL void classify(int c, int *out) {
    BOTH(isalnum) BOTH(isalpha) BOTH(isblank) BOTH(iscntrl) BOTH(isdigit) BOTH(isgraph) BOTH(islower) BOTH(isprint)
    BOTH(ispunct) BOTH(isspace) BOTH(isupper) BOTH(isxdigit) BOTH(tolower) BOTH(toupper) BOTH(isascii) BOTH(toascii)
}

int main(void) {
    static const char texts[][8] = {"", "a", "ab", "aab", "AB", "abab", "b\310a", "\310"};
    for (int i = 0; i < 64; i++) {
        const char *a = texts[i / 8], *b = texts[i % 8];
#define CASE(name, expression)                                          \
    printf(#name " %d: %ld", i, try_##name(a, b, i % 5));               \
    printf(" %s %d\n", to, to[3]);
        CASES
    }
    for (int c = -128; c < 256; c++) {
        int classes[32];
        classify(c, classes);
        for (int i = 0; i < 32; i++) printf("%d%c", classes[i], i < 31 ? ' ' : '\n');
    }
}
