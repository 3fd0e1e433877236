int n = 1;
int n = 2; // error: `n` is defined twice
float n; // error: is `float` here, but was declared as `int`
int f(int);
int f(char *); // error: `int (char *)` here
typedef int T;
typedef char T; // error: already declared
int copy = n; // error: needs a constant
int few[2] = {1, 2, 3}; // error: too many values for `int [2]`
int outside[2] = {[2] = 1}; // error: this index is outside
char word[2] = "abc"; // error: does not fit
int plain[2] = 1; // error: a list in braces
int negative[-1]; // error: the length of this array is -1
int huge[0x10000000]; // error: larger than 256 MiB
long char odd; // error: do not make a type
void empty; // error: incomplete type `void`
struct never missing; // error: incomplete type
struct s { int a; int a; }; // error: already a member `a`
struct s { int b; }; // error: already belongs to `struct s`
union s *other; // error: already belongs
struct self { struct self inner; }; // error: a member cannot have the incomplete type
struct bits { int a : 33; }; // error: from 1 to 32 bits
struct flexible { int a[]; int b; }; // error: no member can follow
enum { A = n }; // error: expected an integer constant
int (returns_array(void))[2]; // error: cannot return
_Static_assert(sizeof(int) == 8, "wide"); // error: static assertion failed: wide
_Alignas(16) int aligned; // error: alignments other than

int pair(int, int);
int pair(a) { return a; } // error: the prototype has 2 parameters
typedef int body(void) { return 0; } // error: only be `static` or `extern`

void g(int a) {
    int a; // error: `a` is already declared
    int variable[n]; // error: variable-length arrays are not supported
    variable[0] = 1;
    static int *address = &a; // error: needs a constant
    break; // error: outside any loop
    case 1:; // error: outside any `switch`
    switch (1.0) {} // error: needs an integer
    switch (a) {
    case 1: continue; // error: outside any loop
    case 0 ... 2:; // error: already has a case
    default:;
    default:; // error: already has a `default`
    }
again:;
again:; // error: already a label
    goto nowhere; // error: no label `nowhere`
    return 1; // error: cannot return a value
}

void in_a_block(void) { static int hidden(void); } // error: cannot be declared in a block
int twice(int n, int n); // error: `n` is already declared
void counts(void) { for (static int i = 0; i < 3; i++); } // error: only automatic variables
void declares(void) { for (int inner(void);;); } // error: only automatic variables
int of_nothing(void items[2]); // error: an element of an array
int misspelt(flaot); // error: unknown type `flaot`
inline int not_a_function; // error: only a function
int old_twice(a) int a; int a; { return a; } // error: already declared
int takes_int(int);
int takes_int(x) float x; { return 0; } // error: the prototype passes `int`
