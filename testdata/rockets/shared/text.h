// q3lcc has no C library, so here is the little that this mod needs.
#pragma once

#include <stdbool.h>

bool text_equal(const char *a, const char *b);
// Reads a decimal number, and moves *text past it.
float read_number(const char **text);
// Formats %s and %d into a buffer that the next call reuses.
const char *format(const char *pattern, ...);
