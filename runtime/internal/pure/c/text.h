// The functions of string.h and ctype.h.
typedef __SIZE_TYPE__ size_t;
typedef unsigned char byte;
#define NULL ((void *)0)
#define NO_LIMIT ((size_t)-1)

// These tables start at the character -128.
extern const unsigned short weft_classes[384];
extern const int weft_lower_case[384], weft_upper_case[384];

static int inTables(int c) { return c >= -128 && c <= 255; }
int tolower(int c) { return inTables(c) ? weft_lower_case[c + 128] : c; }
int toupper(int c) { return inTables(c) ? weft_upper_case[c + 128] : c; }
int isascii(int c) { return (c & ~0x7f) == 0; }
int toascii(int c) { return c & 0x7f; }

#define CLASS(name, bit) \
    int name(int c) { return inTables(c) ? weft_classes[c + 128] & bit : 0; }
CLASS(isblank, 0x1)
CLASS(iscntrl, 0x2)
CLASS(ispunct, 0x4)
CLASS(isalnum, 0x8)
CLASS(isupper, 0x100)
CLASS(islower, 0x200)
CLASS(isalpha, 0x400)
CLASS(isdigit, 0x800)
CLASS(isxdigit, 0x1000)
CLASS(isspace, 0x2000)
CLASS(isprint, 0x4000)
CLASS(isgraph, 0x8000)

size_t strlen(const byte *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

size_t strnlen(const byte *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}

size_t wcslen(const int *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

int memcmp(const byte *left, const byte *right, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i]) return left[i] - right[i];
    return 0;
}

int bcmp(const byte *left, const byte *right, size_t size) { return memcmp(left, right, size); }

static int folded(byte c, int fold) { return fold && c >= 'A' && c <= 'Z' ? c + 'a' - 'A' : c; }

__attribute__((always_inline)) static int compare(const byte *left, const byte *right, size_t limit, int fold) {
    for (size_t i = 0; limit == NO_LIMIT || i < limit; i++) {
        int difference = folded(left[i], fold) - folded(right[i], fold);
        if (difference || !left[i]) return difference;
    }
    return 0;
}

int strcmp(const byte *left, const byte *right) { return compare(left, right, NO_LIMIT, 0); }
int strcoll(const byte *left, const byte *right) { return strcmp(left, right); }
int strncmp(const byte *left, const byte *right, size_t limit) { return compare(left, right, limit, 0); }
int strcasecmp(const byte *left, const byte *right) { return compare(left, right, NO_LIMIT, 1); }
int strncasecmp(const byte *left, const byte *right, size_t limit) { return compare(left, right, limit, 1); }

const byte *memchr(const byte *data, int wanted, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (data[i] == (byte)wanted) return data + i;
    return NULL;
}

const byte *memrchr(const byte *data, int wanted, size_t size) {
    while (size--)
        if (data[size] == (byte)wanted) return data + size;
    return NULL;
}

const byte *strchrnul(const byte *text, int wanted) {
    while (*text && *text != (byte)wanted) text++;
    return text;
}

const byte *strchr(const byte *text, int wanted) {
    text = strchrnul(text, wanted);
    return *text == (byte)wanted ? text : NULL;
}

const byte *strrchr(const byte *text, int wanted) {
    const byte *last = NULL;
    do {
        if (*text == (byte)wanted) last = text;
    } while (*text++);
    return last;
}

const byte *strstr(const byte *text, const byte *wanted) {
    for (;; text++) {
        size_t matched = 0;
        while (wanted[matched] && text[matched] == wanted[matched]) matched++;
        if (!wanted[matched]) return text;
        if (!text[matched]) return NULL;
    }
}

size_t strspn(const byte *text, const byte *set) {
    size_t length = 0;
    while (text[length] && strchr(set, text[length])) length++;
    return length;
}

size_t strcspn(const byte *text, const byte *set) {
    size_t length = 0;
    while (!strchr(set, text[length])) length++;
    return length;
}

const byte *strpbrk(const byte *text, const byte *set) {
    text += strcspn(text, set);
    return *text ? text : NULL;
}

byte *stpcpy(byte *to, const byte *from) {
    while ((*to = *from++)) to++;
    return to;
}

byte *strcpy(byte *to, const byte *from) {
    stpcpy(to, from);
    return to;
}

byte *strncpy(byte *to, const byte *from, size_t size) {
    size_t i = 0;
    for (; i < size && from[i]; i++) to[i] = from[i];
    for (; i < size; i++) to[i] = 0;
    return to;
}

byte *strcat(byte *to, const byte *from) {
    stpcpy(to + strlen(to), from);
    return to;
}

byte *strncat(byte *to, const byte *from, size_t limit) {
    byte *end = to + strlen(to);
    for (size_t i = 0; i < limit && from[i]; i++) *end++ = from[i];
    *end = 0;
    return to;
}
