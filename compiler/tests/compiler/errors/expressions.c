struct point { int x; const int fixed; unsigned bit : 1; } p, *pp;
struct hidden *opaque;
int i, *ip, array[2], two(int, int);
const int constant;
float f, *fp;
void nothing(void);
typedef enum { NO, YES } answer;
int either = i ?: 1; // error: must be a constant

void g(void) {
    register int r;
    i = "text"; // error: expected `int`, found `char *`
    ip = 5; // error: expected `int *`, found `int`
    ip = fp; // error: expected `int *`, found `float *`
    i = p; // error: found `struct point`
    i = nothing(); // error: found `void`
    constant = 1; // error: read-only
    *pp = p; // error: has a member that is read-only
    array = ip; // error: cannot assign to `int [2]`
    i + 1 = 2; // error: it is a value
    (char)i = 2; // error: it is a value
    ip = &r; // error: `register` variable has no address
    ip = &p.bit; // error: a bit-field has no address
    i = sizeof p.bit; // error: a bit-field has no size
    i = sizeof *opaque; // error: incomplete type `struct hidden`
    i = opaque->x; // error: is incomplete here
    opaque++; // error: pointer arithmetic
    i = pp.x; // error: is a pointer
    i = p->x; // error: is not a pointer
    i = p.y; // error: has no member `y`
    i = *i; // error: `int` is not a pointer
    i = i[0]; // error: neither an array nor a pointer
    i = ip[f]; // error: an index must be an integer
    i = f % 2; // error: does not take `float` and `int`
    i = ~f; // error: does not take `float`
    i = ip + ip; // error: does not take
    i = ip == fp; // error: does not take
    i = i ? p : 1; // error: cannot choose between
    i = !p; // error: neither true nor false
    f = (float)ip; // error: cannot cast `int *` to `float`
    i(); // error: `int` is not a function
    two(1); // error: `two` takes 2 arguments, not 1
    two(1, ip); // error: expected `int`
    ip = (answer)i; // error: found `answer`
    i = 09; // error: not a valid number
    i = 0x10000000000000000; // error: not a valid number
    i = ''; // error: empty character constant
    i = _Generic(f, int: 1); // error: no choice for `float`
    ip = (int *)__builtin_va_start; // error: end in `...`
}
