// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into a test's slurmctld, so that the test decides when each scheduler runs.
//
// The folder in SCHEDULER_GATES has a file for each scheduler, named as its thread is. The thread
// shares a lock on that file for as long as it holds any of Slurm's locks. While a test has the
// file locked, the thread waits, and keeps nothing else waiting.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

static _Thread_local int gate = -1;
static _Thread_local int locks_held;

typedef int Locking(pthread_rwlock_t*);

static Locking* next(Locking** known, const char* name) {
    if (*known == NULL) *known = (Locking*)dlsym(RTLD_NEXT, name);
    return *known;
}

static void open_own_gate(void) {
    char name[16] = "";
    if (prctl(PR_GET_NAME, name) != 0) return;
    if (strcmp(name, "sched_agent") != 0 && strcmp(name, "bckfl") != 0) return;
    const char* const path = getenv("SCHEDULER_GATES");
    if (path == NULL) return;
    const int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder < 0) return;
    gate = openat(folder, name, O_RDONLY | O_CLOEXEC);
    close(folder);
}

static void pass_gate(void) {
    if (locks_held++ > 0) return;
    if (gate < 0) open_own_gate();
    while (gate >= 0 && flock(gate, LOCK_SH) != 0 && errno == EINTR) {
    }
}

// The C library declares these with reserved names for their parameters.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int pthread_rwlock_rdlock(pthread_rwlock_t* lock) {
    static Locking* known;
    pass_gate();
    return next(&known, __func__)(lock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) {
    static Locking* known;
    pass_gate();
    return next(&known, __func__)(lock);
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) {
    static Locking* known;
    const int result = next(&known, __func__)(lock);
    if (locks_held > 0 && --locks_held == 0 && gate >= 0) flock(gate, LOCK_UN);
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
