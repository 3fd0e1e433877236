// The call is inlined, and so the vector never touches memory.
float dot(const float *a, const float *b);

static int test(int n) {
    float v[3];
    v[0] = n, v[1] = 2, v[2] = 3;
    return dot(v, v) > 20;
}

float dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
