// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/replay.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

namespace fairway::state {
namespace {

/// A running job is charged only when its price or the period ends, so the work grows with the
/// records and not with cycles times jobs.
class Replayer {
public:
    explicit Replayer(const Checkpoint& checkpoint)
        : period_{.from = checkpoint.cycle.stamp.last_ran,
                  .until = checkpoint.cycle.stamp.last_ran},
          result_{.last_reset = checkpoint.cycle.stamp.last_reset} {
        for (const Mark& mark : checkpoint.runs.marks) runs_[mark.job] = {.mark = mark};
        for (const Stretch& run : checkpoint.runs.running) runs_[run.mark.job] = run;
    }

    void operator()(const Stretch& stretch) {
        Stretch& run = runs_[stretch.mark.job];
        if (run.mark.start == stretch.mark.start) charge_until(run, stretch.from);
        if (stretch.length() > Seconds{0}) since_cycle_.push_back(stretch);
        run = stretch;
    }

    void operator()(const CycleRecord& cycle) {
        if (cycle.reset_at != no_time || cycle.decay != period_.decay) {
            start_period(cycle.decay);
            period_.reset_at = cycle.reset_at;
        }
        if (cycle.reset_at != no_time) result_.last_reset = cycle.reset_at;
        extend_period(cycle.stamp.last_ran);
        heartbeat_.reset();
    }

    void operator()(const Heartbeat& heartbeat) { heartbeat_ = heartbeat; }

    [[nodiscard]] Replay finish(const Present& present) && {
        start_period(heartbeat_ ? heartbeat_->decay : present.decay);
        Time last_word = heartbeat_ ? heartbeat_->at : no_time;
        for (const Stretch& stretch : since_cycle_) {
            last_word = std::max(last_word, stretch.mark.charged_until);
        }
        extend_period(last_word);
        // A reset that was due, but that no cycle had come to, keeps what ran after it.
        const Time boundary = present.reset_boundary;
        if (boundary > std::max(period_.from, result_.last_reset) && boundary <= period_.until) {
            period_.reset_at = result_.last_reset = boundary;
        }
        start_period({});
        for (auto& [job, run] : runs_) {
            if (run.goes_on) {
                result_.runs.running.push_back(std::move(run));
            } else {
                result_.runs.marks.push_back(run.mark);
            }
        }
        return std::move(result_);
    }

private:
    void charge_until(Stretch& run, Time time) {
        if (!run.goes_on || time <= run.mark.charged_until) return;
        run.from = std::exchange(run.mark.charged_until, time);
        period_.charges.push_back(run);
    }

    void extend_period(Time until) {
        period_.until = std::max(period_.until, until);
        std::move(since_cycle_.begin(), since_cycle_.end(), std::back_inserter(period_.charges));
        since_cycle_.clear();
    }

    void start_period(const Decay& decay) {
        const Time time = period_.until;
        for (auto& [job, run] : runs_) charge_until(run, time);
        result_.periods.push_back(std::exchange(period_, {time, time, decay}));
    }

    /// The last word of each job.
    std::map<std::uint32_t, Stretch> runs_;
    /// These belong to the period of the next cycle.
    std::vector<Stretch> since_cycle_;
    std::optional<Heartbeat> heartbeat_;
    Period period_;
    Replay result_;
};

}  // namespace

Replay replay(const Checkpoint& checkpoint, const Journal& journal, const Present& present) {
    Replayer replayer{checkpoint};
    for (const auto& record : journal) std::visit(replayer, record);
    return std::move(replayer).finish(present);
}

}  // namespace fairway::state
