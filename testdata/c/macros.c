/* The preprocessor. */
#include "check.h"
#include "./check.h"
#define HEADER <limits.h>
#include HEADER

#define SHOW(...) QUOTE(__VA_ARGS__)
#define BECOMES(text, ...) CHECK(same_text(SHOW(__VA_ARGS__), text))
#define GLUE(a, b) a##b
#define GLUE3(a, b, c) a##b##c
#define ID(x) x
#define EMPTY
#define NONE() none
#define ping pong + 1
#define pong ping + 2
#define left(x) x * right
#define right(x) left(x)
#define LATER ID
#define OPEN ID(
#define CALL(function, ...) function(first, ##__VA_ARGS__)
#define NAMED(rest...) [rest]
#define HASHES # ## #
#define HAS_ID defined(ID)
#define spl\
iced 5

#if 8 - 2 - 1 != 5 || 64 / 4 / 2 != 8 || -1 < 0u || (1 << 40) >> 39 != 2 || -8 >> 1 != -4
#error arithmetic
#elif 0 && 1 / 0 || (1 ? 0 : 1 % 0) || !HAS_ID || 0xffffffffffffffff < 0 || '\377' >= 0
#error evaluation
#endif
#if 1
#elif 1 / 0
#else
It's skipped, "unpaired quotes and all.
#nonsense
/*
#endif
*/
#endif

#define SAVED 1
#pragma push_macro("SAVED")
#undef SAVED
_Pragma("pop_macro(\"SAVED\")")

static void test(void) {
    BECOMES("ping + 2 + 1", ping);
    BECOMES("1 * 2 * right", left(1)(2));
    BECOMES("3 ID(4)", LATER(3) ID(ID)(4));
    BECOMES("a b ab", GLUE(a,) GLUE(, b) GLUE3(a, , b));
    BECOMES("EMPTY1 1e+5 none NONE", GLUE(EMPTY, 1) GLUE(1e+, 5) NONE( ) NONE);
    BECOMES("f(first) f(first, 1, (2, 3))", CALL(f) CALL(f, 1, (2, 3)));
    BECOMES("[] [a, b] ##", NAMED() NAMED(a, b) HASHES);
    BECOMES("'\"' \"\\\\\" a b", '"' "\\" a/* gap */b);
    CHECK(spliced == 5 && SAVED == 1 && CHAR_BIT == 8 && __COUNTER__ + 1 == __COUNTER__);
    int opened = OPEN 6), inside = ID(
#ifdef ID
        7
#endif
    );
    CHECK(opened == 6 && inside == 7 && sizeof __DATE__ == 12 && sizeof __TIME__ == 9);
#line 500
    /* a comment of
       two lines */ int line = __LINE__;
    CHECK(line == 501);
}
