// SPDX-License-Identifier: GPL-2.0-or-later
#include "state_keeper.hpp"

#include <system_error>

#include "log.hpp"
#include "state/codec.hpp"

namespace fairway::plugin {
namespace {

// A checkpoint only shortens a recovery, so it can be rare.
constexpr std::chrono::hours checkpoint_interval{1};
constexpr unsigned fewest_cycles_between_checkpoints = 12;

constexpr std::chrono::minutes failure_log_interval{5};

}  // namespace

template <typename Write>
bool StateKeeper::attempt(Write write) {
    try {
        write();
        return true;
    } catch (const std::system_error& failure) {
        if (failure_.empty() || uptime() - failure_logged_ >= failure_log_interval) {
            log_error(std::string{"cannot save state to "} + failure.what() +
                      "; usage is kept in memory, and each cycle tries again");
            failure_logged_ = uptime();
        }
        failure_ = failure.what();
        return false;
    }
}

bool StateKeeper::checkpoint_is_due() const {
    return is_asked_for_ || !failure_.empty() || store_.needs_checkpoint() ||
           (uptime() - last_checkpoint_ >= checkpoint_interval &&
            cycles_since_checkpoint_ >= fewest_cycles_between_checkpoints);
}

void StateKeeper::save_journal(const std::string& records) {
    if (records.empty()) return;
    store_.note(records);
    attempt([&] { store_.flush(); });
}

void StateKeeper::record_cycle(const Accounting& accounting) {
    tick_ = {.stamp = {accounting.now, accounting.last_reset},
             .previous_stamp = stamp_on_disk_,
             .previous_total = accounting.previous_total,
             .total = accounting.total};
    attempt([&] { tick_.usage_file = store_.usage_file(); });
    store_.note(accounting.journal);
    store_.note(state::encode(tick_));
    ++cycles_since_checkpoint_;
    // The journal must not vouch for usage that it cannot give back.
    if (!accounting.breaks_journal) attempt([&] { store_.flush(); });
}

void StateKeeper::save_cycle(Accounting& accounting, const PolicyHost& policy, bool at_shutdown) {
    bool checkpointed = false;
    if (auto& checkpoint = accounting.checkpoint) {
        checkpoint->policy = policy.saved();
        checkpointed = attempt([&] {
            tick_.usage_file = store_.usage_file();
            checkpoint->tick = tick_;
            // If slurmctld's last save failed, the next start must treat this as a crash.
            checkpoint->at_shutdown = at_shutdown && tick_.usage_file.written >= accounting.now;
            store_.save(*checkpoint);
        });
        checkpoint.reset();
    }
    if (checkpointed) {
        last_checkpoint_ = uptime();
        cycles_since_checkpoint_ = 0;
        is_asked_for_ = false;
    } else {
        attempt([&] { store_.flush(); });
    }

    // Stock's file goes last: a time in it that is not in ours means that stock has run.
    const bool saved = attempt([&] {
        store_.save(tick_.stamp);
        stamp_on_disk_ = tick_.stamp;
    });
    if (saved && checkpointed && !failure_.empty()) {
        log_info("state is being saved again");
        failure_.clear();
    }
}

}  // namespace fairway::plugin
