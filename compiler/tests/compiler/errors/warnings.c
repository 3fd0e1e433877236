#define LIMIT 1
#define LIMIT 2 // warning: is redefined
#warning mind this // warning: mind this
#pragma pack(1) // warning: is ignored
long long wide; // warning: only 32 bits
long long said_once;
int typeof(int), *names_are_free(int restrict);
int table[]; // warning: gets one element
unsigned char *bytes = "text"; // warning: found `char *`
const char *fixed = "\q"; // warning: unknown escape
int both = 'ab'; // warning: only the first character
float huge = 1e100; // warning: becomes infinity
int shared(void);
static int shared(void) { return 1; } // warning: is `static` here

int vmMain(int n) {
    int three[3];
    char *loose = fixed; // warning: loses `const`
    n = sqrt(2.0); // warning: `sqrt` is called without a prototype
    double floor();
    n = floor(2); // warning: this integer is read as a float
    n = n / 0; // warning: divides by zero
    n = n << 32; // warning: modulo 32
    n = three[4]; // warning: the index 4 is outside
    // C:\folder\
    n = 0; // warning: part of the `//` comment above
    if (n) return; // warning: has no value
} // warning: without a `return`

double sqrt(double x) { return x; } // warning: an earlier call took it to return `int`

double floor(double x) { return x; }

void deep(void) { // warning: over half
    char buffer[40000];
}

static int private_count;
int private_count = 1; // warning: was `static` before
unsigned; // warning: declares nothing
