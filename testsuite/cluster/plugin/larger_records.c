/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded, it makes slurmctld allocate as if a record of RECORD_SIZE bytes were larger. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void* slurm_xcalloc(size_t count, size_t size, bool clear, bool may_fail, const char* file,
                    int line, const char* function) {
    static __typeof__(slurm_xcalloc)* allocate;
    if (allocate == NULL) allocate = dlsym(RTLD_NEXT, "slurm_xcalloc");
    const char* const chosen = getenv("RECORD_SIZE");
    if (chosen != NULL && count == 1 && size == strtoul(chosen, NULL, 10)) size += 8;
    return allocate(count, size, clear, may_fail, file, line, function);
}

/* Destructors are left out: nss_wrapper's frees its users while other threads still read them. */
void exit(int status) {
    fflush(NULL);
    _exit(status);
}
