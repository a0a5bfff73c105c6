// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Guards for Slurm's locks. The order is slurmctld's, then the accounting cache's, then our own;
// with FAIRWAY_CHECK_LOCKS any other order ends the process.

#include <cstdint>
#include <mutex>

#include "records/record_checks.hpp"
#include "slurm/compat/controller.hpp"

namespace fairway::plugin {

enum class LockRank : std::uint8_t { controller, accounts, own };

/// Records that this thread holds a lock of some rank. Alone, it declares one held by the caller.
class HeldRank {
public:
#ifdef FAIRWAY_CHECK_LOCKS
    explicit HeldRank(LockRank rank) : bit_(1U << static_cast<unsigned>(rank)) {
        if (held_ >= bit_) {
            log_var(LOG_LEVEL_ERROR, "priority/fairway: lock order: %#x after %#x", bit_, held_);
            std::abort();
        }
        held_ |= bit_;
    }
    ~HeldRank() {
        held_ &= ~bit_;
    }
#else
    explicit HeldRank(LockRank /*rank*/) {}
    ~HeldRank() {}  // NOLINT(modernize-use-equals-default): a guard must not look unused.
#endif
    HeldRank(const HeldRank&) = delete;
    HeldRank& operator=(const HeldRank&) = delete;

#ifdef FAIRWAY_CHECK_LOCKS
private:
    static inline thread_local unsigned held_ = 0;
    unsigned bit_;
#endif
};

inline constexpr slurmctld_lock_t read_config{.conf = READ_LOCK};
inline constexpr slurmctld_lock_t read_jobs{.job = READ_LOCK, .part = READ_LOCK};
inline constexpr slurmctld_lock_t read_nodes{.node = READ_LOCK, .part = READ_LOCK};
inline constexpr slurmctld_lock_t read_queue{
    .job = READ_LOCK, .node = READ_LOCK, .part = READ_LOCK};
inline constexpr slurmctld_lock_t write_jobs{
    .job = WRITE_LOCK, .node = READ_LOCK, .part = READ_LOCK};

inline constexpr assoc_mgr_lock_t read_qos{.qos = READ_LOCK};
inline constexpr assoc_mgr_lock_t read_accounts{.assoc = READ_LOCK, .qos = READ_LOCK};
inline constexpr assoc_mgr_lock_t read_usage{
    .assoc = READ_LOCK, .qos = READ_LOCK, .tres = READ_LOCK};
inline constexpr assoc_mgr_lock_t write_usage{
    .assoc = WRITE_LOCK, .qos = WRITE_LOCK, .tres = READ_LOCK};

class ControllerLock {
public:
    explicit ControllerLock(slurmctld_lock_t levels) : levels_(levels) {
        lock_slurmctld(levels_);
        check_locked_records(levels_);
    }
    ~ControllerLock() { unlock_slurmctld(levels_); }

private:
    HeldRank rank_{LockRank::controller};
    slurmctld_lock_t levels_;
};

class AccountsLock {
public:
    explicit AccountsLock(assoc_mgr_lock_t levels) : levels_(levels) {
        assoc_mgr_lock(&levels_);
        check_locked_records(levels_);
    }
    ~AccountsLock() { assoc_mgr_unlock(&levels_); }

private:
    HeldRank rank_{LockRank::accounts};
    assoc_mgr_lock_t levels_;
};

class OwnLock {
public:
    explicit OwnLock(std::mutex& mutex) : guard_(mutex) {}

private:
    HeldRank rank_{LockRank::own};
    std::lock_guard<std::mutex> guard_;
};

}  // namespace fairway::plugin
