/* 64-bit integers. */
#include <stdarg.h>
#include <stdint.h>

#include "check.h"

static const int64_t edges[] = {
    0, 1, -1, 2, 31, 32, 33, 63, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000,
    -0x100000000, 0x123456789abcdef0, -0x123456789abcdef, 0x7fffffff00000001, INT64_MAX, INT64_MIN,
};
static const uint64_t top = 1ULL << 63;
static uint64_t from_constant = top + 5, counter;
static struct { char tag; int64_t value; } mixed = {1, -2};

static uint64_t mix(uint64_t sum, uint64_t value) { return (sum << 7 | sum >> 57) * 31 + value; }
static int64_t twice(int small, int64_t wide, float last) { return wide * 2 + small + (int)last; }
static int bump(int unused) { return counter = ~counter, 0; }

static int64_t total(int count, ...) {
    va_list list;
    int64_t sum = 0;
    for (va_start(list, count); count--;) sum += va_arg(list, int64_t), sum += va_arg(list, int);
    va_end(list);
    return sum;
}

static int kind_of(uint64_t value) {
    switch (value) {
    case 5: return 1;
    case 0x100000005: return 2;
    case 0xfffffffe ... 0x100000001: return 3;
    case UINT64_MAX: return 4;
    }
    return 0;
}

/* Every operator on every pair of edges. gcc agrees with the digest. */
static uint64_t digest(void) {
    uint64_t sum = 0;
    for (int i = 0; i < COUNT(edges) * COUNT(edges); i++) {
        int64_t a = edges[i / COUNT(edges)], b = edges[i % COUNT(edges)];
        uint64_t x = a, y = b;
        uint64_t results[] = {
            x + y, x - y, x * y, x & y, x | y, x ^ y, -x, ~x, !x, x && y,
            x << (y & 63), x >> (y & 63), a >> (y & 63), x << 1, x << 32, x >> 33, a >> 32, a >> 63,
            a < b, a <= b, a > b, a >= b, x < y, x <= y, x > y, x >= y, x == y, x != y,
            y ? x / y : 0, y ? x % y : 0, b && b != -1 ? a / b : 0, b && b != -1 ? a % b : 0,
            (int)a, (unsigned)a, (short)a, (unsigned char)a, (_Bool)a, x * (unsigned)b, x + (int)b,
            bits_of(a), bits_of(x), (int64_t)(float)(a / 4), (uint64_t)((float)(x / 4) * 3),
        };
        for (int j = 0; j < COUNT(results); j++) sum = mix(sum, results[j]);
    }
    return sum;
}

static void test(void) {
    uint64_t x = 0xffffffff, cells[2] = {7, x}, *cell = cells;
    int narrow = 3;
    CHECK(digest() == 0x8204884b47aa42a3);
    CHECK(sizeof(int64_t) == 8 && sizeof 1LL == 8 && sizeof 0x100000000 == 8 && sizeof 0xffffffff == 4);
    CHECK(-1 < INT64_C(1) && -1 > UINT64_C(1) && INT64_C(-1) < 1u && UINT64_MAX / 2 == INT64_MAX);
    CHECK(from_constant == 0x8000000000000005 && mixed.value == -2 && (uint64_t)1e19 > top);
    CHECK(x++ == 0xffffffff && x == 1LL << 32 && --x == 0xffffffff);
    CHECK((x = x << 32) == 0xffffffff00000000 && (x = x >> 32 | x << 32) == 0xffffffff);
    CHECK((*cell++ += x) == 0x100000006 && (*cell /= 5) == 0x33333333 && cell[-1LL] == 0x100000006);
    CHECK((narrow += 0x100000001) == 4 && (narrow << 2LL) == 16 && (x *= 0.5f) == 0x80000000);
    CHECK(twice(x / 0x40000000, twice(1, x, 2), x % 7) == 0x20000000a);
    CHECK(total(2, INT64_C(1) << 40, 1, (int64_t)x, 2) == 0x10080000003);
    CHECK(kind_of(5) == 1 && kind_of(x * 2 + 5) == 2 && kind_of(x * 2) == 3 && kind_of(-1) == 4 && !kind_of(x));
    CHECK((narrow ? x : 1) + ({ uint64_t y = x; y * 4; }) + (narrow++, x) == 0x300000000);
    /* It is read either before the call or after it, and not half and half. */
    x = counter + bump(counter);
    CHECK(x == 0 || x == UINT64_MAX);
}
