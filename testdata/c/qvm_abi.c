/* Where a QVM differs from other targets. This program alone does not hold for a native compiler. */
#include "check.h"

extern struct later early[];
int global, at, cells[4];
float zero, one = 1;
float overflow = 1e30 * 1e30 / 1e40;
int address_as_int = (int)&cells[1];
static int set(int value) { return global = value; }
static int pair(int a, int b) { return a * 10 + b; }

/* C89 programs may use these as names. */
static int inline(int restrict) { return restrict + 1; }

static void test(void) {
    CHECK(sizeof(long) == 4 && sizeof(double) == 4 && sizeof(void *) == 4 && sizeof(L'a') == 2);
    CHECK(sizeof(struct { char c; }) == 4 && sizeof(struct { char c; int bits : 3; }) == 8);
    CHECK(!(-2147483648 < 0) && address_as_int == (int)(cells + 1) && bits_of(overflow) == bits_of(1e20));
    CHECK(bits_of((float)(0x80000081u + global)) == 0x4f000000 && inline(1) == 2);

    struct { unsigned field : 4; } s = {1};
    CHECK(s.field - 2 > 0 && *(unsigned *)&s == 0x10000000);

    global = 1;
    CHECK(global + set(5) == 10);
    CHECK(global + set(global + 1) == 11);
    CHECK(pair(global, global++) == 66 && pair(global++, global) == 78);
    cells[at] = at++ + 7;
    CHECK(cells[0] == 7);
    int a = 3, b = 5;
    a ^= b ^= a ^= b;
    CHECK(a == 5 && b == 3);
}
