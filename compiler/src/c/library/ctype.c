#include <ctype.h>

static int is_within(int c, int first, int last) { return c >= first && c <= last; }

int isalnum(int c) { return is_within(c | 32, 'a', 'z') || is_within(c, '0', '9'); }
int isalpha(int c) { return is_within(c | 32, 'a', 'z'); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return is_within(c, 0, 31) || c == 127; }
int isdigit(int c) { return is_within(c, '0', '9'); }
int isgraph(int c) { return is_within(c, '!', '~'); }
int islower(int c) { return is_within(c, 'a', 'z'); }
int isprint(int c) { return is_within(c, ' ', '~'); }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }
int isspace(int c) { return c == ' ' || is_within(c, '\t', '\r'); }
int isupper(int c) { return is_within(c, 'A', 'Z'); }
int isxdigit(int c) { return is_within(c | 32, 'a', 'f') || is_within(c, '0', '9'); }
int tolower(int c) { return is_within(c, 'A', 'Z') ? c + 32 : c; }
int toupper(int c) { return is_within(c, 'a', 'z') ? c - 32 : c; }
