#pragma once
#include <stdarg.h>
#include <stddef.h>

int printf(const char *format, ...);
int sprintf(char *out, const char *format, ...);
int vsnprintf(char *out, size_t size, const char *format, va_list arguments);
int putchar(int c);
int puts(const char *text);
