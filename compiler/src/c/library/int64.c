/* The operations on 64-bit integers that are too long to emit in place. */
#include <stdint.h>

/* Returns the quotient, and leaves the remainder in `rest`. */
static uint64_t divide(uint64_t *rest, uint64_t divisor) {
    uint64_t quotient = 0;
    int places = 0;
    /* This is also how a division by zero comes to stop the module. */
    if (!divisor || !((*rest | divisor) >> 32)) {
        quotient = (uint32_t)*rest / (uint32_t)divisor;
        *rest -= quotient * divisor;
        return quotient;
    }
    for (; divisor <= *rest >> 1; divisor <<= 1) places++;
    for (; places >= 0; places--, divisor >>= 1) {
        quotient <<= 1;
        if (*rest >= divisor) *rest -= divisor, quotient |= 1;
    }
    return quotient;
}

static uint64_t magnitude(int64_t value) { return value < 0 ? -(uint64_t)value : value; }

uint64_t __divide_u64(uint64_t a, uint64_t b) { return divide(&a, b); }
uint64_t __remainder_u64(uint64_t a, uint64_t b) { return divide(&a, b), a; }

int64_t __divide_i64(int64_t a, int64_t b) {
    uint64_t quotient = __divide_u64(magnitude(a), magnitude(b));
    return (a ^ b) < 0 ? -quotient : quotient;
}

int64_t __remainder_i64(int64_t a, int64_t b) {
    uint64_t rest = __remainder_u64(magnitude(a), magnitude(b));
    return a < 0 ? -rest : rest;
}

float __u64_to_float(uint64_t value) {
    float scale = 1;
    /* The last bit remembers those that are dropped, so that the value is rounded only once. */
    for (; value >> 31; scale *= 2) value = value >> 1 | value & 1;
    return (int32_t)value * scale;
}

float __i64_to_float(int64_t value) {
    return __u64_to_float(magnitude(value)) * (value < 0 ? -1 : 1);
}

/* It serves for unsigned results too. */
int64_t __float_to_i64(float value) {
    union { float value; int32_t bits; } as = {value};
    int shift = (as.bits >> 23 & 0xff) - 150;
    uint64_t whole = as.bits & 0x7fffff | 0x800000;
    whole = shift < -23 ? 0 : shift < 0 ? whole >> -shift : whole << shift;
    return as.bits < 0 ? -whole : whole;
}
