// SPDX-License-Identifier: GPL-2.0-or-later
// What becomes of a job once it is in: its start and end, or why it has none.
#include <algorithm>

#include "simulator/jobs/intake.hpp"

namespace fairway::simulator {

void Intake::note_start(const LiveJob& live) {
    prerequisites_.note_start(live.row, now());
    const auto tracked = unstarted_.empty() ? unstarted_.end() : unstarted_.find(live.row);
    if (tracked != unstarted_.end()) {
        const std::uint32_t tasks = is_rerun(live) ? 0 : 1;
        tracked->second.queued -= tasks;
        if ((tracked->second.tasks -= tasks) > 0) return;
    }
    fates_[live.row] = Fate::started;
}

void Intake::note_end(const LiveJob& live) {
    const Index row = live.row;
    if (Throttle* const throttle = throttles_.of(row)) {
        ++throttle->room;
        opened_.emplace_back(throttle, row);
    }
    if (live.ending == Ending::requeued) return requeue(row);
    state_.limits.leave(has_choice(row) ? submitted_as(row) : live.limited, LimitStage::submitted);
    has_room_to_submit_ = !refused_.empty();
    // A job that is only taken to run to its limit is taken to succeed, if that is cut too.
    const TraceJob& traced = trace_.jobs[row];
    const bool is_cut = live.ending == Ending::timed_out && traced.run_time >= Seconds{0};
    prerequisites_.note_end(row, traced.failed || is_cut || live.ending == Ending::cancelled);
}

void Intake::requeue(Index row) {
    prerequisites_.note_requeue(row);
    if (is_lost(row)) return;
    prepared_ = no_index;
    maker_.note_requeue(row);
    if (const std::string_view obstacle = prepare(row); !obstacle.empty())
        return lose(row, {.cause = obstacle});
    fates_[row] = Fate::waits;
    const Time begin = now() + scenario_.scheduler.requeue_delay;
    beginning_.emplace(begin, Entrant{.row = row,
                                      .submit = std::max(now(), state_.time_at(1)),
                                      .eligible = begin,
                                      .release = {Release::Kind::begin_time},
                                      .requeued = true});
}

void Intake::expire(Index row) {
    Unstarted& left = unstarted_[row];
    if (left.tasks == 0 || is_lost(row)) return;
    if (left.queued > 0) state_.withdraw(left.slot);
    cancel(row, left.tasks, {Loss::Kind::deadline, "past its deadline"});
    if (Throttle* const throttle = throttles_.of(row)) {
        throttle->room += left.queued;
        open_throttle(*throttle, row);
    }
}

void Intake::lose(Index row, const Loss& loss) {
    fates_[row] = Fate::lost;
    witness_.lost(row, loss);
    prerequisites_.note_stuck(row);
}

void Intake::cancel(Index row, std::uint32_t tasks, const Loss& loss) {
    fates_[row] = Fate::lost;
    witness_.lost(row, loss);
    state_.limits.enter(submitted_as(row), LimitStage::submitted, no_time,
                        -static_cast<int>(tasks));
    prerequisites_.note_cancellation(row, tasks, now());
}

void Intake::give_up() {
    for (Index row = 0; row < fates_.size(); ++row) {
        if (fates_[row] != Fate::waits) continue;
        if (dependent_.contains(row)) {
            witness_.lost(row, {Loss::Kind::left_over, "depends on a job that never ran"});
            continue;
        }
        const LimitRequest limited = submitted_as(row);
        const bool is_allowed = state_.limits.allows(limited, LimitStage::running, now()) &&
                                state_.limits.allows(limited, LimitStage::submitted, now());
        witness_.lost(
            row, {Loss::Kind::left_over, is_allowed ? "never found room" : "stopped by a limit"});
    }
}

}  // namespace fairway::simulator
