/* Preloaded into a dedicated server, this makes it play the same match every time, and at full speed:
   time passes only while the server sleeps, and its random numbers have a fixed seed. */
#include <stdlib.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

static long long microseconds = 1000000000LL * 1000000;

int gettimeofday(struct timeval *now, void *zone) {
    now->tv_sec = microseconds / 1000000;
    now->tv_usec = microseconds % 1000000;
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    now->tv_sec = microseconds / 1000000;
    now->tv_nsec = microseconds % 1000000 * 1000;
    return 0;
}

time_t time(time_t *now) {
    if (now) *now = microseconds / 1000000;
    return microseconds / 1000000;
}

/* Servers spin through the last millisecond of a frame, so no sleep may be shorter. */
static int pass(long long wanted) {
    microseconds += wanted < 1000 ? 1000 : wanted;
    return 0;
}

int nanosleep(const struct timespec *length, struct timespec *left) {
    return pass(length->tv_sec * 1000000LL + length->tv_nsec / 1000);
}

int usleep(unsigned length) { return pass(length); }

/* With the network off, there is nothing else to wait for. */
int select(int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *length) {
    if (reads) FD_ZERO(reads);
    return pass(length ? length->tv_sec * 1000000LL + length->tv_usec : 0);
}

void srand(unsigned seed) { srandom(1); }
