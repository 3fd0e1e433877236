int first = 1 // error: expected `;`, found `int`
int second = (1 + ; // error: expected an expression
struct broken { int a; int [2]; int c; }; // error: expected a name
struct open { int a; } int after; // error: expected a name or `;` after the type
int list[] = { 1, 2 3 }; // error: expected `,` or `}`
} // error: expected a declaration
static extern int both; // error: at most one storage class
_Complex float root; // error: complex types are not supported
struct tight { int a; } __attribute__((packed)); // error: `packed` is not supported
vec3 position; // error: unknown type `vec3`
#defin X // error: unknown directive
#define F(a, a) // error: already has a parameter
#define G(a) #b // error: must come before a macro parameter
#define H(a) a ## // error: needs a token on each side
#define ONE(a) a
int two = ONE(1, 2); // error: takes 1 argument, not 2
#if 1 / 0 // error: division by zero
#elif 1 + // error: expected a value
#else
#else // error: `#else` after `#else`
#endif
#endif // error: without `#if`

void f(struct broken *b) {
    second = b->c + position + list[0];
    for (int i = 0; i < ; i++) { i = 1; } // error: expected an expression
    if (first) first = 1 @ 2; else first = 3; // error: stray `@`
    first = 2;
    else; // error: `else` without an `if`
    thing *pointer = 0; // error: unknown type `thing`
    pointer->a = 1;
    f(b; // error: expected `,` or `)`
    void inner(void) {} // error: cannot be defined here
    first = "open; // error: does not end on its line
    first = 1;
    first = missing; // error: `missing` is not declared
    first = missing;
}

struct untyped { int x; y; }; // error: the type of a member
enum nothing { }; // error: the name of a constant
