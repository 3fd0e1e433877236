/* A module has no streams: it prints, and reads files, through its traps. */
#pragma once
#include <stdarg.h>
#include <stddef.h>

#define EOF (-1)

int snprintf(char *out, size_t size, const char *format, ...);
int vsnprintf(char *out, size_t size, const char *format, va_list arguments);
int sprintf(char *out, const char *format, ...);
int vsprintf(char *out, const char *format, va_list arguments);
