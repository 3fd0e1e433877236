// The counter and the sum stay in registers, and the index into the table needs no mask.
int table[256];

static int test(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += table[i & 255];
    return sum;
}
