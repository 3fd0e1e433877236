/* Statements, calls and variable arguments. */
#include <limits.h>
#include <stdarg.h>

#include "check.h"

typedef struct { int values[3]; char mark; } Box;
Box shared = {{1, 2, 3}, 's'};

static int from_zero(unsigned value) {
    switch (value) {
    case 0: return 10;
    case 1: return 11;
    case 2: return 12;
    case 3: return 13;
    case 0x7ffffffe ... 0x80000001: return 14;
    case UINT_MAX: return 15;
    }
    return -1;
}

static int scattered(int value) {
    switch (value) {
    case INT_MIN: case INT_MIN + 1: case INT_MIN + 2: case INT_MIN + 4: return 1;
    case -500: return 2;
    default: value = 0;
    case 9: return value;
    case 100: case 101: case 103 ... 105: case 107: return 3;
    case 1000 ... 2000: return 4;
    case 5000: return 5;
    case INT_MAX - 3: case INT_MAX - 2: case INT_MAX - 1: case INT_MAX: return 6;
    }
}

static int duff(int count) {
    int total = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
        int unreached;
    case 0: do { total++;
    case 3: total++;
    case 2: total++;
    case 1: total++;
        } while (--rounds);
    }
    return total;
}

static int jumps(int n) {
    int trace = 0;
    goto inside;
    while (n--) {
        if (n == 2) continue;
        switch (n) { case 4: continue; case 0: break; default: trace *= 2; }
        if (0) {
        inside:
            trace = 1;
        }
    }
    do { if (trace) break; trace = -1; } while (1);
    switch (2) { case 1: trace = 0; case 2: trace += 100; }
    if (n == 12345) { a: goto b; b: goto a; }
    return trace;
}

static Box changed(Box box, int index) { return box.values[index]++, box; }
static int spoil(void) { return shared.mark = 0; }
static char mark_of(Box box, int ignored) { return box.mark; }

static int add_list(const char *kinds, va_list list) {
    int total = 0;
    for (; *kinds; kinds++)
        total += *kinds == 'b' ? va_arg(list, Box).values[2] : *kinds == 'd' ? va_arg(list, double) : va_arg(list, int);
    return total;
}

static int add_twice(const char *kinds, Box last, ...) {
    va_list list, copy;
    va_start(list, last);
    va_copy(copy, list);
    int total = add_list(kinds, list) + add_list(kinds, copy);
    va_end(list);
    va_end(copy);
    return total;
}

static void test(void) {
    CHECK(from_zero(2) == 12 && from_zero(0x80000000) == 14 && from_zero(0xc0000001) == -1 && from_zero(-1) == 15);
    CHECK(scattered(INT_MIN) == 1 && scattered(INT_MIN + 3) == 0 && scattered(-500) == 2 && scattered(9) == 9);
    CHECK(scattered(102) == 0 && scattered(104) == 3 && scattered(999) == 0 && scattered(2000) == 4);
    CHECK(scattered(5000) == 5 && scattered(INT_MAX) == 6 && scattered(INT_MAX - 4) == 0);
    CHECK(duff(1) == 1 && duff(8) == 8 && duff(11) == 11 && jumps(6) == 108);
    CHECK(changed(changed(shared, 0), 0).values[0] == 3 && shared.values[0] == 1);
    CHECK(add_twice("ibdi", shared, (char)1, shared, 2.0f, -10) == -8);
    Box kept = shared;
    CHECK(mark_of(shared = kept, 0) == 's' && (spoil() ? shared : kept).mark == 's');
    CHECK(vmMain(1, 42) == 42);
}
