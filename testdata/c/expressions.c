/* Conversions and operators. Variables keep the work from being done at compile time. */
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "check.h"

int big = 300, minus_one = -1, calls;
float half = 0.5f;
static int count(int value) { return calls++, value; }
static unsigned char low_byte(int value) { return value; }
static short narrow(short value) { return value; }

static void conversions(void) {
    CHECK((unsigned char)big == 44 && (signed char)(big - 100) == -56 && low_byte(big) == 44);
    CHECK((unsigned short)minus_one == 65535 && narrow(big * 200) == -5536);
    CHECK((unsigned short)(signed char)(big - 100) == 65480 && (short)(unsigned char)minus_one == 255);
    uint16_t word = 65535;
    uint8_t byte = 255;
    CHECK(word++ == 65535 && word == 0 && --word == 65535 && (byte += 2) == 1 && (byte = big) == 44);
    CHECK((word /= -2) == 32769 && (byte *= half) == 22 && (byte >>= 1) == 11);
    signed char small = big;
    CHECK(small + small == 88 && (byte = big, big + byte) == 344);
    bool flag = 256, tiny = half, pointer = &flag;
    CHECK(flag == 1 && tiny == 1 && pointer == 1 && (flag += 1) == 1 && --flag == 0 && --flag == 1);
    CHECK(minus_one > 1u && minus_one < (unsigned short)1 && -1 / 2u == INT_MAX);
    CHECK((unsigned)(half * 8e9f) == 4000000000u && (float)(big * 10000000u) == 3e9f && (int)(-half * 3) == -1);
    CHECK(HAS_TYPE('a', int) && HAS_TYPE(+byte, int) && HAS_TYPE(1 << 2u, int) && HAS_TYPE(half * 2, float));
    CHECK(HAS_TYPE(0x80000000, unsigned) && HAS_TYPE(1 ? 1 : 2.0, double) && HAS_TYPE(1 ? &big : 0, int *));
    CHECK(HAS_TYPE("", char *) && HAS_TYPE(1 ? (void *)&big : (const int *)0, const void *));
}

static void operators(void) {
    CHECK(-7 / 2 == -3 && -big / 8 == -37 && -big % 8 == -4 && (unsigned)-big % 8 == 4 && -big >> 3 == -38);
    int array[4] = {1, 2, 3, 4}, *p = array, (*whole)[4] = &array;
    CHECK(*p++ == 1 && *++p == 3 && p[-1] == 2 && 1[p] == 4 && p - array == 2 && array - p == -2);
    CHECK((int *)(whole + 1) - array == 4 && &*p == p && sizeof(0, array) == sizeof(int *));
    array[count(1)] += 5;
    array[count(2)]++;
    CHECK(array[1] == 7 && array[2] == 4 && calls == 2 && sizeof count(0) == sizeof(int) && calls == 2);
    CHECK(!(count(0) && count(1)) && (count(1) || count(1)) && (0 ? count(0) : 1) && calls == 4);
    int a, b, c = 5;
    a = b = c++ + 1;
    CHECK(a == 6 && b == 6 && (a = 1, b = a + 1, a = 7, b) == 2);
    CHECK(({ int t = a; a = b; b = t; }) == 7 && a == 2);
    CHECK(a + (b + (c + (a + (b + (c + (a + (b + (c + (a + (b + (c + (a + (b + (c + (a + (b + (c + (a + (b +
          (c + (a + (b + (c + (a + (b + (c + (a + (b + (c + (a + (b + (c + (a + (b + c)))))))))))))))))))))))))))))))))) == 180);
}

static void bit_fields(void) {
    enum Mode { OFF, ON = 3 };
    struct { int a : 12; char c, d; unsigned wide : 32; enum Mode mode : 2; unsigned char small : 3; int sign : 1; } s = {0};
    s.c = 1, s.d = 2, s.wide = -1, s.mode = ON;
    CHECK((s.a = 4095) == -1 && s.c == 1 && s.d == 2 && s.wide == UINT_MAX && s.mode == ON);
    CHECK(s.small-- == 0 && s.small == 7 && s.small - 8 < 0 && ++s.small == 0 && (s.sign = 1) == -1);
}

static void literals(void) {
    CHECK(010 == 8 && 0x1F == 31 && 0b101 == 5 && 0x1.8p1 == 3 && .5e1f == 5 && 08.5 == 8.5);
    CHECK('\377' == -1 && '\x41' == 'A' && '\'' == 39 && '\0' == 0 && L'\x100' == 256);
    CHECK(sizeof("a\0b" "\x1" "2") == 6 && "\1012"[1] == '2' && L"ab" "c"[2] == 'c');
    CHECK(same_text("\u00e9", "\xc3\xa9") && "??!"[0] == '|' && "ab"<:1:> == 'b');
    CHECK(bits_of(FLT_MAX) == 0x7f7fffff && bits_of(FLT_MIN) == 0x800000 && bits_of(1 + FLT_EPSILON) == 0x3f800001);
    CHECK(bits_of(0.0f) == 0 && bits_of(-0.0f) == 0x80000000 && !-0.0f && INT32_MIN < 0);
}

static void test(void) {
    conversions();
    operators();
    bit_fields();
    literals();
}
