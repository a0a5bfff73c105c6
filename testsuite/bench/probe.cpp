// SPDX-License-Identifier: GPL-2.0-or-later

// Preloaded into slurmctld, it times the `decay` thread's holds of the job lock and of the
// associations' lock, whichever plugin owns that thread, and the calls that give a new job its
// priority. It keeps `Counters` in the file $FAIRWAY_PROBE.
//
// With $FAIRWAY_PROBE_PERIOD, it also cuts that thread's timed waits to so many seconds. This
// gives stock a period under a minute without a false clock, which would slow its calls of time().

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <string_view>
#include <utility>

#include "slurm/compat/controller.hpp"

namespace {

/// In nanoseconds. The reader clears them between cycles.
struct Counters {
    std::int64_t held;
    std::int64_t longest_hold;
    /// Written under the job write lock.
    std::int64_t placing;
    /// Processor time under either lock or both.
    std::int64_t locked_cpu;
};

/// Only the decay thread uses it.
struct Watch {
    const pthread_rwlock_t* job_lock = nullptr;
    const pthread_rwlock_t* association_lock = nullptr;
    /// Where the address of the next lock that is taken goes.
    const pthread_rwlock_t** finding = nullptr;
    int locks_held = 0;
    std::int64_t locked_since_cpu = 0;
    std::int64_t since = 0;
} watch;

[[gnu::tls_model("initial-exec")]] thread_local bool is_decay_thread = false;

template <typename Function>
Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::int64_t nanoseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

Counters& shared_counters() {
    static void* const memory = [] {
        const char* const path = std::getenv("FAIRWAY_PROBE");
        const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
        return mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }();
    if (memory == MAP_FAILED) std::abort();
    return *static_cast<Counters*>(memory);
}

void begin_watching() {
    is_decay_thread = true;
    watch = {.finding = &watch.job_lock};
    // The lock is private to slurmctld, so learn its address by asking for it.
    lock_slurmctld({.job = READ_LOCK});
    unlock_slurmctld({.job = READ_LOCK});
    watch.finding = &watch.association_lock;
    assoc_mgr_lock_t associations{.assoc = READ_LOCK};
    assoc_mgr_lock(&associations);
    assoc_mgr_unlock(&associations);
    shared_counters() = {};
}

bool is_watched(const pthread_rwlock_t* lock) {
    return lock == watch.job_lock || lock == watch.association_lock;
}

int taken(const pthread_rwlock_t* lock, int result) {
    if (!is_decay_thread) return result;
    if (watch.finding != nullptr) *std::exchange(watch.finding, nullptr) = lock;
    if (is_watched(lock) && watch.locks_held++ == 0) {
        watch.locked_since_cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    }
    if (lock == watch.job_lock) watch.since = nanoseconds(CLOCK_MONOTONIC);
    return result;
}

void count_hold() {
    const std::int64_t held = nanoseconds(CLOCK_MONOTONIC) - watch.since;
    Counters& counters = shared_counters();
    counters.held += held;
    counters.longest_hold = std::max(counters.longest_hold, held);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

std::uint32_t priority_g_set(std::uint32_t last, job_record_t* job) {
    static auto* const real = next<std::uint32_t(std::uint32_t, job_record_t*)>("priority_g_set");
    const std::int64_t began = nanoseconds(CLOCK_MONOTONIC);
    const std::uint32_t priority = real(last, job);
    const std::int64_t ended = nanoseconds(CLOCK_MONOTONIC);
    shared_counters().placing += ended - began;
    return priority;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
int prctl(int option, ...) noexcept {
    std::va_list list;
    va_start(list, option);
    void* const first = va_arg(list, void*);
    void* const second = va_arg(list, void*);
    void* const third = va_arg(list, void*);
    void* const fourth = va_arg(list, void*);
    va_end(list);
    if (option == PR_SET_NAME && std::string_view{static_cast<char*>(first)} == "decay") {
        begin_watching();
    }
    return next<int(int, ...)>("prctl")(option, first, second, third, fourth);
}

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
    static auto* const real = next<int(pthread_rwlock_t*)>("pthread_rwlock_rdlock");
    return taken(lock, real(lock));
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
    static auto* const real = next<int(pthread_rwlock_t*)>("pthread_rwlock_wrlock");
    return taken(lock, real(lock));
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
    static auto* const real = next<int(pthread_rwlock_t*)>("pthread_rwlock_unlock");
    if (is_decay_thread && lock == watch.job_lock) count_hold();
    const int result = real(lock);
    if (is_decay_thread && is_watched(lock) && --watch.locks_held == 0) {
        shared_counters().locked_cpu +=
            nanoseconds(CLOCK_THREAD_CPUTIME_ID) - watch.locked_since_cpu;
    }
    return result;
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* until) {
    static auto* const real =
        next<int(pthread_cond_t*, pthread_mutex_t*, const timespec*)>("pthread_cond_timedwait");
    const char* const period = is_decay_thread ? std::getenv("FAIRWAY_PROBE_PERIOD") : nullptr;
    if (period == nullptr) return real(condition, mutex, until);
    timespec soon{};
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_sec += std::strtol(period, nullptr, 10);
    return real(condition, mutex, &soon);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // extern "C"
#pragma GCC visibility pop
