/* Declarators, scopes and linkage, old and new. */
#include "check.h"

typedef int T;
typedef int T;
typedef T Row[3], (*Getter)(void), Function(int);
int tentative;
int tentative;
int tentative = 4;
extern int later[];
static int unsized[];
static int unsized[2] = {1, 2};
implicit_int = 9;
Function twice;

int twice(int value) { return 2 * value; }
old_style(c, f, rest) char c; float f; { return c + (int)f + rest; }
static int seven(void) { return 7; }
static Getter (*pick(void))[1] {
    static Getter table[1] = {seven};
    return &table;
}
static int apply(int function(int), int values[static 1]) { return function(*values); }
static int sum(int count, const int values[count]) { return count ? *values + sum(count - 1, values + 1) : 0; }
static int shadows(int T) { return T * 2; }
static int declares(enum { DOWN, UP } way, struct Own { int n; } *own) { return (struct Own){UP}.n + way + !own; }
static int corner(Row *rows) { return rows[1][2]; }
static int counter(void) {
    static int count = 10;
    return count++;
}
static int first_of(int *restrict a, int *__restrict b) { return *a + *b; }
static inline int never_used(void) { extern int undefined(void); return undefined(); }
inline int only_inline(void) { return 3; }
extern inline int only_inline(void);
__attribute__((unused)) static _Noreturn void __attribute__((noinline)) stuck(void) { for (;;); }

enum Color { RED, GREEN = RED + 5, BLUE, LAST = sizeof(int) > 1 ? -1 : 0, };
struct Node { struct Node *next; int value; };
_Static_assert(BLUE == 6, "enumerators count on");

static void scopes(void) {
    T outer = 1;
    {
        int T = 2, outer = T + 1;
        struct Node { char c; } inner = {5};
        enum { RED = 40 };
        CHECK(T * outer == 6 && inner.c == 5 && RED == 40);
        goto T;
    T:;
    }
    for (int outer = 0, step = 2; outer < 4; outer += step) {
        int step = 100;
        CHECK(step == 100);
    }
    CHECK(outer == 1 && RED == 0);
    {
        struct Node;
        struct Holder { struct Node *node; } holder;
        struct Node { int only; } node = {8};
        holder.node = &node;
        CHECK(holder.node->only == 8);
    }
    int tentative = 0;
    {
        extern int tentative;
        CHECK(tentative == 4);
    }
    int size = sizeof size;
    CHECK(size == sizeof(int) && tentative == 0);
}

static void test(void) {
    CHECK(declares(1, 0) == 3);
    Row rows[2] = {{1, 2, 3}, {4, 5, 6}};
    CHECK(later[1] == 20 && unsized[1] == 2 && implicit_int == 9);
    CHECK(old_style(257, 2.5, 3) == 6);
    CHECK((*pick())[0]() == 7 && (***seven)() == 7 && (&seven)() == 7);
    CHECK(apply(twice, rows[1]) == 8 && sum(3, rows[0]) == 6 && corner(rows) == 6);
    CHECK(shadows(4) == 8 && first_of(rows[0], rows[1]) == 5 && only_inline() == 3);
    CHECK(counter() == 10 && counter() == 11);
    CHECK(LAST == -1 && same_text(__func__, "test") && sizeof __func__ == 5);
    unsigned const static volatile short int odd_order = 65535;
    __typeof__(odd_order) copy = odd_order;
    CHECK(copy == 65535 && sizeof copy == 2 && _Alignof(short) == 2);
    scopes();
}

int later[] = {10, 20};
