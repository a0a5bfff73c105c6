// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/state_keeper.hpp"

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
void StateKeeper::attempt(Write write) {
    try {
        write();
    } catch (const std::system_error& failure) {
        if (failure_.empty() || uptime() - failure_logged_ >= failure_log_interval) {
            log_error(std::string{"cannot save state: "} + failure.what() +
                      "; usage is kept in memory, and each cycle tries again");
            failure_logged_ = uptime();
        }
        failure_ = failure.what();
        is_whole_ = false;
    }
}

void StateKeeper::move_to(const std::string& folder) {
    if (folder == store_.folder()) return;
    log_info("StateSaveLocation has changed; saving state to " + folder);
    store_ = state::Store{folder};
    attempt([&] { stamp_on_disk_ = store_.stamp().value_or(state::DecayStamp{}); });
}

bool StateKeeper::checkpoint_is_due() const {
    return is_asked_for_ || lacks_usage_files_ || !is_whole_ || store_.needs_checkpoint() ||
           (uptime() - last_checkpoint_ >= checkpoint_interval &&
            cycles_since_checkpoint_ >= fewest_cycles_between_checkpoints);
}

void StateKeeper::save_journal(const std::string& records) {
    if (records.empty()) return;
    store_.note(records);
    attempt([&] { store_.flush(); });
}

void StateKeeper::save_heartbeat(const state::Heartbeat& heartbeat) {
    // After a failure, records may be waiting that must not be lost with the machine.
    if (!is_whole_) return;
    store_.note(state::encode(heartbeat));
    attempt([&] { store_.flush(state::Sync::no); });
}

void StateKeeper::record_cycle(const UsageResult& usage) {
    const auto known_files = std::exchange(cycle_, usage.cycle).files;
    cycle_.previous_stamp = stamp_on_disk_;
    cycle_.files = known_files;
    ++cycles_since_checkpoint_;
    lacks_edit_ = lacks_edit_ || usage.was_edited;
    lacks_usage_files_ = lacks_usage_files_ || usage.was_corrected;

    state::CycleRecord journalled = cycle_;
    if (lacks_edit_) {
        // The journal must not vouch for a file with an edit that a replay would undo.
        journalled.previous_totals = journalled.totals = state::unknown_totals;
    } else {
        attempt([&] { journalled.files = cycle_.files = store_.usage_files(); });
    }
    store_.note(usage.journal);
    if (!usage.was_stepped) store_.note(state::encode(journalled));
    attempt([&] { store_.flush(); });
    if (usage.was_stepped) store_.close_journal();
}

void StateKeeper::save_checkpoint(UsageResult& usage, const PolicyHost& policy, bool at_shutdown) {
    auto checkpoint = std::exchange(usage.checkpoint, std::nullopt);
    if (!checkpoint) return;
    checkpoint->policy = policy.saved();
    // Stock goes on from these, also after a crash. At shutdown slurmctld has just saved them.
    if (lacks_usage_files_ && !at_shutdown) {
        attempt([&] {
            store_.save_usage_files(checkpoint->usage, SLURM_PROTOCOL_VERSION, usage.now);
            lacks_usage_files_ = false;
        });
    }
    attempt([&] {
        checkpoint->cycle = cycle_;
        const auto files = checkpoint->cycle.files = store_.usage_files();
        // If slurmctld's last save failed, the next start must treat this as a crash.
        checkpoint->at_shutdown = at_shutdown && files.associations.written >= usage.now;
        store_.save(*checkpoint);
        cycle_.files = files;
        last_checkpoint_ = uptime();
        cycles_since_checkpoint_ = 0;
        is_asked_for_ = lacks_edit_ = false;
        is_whole_ = true;
    });
}

void StateKeeper::save_stamp() {
    // Stock's file goes last: a time in it that is not in ours means that stock has run.
    attempt([&] {
        store_.save(cycle_.stamp);
        stamp_on_disk_ = cycle_.stamp;
    });
    if (is_whole_ && !lacks_usage_files_ && !failure_.empty()) {
        log_info("state is being saved again");
        failure_.clear();
    }
}

}  // namespace fairway::plugin
