#pragma once
#include <stdarg.h>
#include <stddef.h>

int printf(const char *format, ...);
int sprintf(char *out, const char *format, ...);
int putchar(int c);
int puts(const char *text);
