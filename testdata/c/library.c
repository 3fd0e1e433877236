/* The C library, apart from its math. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

static char text[400];

#define PRINTS(expected, ...) \
    CHECK(snprintf(text, sizeof text, __VA_ARGS__) == sizeof expected - 1 && same_text(text, expected))

static int by_value(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

static void formats(void) {
    PRINTS("-5|  +7|0042|9  |ff|0XFF|017|4294967295", "%d|%+4d|%04d|%-3u|%x|%#X|%#o|%u", -5, 7, 42, 9, 255, 255, 15, -1);
    PRINTS("  007||-0012|-1|255|-2147483648", "%5.3d|%.0d|%05d|%hhd|%hhu|%i", 7, 0, -12, 255, -1, INT32_MIN);
    PRINTS("-9223372036854775808 ffffffffffffffff", "%" PRId64 " %" PRIx64, INT64_MIN, UINT64_MAX);
    PRINTS("ab|  abc|c  |%|x  |  3", "%.2s|%5s|%-3c|%%|%*s|%*zu", "abc", "abc", 'c', -3, "x", 3, sizeof "ab");
    PRINTS("1.500000 0.1000000015 2 0.12 -0.0 10.00", "%f %.10f %.0f %.2f %.1f %.2f", 1.5f, 0.1f, 2.5f, 0.125f, -0.01f, 9.999f);
    PRINTS("340282346638528859811704183484516925440 1.401e-45", "%.0f %.3e", 3.4028235e38f, 1e-45f);
    PRINTS("100000 1e+06 0.0001 1.5E-05 0 1.00 0.000000e+00", "%g %g %g %G %g %#.3g %e", 1e5f, 1e6f, 1e-4f, 1.5e-5f, 0.f, 1.f, 0.f);
    PRINTS("-003.25|  inf|1.|0.00|1", "%07.2f|%5f|%#.0f|%.2f|%.0f", -3.25f, 1 / 0.f, 1.f, 1e-9f, 0.75f);
    CHECK(snprintf(text, 4, "%d", 123456) == 6 && same_text(text, "123") && snprintf(NULL, 0, "ab") == 2);
}

static void strings(void) {
    char *end;
    CHECK(same_text(strncat(strcat(strcpy(text, "a,"), "b,,"), "cde", 2), "a,b,,cd") && strlen(text) == 7);
    CHECK(strchr(text, ',') == text + 1 && strrchr(text, ',') == text + 4 && strchr(text, 0) == text + 7);
    CHECK(strstr(text, ",c") == text + 4 && !strstr(text, "ca") && strpbrk(text, "dc") == text + 5);
    CHECK(strcmp("a", "\xe9") < 0 && strcmp("ab", "a") > 0 && !strncmp("abc", "abd", 2) && memcmp("a\0b", "a\0c", 3) < 0);
    CHECK(same_text(strtok(text, ","), "a") && *strtok(NULL, ",") == 'b' && *strtok(NULL, ",") == 'c' && !strtok(NULL, ","));
    CHECK(same_text((char *)memmove(strcpy(text, "abcd") + 1, text, 5) - 1, "aabcd") && memchr(text, 'c', 4) == text + 3);
    CHECK(isalpha('Z') && !isalpha('[') && !isalpha(EOF) && isspace('\v') && ispunct('_') && toupper('z') == 'Z' && isxdigit('F'));
    CHECK(strtol(" -0x1Fg", &end, 0) == -31 && *end == 'g' && strtol("017", NULL, 0) == 15 && atoi("+12x") == 12);
    CHECK(strtol("0x", &end, 16) == 0 && *end == 'x' && strtol(" -z", &end, 10) == 0 && *end == ' ');
    CHECK(strtoll("-99999999999999999999", NULL, 10) == INT64_MIN && strtoull("-1", NULL, 10) == UINT64_MAX);
    CHECK(strtof(" -1.25e2x", &end) == -125 && *end == 'x' && strtof("0.1", NULL) == 0.1f && strtof(".5", NULL) == 0.5f);
    CHECK(strtof("3.14159265358979323846", NULL) == 3.14159265358979323846f && strtof("1e30", NULL) == 1e30f);
    CHECK(strtof("2.e+", &end) == 2 && *end == 'e' && strtof(".", &end) == 0 && *end == '.');
}

/* Far more passes through the heap than it holds. */
static void heap(void) {
    char *blocks[16] = {0};
    size_t sizes[16] = {0};
    for (int round = 0; round < 400; round++) {
        int at = rand() % 16;
        CHECK(!sizes[at] || blocks[at][0] == at && blocks[at][sizes[at] - 1] == at);
        if (round % 3 == 0) free(blocks[at]), blocks[at] = NULL, sizes[at] = 0;
        size_t size = rand() % 20000 + 1;
        blocks[at] = realloc(blocks[at], size);
        CHECK(!sizes[at] || blocks[at][0] == at);
        memset(blocks[at], at, sizes[at] = size);
    }
    for (int at = 0; at < 16; at++) free(blocks[at]);
    char *whole = calloc(1000, 1000);
    CHECK(whole && !whole[5] && !whole[999999] && !malloc(-1) && !calloc(-1, 2) && same_text(strdup("a"), "a"));
}

static void test(void) {
    short values[] = {5, -1, 9, 3, 3, 0, 7}, wanted = 7, absent = 4;
    qsort(values, COUNT(values), sizeof *values, by_value);
    CHECK(!memcmp(values, (short[]){-1, 0, 3, 3, 5, 7, 9}, sizeof values));
    CHECK(bsearch(&wanted, values, 7, 2, by_value) == values + 5 && !bsearch(&absent, values, 7, 2, by_value));
    formats();
    strings();
    heap();
}
