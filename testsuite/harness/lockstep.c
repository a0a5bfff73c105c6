// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into a test's slurmctld: its clock stands still, and its periodic threads take turns.
//
// The folder in LOCKSTEP_FOLDER has the file `clock`, in microseconds since 1970, and two pipes for
// each such thread. In place of sleeping, the thread writes a byte to THREAD.asleep and waits for
// one from THREAD.wake. Then it looks at the clock, and does whatever Slurm's timers say is due.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum {
    million = 1000000,
    // The false clock is a day or more ahead, which tells a deadline on it from a real one.
    half_a_day = 43200,
    // Before 24.05 the loop of timers sleeps a second in this many parts.
    naps_per_loop = 10,
};

static _Atomic int64_t* microseconds;
static pid_t controller;

static int open_file(const char* name, const char* suffix) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s%s", getenv("LOCKSTEP_FOLDER"), name, suffix);
    return open(path, O_RDWR | O_CLOEXEC);
}

__attribute__((constructor)) static void map_clock(void) {
    const int file = open_file("clock", "");
    microseconds = mmap(NULL, sizeof *microseconds, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    controller = getpid();
}

static int is_named(const char* wanted) {
    char name[16] = "";
    return prctl(PR_GET_NAME, name) == 0 && strcmp(name, wanted) == 0;
}

/// The main thread runs the loop of timers, once the test has seen slurmctld start.
static int runs_timers(void) {
    if (gettid() != controller) return 0;
    const int mark = open_file("started", "");
    return mark >= 0 && close(mark) == 0;
}

static void wait_for_turn(const char* thread) {
    const int asleep = open_file(thread, ".asleep");
    const int wake = open_file(thread, ".wake");
    char byte = 0;
    if (write(asleep, &byte, 1) != 1) abort();
    while (read(wake, &byte, 1) < 0 && errno == EINTR) {
    }
    close(asleep);
    close(wake);
}

static void wait_unlocked(const char* thread, pthread_mutex_t* mutex) {
    pthread_mutex_unlock(mutex);
    wait_for_turn(thread);
    pthread_mutex_lock(mutex);
}

// The C library declares these with reserved names for their parameters.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
time_t time(time_t* copy) {
    const time_t now = *microseconds / million;
    if (copy != NULL) *copy = now;
    return now;
}

/// Each reading takes a microsecond, since the main scheduler waits for one between its passes.
int gettimeofday(struct timeval* now, void* zone) {
    (void)zone;
    const int64_t reading = atomic_fetch_add(microseconds, 1);
    *now = (struct timeval){reading / million, reading % million};
    return 0;
}

/// False only for the priority plugin. Slurm's own calls time its connections.
int clock_gettime(clockid_t clock, struct timespec* now) {
    Dl_info caller;
    if ((clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME) ||
        dladdr(__builtin_return_address(0), &caller) == 0 ||
        strstr(caller.dli_fname, "/priority_") == NULL) {
        return NEXT(clock_gettime)(clock, now);
    }
    *now = (struct timespec){.tv_sec = time(NULL)};
    return 0;
}

int usleep(useconds_t span) {
    static int naps;
    if (span != million / naps_per_loop || !runs_timers()) return NEXT(usleep)(span);
    if (naps++ % naps_per_loop == 0) wait_for_turn("timers");
    return 0;
}

int poll(struct pollfd* files, nfds_t count, int milliseconds) {
    // Slurm's log polls for room to write, in whichever thread logs.
    const int is_sleep = is_named("decay") && files[0].events == POLLIN;
    if (!is_sleep) return NEXT(poll)(files, count, milliseconds);
    wait_for_turn("decay");
    return NEXT(poll)(files, count, 0);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
    // slurmctld also waits on conditions for other ends, but not in this thread.
    if (!is_named("sched_agent")) return NEXT(pthread_cond_wait)(condition, mutex);
    wait_unlocked("sched_agent", mutex);
    return 0;
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const struct timespec* until) {
    if (is_named("bckfl") || runs_timers()) {
        wait_unlocked(is_named("bckfl") ? "bckfl" : "timers", mutex);
        return ETIMEDOUT;
    }
    struct timespec real;
    clock_gettime(CLOCK_REALTIME, &real);
    if (until->tv_sec < real.tv_sec + half_a_day) {
        return NEXT(pthread_cond_timedwait)(condition, mutex, until);
    }
    const int64_t left = until->tv_sec * million + until->tv_nsec / 1000 - *microseconds;
    const int64_t end = real.tv_sec * million + real.tv_nsec / 1000 + left;
    real = (struct timespec){end / million, end % million * 1000};
    return NEXT(pthread_cond_timedwait)(condition, mutex, &real);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
