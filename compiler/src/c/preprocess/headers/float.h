/* All three floating types are IEEE binary32. */
#pragma once
#define FLT_RADIX 2
#define FLT_ROUNDS 1
#define FLT_EVAL_METHOD 0
#define DECIMAL_DIG 9

#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_EPSILON 0x1p-23F
#define FLT_TRUE_MIN 0x1p-149F
#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F

#define DBL_MANT_DIG 24
#define DBL_DIG 6
#define DBL_MIN_EXP (-125)
#define DBL_MAX_EXP 128
#define DBL_MIN_10_EXP (-37)
#define DBL_MAX_10_EXP 38
#define DBL_EPSILON 0x1p-23
#define DBL_TRUE_MIN 0x1p-149
#define DBL_MIN 0x1p-126
#define DBL_MAX 0x1.fffffep127

#define LDBL_MANT_DIG 24
#define LDBL_DIG 6
#define LDBL_MIN_EXP (-125)
#define LDBL_MAX_EXP 128
#define LDBL_MIN_10_EXP (-37)
#define LDBL_MAX_10_EXP 38
#define LDBL_EPSILON 0x1p-23L
#define LDBL_TRUE_MIN 0x1p-149L
#define LDBL_MIN 0x1p-126L
#define LDBL_MAX 0x1.fffffep127L
