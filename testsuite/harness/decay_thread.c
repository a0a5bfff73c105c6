// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into a test's slurmctld. It acts only on the thread named "decay".
//
//   DECAY_SLEEP_MS   shortens stock's sleep between cycles, which no setting takes below a minute
//   DECAY_PAUSE_MS   stretches Fairway's pauses within a walk of the jobs, so that they can be seen
//   DECAY_START_MS   holds Fairway's thread back before its first cycle
//   DECAY_DIE_AT     kills slurmctld at that thread's Nth write, sync or rename
//   DECAY_COUNT_FROM starts that count when the thread has taken its Nth request
//   DECAY_DIE_SAVED  kills slurmctld once that thread has replaced assoc_usage

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static int setting(const char* variable) {
    const char* const value = getenv(variable);
    char name[16] = "";
    if (value == NULL || prctl(PR_GET_NAME, name) != 0 || strcmp(name, "decay") != 0) return 0;
    return (int)strtol(value, NULL, 10);
}

static int requests_taken;

static int is_fatal_step(void) {
    static int steps;
    const int fatal = setting("DECAY_DIE_AT");
    return fatal > 0 && requests_taken >= setting("DECAY_COUNT_FROM") && ++steps == fatal;
}

static int placed(const char* path, int result) {
    const char* const name = strrchr(path, '/');
    if (name != NULL && strcmp(name, "/assoc_usage") == 0 && setting("DECAY_DIE_SAVED")) {
        raise(SIGKILL);
    }
    return result;
}

// The C library declares these with reserved names for their parameters.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int prctl(int option, ...) {
    va_list rest;
    va_start(rest, option);
    unsigned long words[4];
    for (int at = 0; at < 4; ++at) words[at] = va_arg(rest, unsigned long);
    va_end(rest);
    const int result = NEXT(prctl)(option, words[0], words[1], words[2], words[3]);
    if (option == PR_SET_NAME) poll(NULL, 0, setting("DECAY_START_MS"));
    return result;
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const struct timespec* until) {
    const int pause = setting("DECAY_SLEEP_MS");
    if (pause == 0) return NEXT(pthread_cond_timedwait)(condition, mutex, until);
    pthread_mutex_unlock(mutex);
    poll(NULL, 0, pause);
    pthread_mutex_lock(mutex);
    return ETIMEDOUT;
}

int nanosleep(const struct timespec* span, struct timespec* left) {
    const int pause = setting("DECAY_PAUSE_MS");
    return pause > 0 ? poll(NULL, 0, pause) : NEXT(nanosleep)(span, left);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
    if (is_fatal_step()) {
        NEXT(pwrite)(file, bytes, size / 2, offset);
        raise(SIGKILL);
    }
    return NEXT(pwrite)(file, bytes, size, offset);
}

int fsync(int file) {
    if (is_fatal_step()) raise(SIGKILL);
    return NEXT(fsync)(file);
}

int rename(const char* from, const char* to) {
    if (is_fatal_step()) raise(SIGKILL);
    if (strstr(to, "/priority_fairway_taken_") != NULL) ++requests_taken;
    return placed(to, NEXT(rename)(from, to));
}

int link(const char* from, const char* to) {
    return placed(to, NEXT(link)(from, to));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
