/* Code that real engines have got wrong, in the form that this compiler once gave it. */
#include "check.h"

float sin(float), atan2(float, float);
float one = 1;

static void trap_results(void) {
    CHECK(bits_of(atan2(one, one) * 180) == 0x430d5f26);
    CHECK(bits_of(sin(one) + one) == 0x3febb552);
    CHECK(bits_of(-sin(one)) == 0xbf576aa4);
    CHECK(sin(one) > 0.5f);
    CHECK((int)atan2(one, -one) == 2);
}

static int self_assignment_at_a_label(void) {
    int i, zero = 0, sum = 0;
    for (i = 0; i < 3; i++) {
        zero ^= 0;
        sum += ~zero;
    }
    return sum;
}

static void test(void) {
    trap_results();
    CHECK(self_assignment_at_a_label() == -3);
}
