/* What gcc adds to C, and modders bring along. */
#include "check.h"

#ident "ignored"

int calls, cost$ = 2;
static int count(int value) { return calls++, value; }
static int $first = 0 ?: 3;
enum { CHOSEN = 4 ?: 5 };

#define SWAP(a, b) do { typeof(a) kept = a; a = b; b = kept; } while (0)

static void test(void) {
    CHECK((count(7) ?: count(8)) == 7 && calls == 1 && (count(0) ?: count(8)) == 8 && calls == 3);
    CHECK($first == 3 && CHOSEN == 4 && cost$ == 2 && (calls ?: 1) + (cost$ ?: 1) == 5);
    char *absent = 0, small = -1;
    CHECK(same_text(absent ?: "none", "none") && same_text("some" ?: absent, "some"));
    CHECK((small ?: 0.5f) == -1 && (small + 1 ?: 0.5f) == 0.5f && (small++ ?: 9) == -1 && small == 0);

    float a = 1.5f, b = 2;
    SWAP(a, b);
    const typeof(int *) pointer = &calls;
    CHECK(a == 2 && b == 1.5f && *pointer == 3 && (typeof(calls))b == 1 && sizeof(typeof(small)) == 1);

    struct Pair { int first, rest[2]; };
    CHECK(__builtin_offsetof(struct Pair, rest[1]) == 8 && same_text(__PRETTY_FUNCTION__, "test"));

    int u8 = 1;
    CHECK(same_text(u8"\u00e9" "!", "\xc3\xa9!") && sizeof u8"ab" == 3 && u8 == 1);
}
