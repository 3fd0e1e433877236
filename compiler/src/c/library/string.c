#include <stdlib.h>
#include <string.h>

void *memchr(const void *bytes, int c, size_t size) {
    for (const unsigned char *at = bytes; size--; at++)
        if (*at == (unsigned char)c) return (void *)at;
    return NULL;
}

int memcmp(const void *a, const void *b, size_t size) {
    for (const unsigned char *x = a, *y = b; size--; x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

void *memmove(void *to, const void *from, size_t size) {
    char *out = to;
    const char *in = from;
    if (out < in)
        for (size_t i = 0; i < size; i++) out[i] = in[i];
    else
        while (size--) out[size] = in[size];
    return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

void *memset(void *to, int c, size_t size) {
    while (size--) ((char *)to)[size] = c;
    return to;
}

size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

size_t strlen(const char *text) { return strnlen(text, -1); }

int strncmp(const char *a, const char *b, size_t most) {
    for (; most--; a++, b++)
        if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
    return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }

char *strncpy(char *to, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) to[i] = *from ? *from++ : 0;
    return to;
}

char *strcpy(char *to, const char *from) {
    for (char *out = to; (*out++ = *from++);) {}
    return to;
}

char *strncat(char *to, const char *from, size_t most) {
    char *out = to + strlen(to);
    while (most-- && *from) *out++ = *from++;
    *out = 0;
    return to;
}

char *strcat(char *to, const char *from) { return strncat(to, from, -1); }

char *strdup(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    return copy ? strcpy(copy, text) : NULL;
}

char *strchr(const char *text, int c) {
    for (; *text != (char)c; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int c) {
    const char *last = NULL;
    do {
        if (*text == (char)c) last = text;
    } while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text) return NULL;
    return (char *)text;
}

size_t strspn(const char *text, const char *set) {
    size_t length = 0;
    while (text[length] && strchr(set, text[length])) length++;
    return length;
}

size_t strcspn(const char *text, const char *set) {
    size_t length = 0;
    while (text[length] && !strchr(set, text[length])) length++;
    return length;
}

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strtok(char *text, const char *separators) {
    static char *rest = "";
    if (!text) text = rest;
    text += strspn(text, separators);
    rest = text + strcspn(text, separators);
    if (*rest) *rest++ = 0;
    return *text ? text : NULL;
}
