#include "stdio.h"

#define trap_Print ((void (*)(const char *))-1)

int main();

void trap_Error(const char *text) { ((void (*)(const char *))-2)(text); }

int vmMain(int command) {
    if (command == 0 && main(1, (char *[]){"test", 0}) != 0) trap_Error("main failed");
    return 0;
}

int printf(const char *format, ...) {
    char text[1024];
    va_list list;
    va_start(list, format);
    int length = vsnprintf(text, sizeof text, format, list);
    trap_Print(text);
    return length;
}

int putchar(int c) { return printf("%c", c), c; }
int puts(const char *text) { return printf("%s\n", text); }
