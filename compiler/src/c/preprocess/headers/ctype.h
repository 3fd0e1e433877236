/* The names are in parentheses because ioquake3's bg_lib.h makes macros of them. */
#pragma once
int (isalnum)(int c), (isalpha)(int c), (isblank)(int c), (iscntrl)(int c), (isdigit)(int c);
int (isgraph)(int c), (islower)(int c), (isprint)(int c), (ispunct)(int c), (isspace)(int c);
int (isupper)(int c), (isxdigit)(int c), (tolower)(int c), (toupper)(int c);
