#include "stdio.h"
#include "stdlib.h"
#include "string.h"

#define trap_Print ((void (*)(const char *))-1)
#define trap_Error ((void (*)(const char *))-2)

int main();

int vmMain(int command) {
    if (command == 0 && main(0, (char *[]){0}) != 0) trap_Error("main failed");
    return 0;
}

void *malloc(size_t size) {
    static int heap[1 << 16], used;
    int *memory = heap + used;
    used += (size + 3) / 4;
    return memory;
}

void *calloc(size_t count, size_t size) { return malloc(count * size); }
void free(void *memory) {}

size_t strlen(const char *text) { return strchr(text, 0) - text; }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *strcat(char *to, const char *from) { return strcpy(strchr(to, 0), from), to; }
int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }

int strncmp(const char *a, const char *b, size_t size) {
    return memcmp(a, b, strlen(a) < size ? strlen(a) + 1 : size);
}

int memcmp(const void *a, const void *b, size_t size) {
    for (const unsigned char *x = a, *y = b; size--; x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

char *strchr(const char *text, int c) {
    for (; *text != c; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int c) {
    char *first = strchr(text, c), *later = first && c ? strrchr(first + 1, c) : NULL;
    return later ? later : first;
}

/* Writes at least `least` digits, and returns their end. */
static char *digits(char *out, unsigned value, unsigned base, int least, char ten) {
    if (value >= base || least > 1) out = digits(out, value / base, base, least - 1, ten);
    *out = value % base + (value % base < 10 ? '0' : ten - 10);
    out[1] = 0;
    return out + 1;
}

static void decimal(char *out, double value, int places) {
    unsigned scale = 1;
    for (int i = 0; i < places; i++) scale *= 10;
    if (value < 0) *out++ = '-', value = -value;
    unsigned whole = value, fraction = (value - whole) * scale + 0.5;
    out = digits(out, whole + fraction / scale, 10, 1, 0);
    if (places) *out++ = '.', digits(out, fraction % scale, 10, places, 0);
}

static const char *convert(char *out, char kind, int places, va_list *list) {
    if (kind == 's') return va_arg(*list, char *);
    if (kind == '%') return "%";
    if (kind == 'f') return decimal(out, va_arg(*list, double), places), out;
    int value = va_arg(*list, int), negative = value < 0 && strchr("di", kind);
    *out = '-';
    if (kind == 'c') out[0] = value, out[1] = 0;
    else digits(out + negative, negative ? -value : value, strchr("diu", kind) ? 10 : 16, 1, kind == 'X' ? 'A' : 'a');
    return out;
}

static int number(const char **text) {
    int value = 0;
    while (**text >= '0' && **text <= '9') value = value * 10 + *(*text)++ - '0';
    return value;
}

static int format_list(char *out, const char *format, va_list list) {
    char *start = out, buffer[32];
    while (*format) {
        if ((*out++ = *format++) != '%') continue;
        char fill = *format == '0' ? '0' : ' ';
        int width = number(&format), places = *format == '.' ? format++, number(&format) : 6;
        while (strchr("hlLz", *format)) format++;
        const char *text = convert(buffer, *format++, places, &list);
        for (out--; width > (int)strlen(text); width--) *out++ = fill;
        while (*text) *out++ = *text++;
    }
    *out = 0;
    return out - start;
}

int sprintf(char *out, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return format_list(out, format, list);
}

int printf(const char *format, ...) {
    char text[1024];
    va_list list;
    va_start(list, format);
    int length = format_list(text, format, list);
    trap_Print(text);
    return length;
}

int putchar(int c) { return printf("%c", c), c; }
int puts(const char *text) { return printf("%s\n", text); }
