/* Preloaded, this refuses executable memory once it has been granted GRANTS times. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int mprotect(void *start, size_t length, int protection) {
    static _Atomic int granted;
    if (protection & PROT_EXEC && granted++ >= atoi(getenv("GRANTS"))) {
        errno = EACCES;
        return -1;
    }
    return syscall(SYS_mprotect, start, length, protection);
}
