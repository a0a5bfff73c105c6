// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <string>
#include <utility>

#include "changes/change_keeper.hpp"
#include "state/changes/inbox.hpp"
#include "state/changes/planning.hpp"

namespace fairway::plugin {

/// Makes refunds, recounts and their undos. A change goes into the record before it touches the
/// usage, so one that cannot be saved is not made, and one that was saved outlasts a crash. It
/// belongs to the decay thread, and is called without Slurm's locks.
class Desk {
public:
    /// What it needs of the controller. The first two each run a cycle.
    struct Host {
        std::function<state::Reading()> read;
        std::function<void(state::Correction)> correct;
        /// Why the last cycle's state is not on disk; empty if it is.
        std::function<std::string()> failure;
    };

    Desk(ChangeKeeper& keeper, Host host) : keeper_(keeper), host_(std::move(host)) {}

    /// Answers the next request in StateSaveLocation, if there is one.
    void answer_requests();

    /// Refunds, as one change, all runs that have ended in a state of `refund=`.
    void refund_due_runs();

    /// For when prices may have changed, which spoils a recount that is under way.
    void forget_readings() { readings_.clear(); }

private:
    [[nodiscard]] state::Answer answer(const state::Taken& taken);
    [[nodiscard]] state::Answer serve(const state::ChangeRequest& request);
    [[nodiscard]] state::Answer serve_reading(std::uint64_t token);
    // Each throws `state::Refusal`.
    [[nodiscard]] state::PlannedChange plan(const state::ChangeRequest& request);
    void require_disk() const;
    void make(state::PlannedChange& planned);

    void log_bad_file(const state::Taken& taken);

    ChangeKeeper& keeper_;
    Host host_;
    state::Inbox inbox_;
    /// The latest, which a recount may name.
    std::deque<state::Reading> readings_;
    std::chrono::nanoseconds bad_files_since_{0};
    unsigned bad_files_ = 0;
    bool refunds_wait_ = false;
};

}  // namespace fairway::plugin
