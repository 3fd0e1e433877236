/* Initialisers: missing braces, designators, strings, addresses and values known only at run time. */
#include <stddef.h>

#include "check.h"

typedef struct { int x, y; } Point;
struct Mixed { char tag; short small; const char *name; char code[3]; float scale; Point at; };
struct Flags { unsigned low : 3; int middle : 7; unsigned : 4; unsigned high : 20; _Bool on : 1; };
struct Nested { int a; union { int whole; struct { char first, second; }; }; int b; };
struct List { int count; short items[]; };

struct Mixed mixed[] = {{'a', -2, "one", "xyz", 0.5f, {1, 2}}, 'b', 300, "two", 'p', 'q', 'r', 2, 3, 4, {'c'}};
int sparse[] = {[5] = 50, 60, [1] = 10, [2 ... 3] = 7};
int grid[2][3] = {{1}, [1][1] = 5, 6};
Point overridden[2] = {[0] = {1, 2}, [1] = {3, 4}, [0] = {9}, [1].y = 8};
short shorts[3] = {-1, 2, -3};
char text[] = {"abc"}, padded[6] = "ab", words[][4] = {"one", "two", {'3'}};
struct Flags flags = {5, -3, 0xabcde, 7};
struct Nested nested = {.b = 3, .second = 2, .a = 1};
union { int i; char c[4]; } switched = {.i = -1, .c[1] = 1};
struct List list = {3, {7, 8, 9}};
static const float SPEED = 2.5f;
static const short STEPS[] = {1, -2};
float derived = SPEED * STEPS[1];
int braced = {4};
int *inside = &grid[1][1] + 1, *before_end = sparse + COUNT(sparse) - 1;
const char *tail = "hello" + 3, *chosen = 1 ? "yes" : "no";
Point *literal = &(Point){.y = 6}, copied = (Point){5, 6};
int *numbers = (int[]){1, 2, 3};
void *itself = &itself;
size_t offset = offsetof(struct Mixed, code[1]) - offsetof(struct Mixed, code);

static Point make(int x) { return (Point){x, x + 1}; }

static void dirty(void) {
    volatile int junk[64];
    for (int i = 0; i < 64; i++) junk[i] = -1;
}

static void locals(int n) {
    int array[6] = {n, [3] = n * 2, 9};
    CHECK(array[0] == n && !array[1] && !array[2] && array[3] == 2 * n && array[4] == 9 && !array[5]);
    char before = 1, odd[5] = "abcd", after = 2;
    CHECK(before == 1 && same_text(odd, "abcd") && after == 2);
    Point points[] = {make(n), 7, n, {.y = n}};
    CHECK(COUNT(points) == 3 && points[0].y == n + 1 && points[1].x == 7 && !points[2].x);
    int again[2] = {n, n, [0] = 4};
    CHECK(again[0] == 4 && again[1] == n);
    Point redone[1] = {{n, n}, [0] = {.y = 1}};
    CHECK(redone[0].x == 0 && redone[0].y == 1);
    struct Flags bits = {.high = n, .middle = -n, 1};
    CHECK(bits.low == 0 && bits.middle == -n && bits.high == 1);
    struct Mixed zero = {0};
    CHECK(!zero.name && !zero.at.y && !zero.code[2]);
    for (int i = 0; i < 2; i++) {
        int fresh[2] = {1}, *unnamed = (int[2]){i};
        CHECK(fresh[0]++ == 1 && fresh[1]++ == 0 && unnamed[0] == i && unnamed[1]++ == 0);
    }
    CHECK(++(int){n} == n + 1 && sizeof (int[]){1, 2, 3} == 3 * sizeof(int));
}

static void test(void) {
    CHECK(COUNT(mixed) == 3 && mixed[0].small == -2 && mixed[0].code[2] == 'z' && mixed[0].scale == 0.5f);
    CHECK(same_text(mixed[1].name, "two") && mixed[1].code[1] == 'q' && mixed[1].at.y == 4 && !mixed[2].name);
    CHECK(COUNT(sparse) == 7 && sparse[1] == 10 && sparse[3] == 7 && !sparse[4] && *before_end == 60);
    CHECK(grid[0][0] == 1 && !grid[1][0] && *inside == 6);
    CHECK(overridden[0].x == 9 && !overridden[0].y && overridden[1].x == 3 && overridden[1].y == 8);
    CHECK(shorts[0] == -1 && shorts[2] == -3 && braced == 4 && derived == -5);
    CHECK(sizeof text == 4 && !padded[5] && sizeof words == 12 && same_text(words[2], "3"));
    CHECK(flags.low == 5 && flags.middle == -3 && flags.high == 0xabcde && flags.on == 1);
    CHECK(nested.a == 1 && !nested.first && nested.second == 2 && nested.b == 3);
    CHECK(switched.i == 256 && list.items[2] == 9 && sizeof list == sizeof(int));
    CHECK(same_text(tail, "lo") && *chosen == 'y' && itself == &itself && offset == 1);
    CHECK(!literal->x && literal->y == 6 && copied.x == 5 && numbers[2] == 3);
    dirty();
    locals(3);
}
