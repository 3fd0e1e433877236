/* Runs a test program natively. The program's math functions have been renamed to trap_sin and so on. */
#include <stdio.h>

int vmMain();

void trap_Print(const char *text) { fputs(text, stdout); }

float trap_sin(float x) { return __builtin_sin(x); }
float trap_cos(float x) { return __builtin_cos(x); }
float trap_atan2(float y, float x) { return __builtin_atan2(y, x); }
float trap_sqrt(float x) { return __builtin_sqrt(x); }
float trap_floor(float x) { return __builtin_floor(x); }
float trap_ceil(float x) { return __builtin_ceil(x); }

int main(void) { return vmMain(0, 0); }
