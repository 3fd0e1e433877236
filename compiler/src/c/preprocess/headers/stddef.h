#pragma once
typedef unsigned int size_t;
typedef int ptrdiff_t;
typedef unsigned short wchar_t;
typedef int max_align_t;
#ifndef NULL
#define NULL ((void *)0)
#endif
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
