/* Each program here defines test(). It prints the checks that fail, and then "done". */
#pragma once

void trap_Print(const char *text);
static void test(void);

#define CHECK(...) CHECK_AT(__LINE__, __VA_ARGS__)
#define CHECK_AT(line, ...) ((__VA_ARGS__) ? (void)0 : trap_Print("failed: " QUOTE(line) "\n"))
#define QUOTE(...) #__VA_ARGS__
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define HAS_TYPE(value, type) _Generic((value), type: 1, default: 0)

int same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

unsigned bits_of(float value) { return (union { float f; unsigned u; }){value}.u; }

int vmMain(int command, int argument) {
    if (command == 0) {
        test();
        trap_Print("done\n");
    }
    return argument;
}
