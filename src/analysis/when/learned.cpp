// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/learned.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/when/task_room.hpp"
#include "analysis/why/obstacles/dependency.hpp"
#include "waits/predictor.hpp"

namespace fairway::when {
namespace {

using simulator::CauseKind;
using why::ObstacleKind;

/// No job can end much before its limit in this time, so that the plan is as good as certain.
constexpr Seconds imminent = std::chrono::minutes{2};
/// The model sees today's queue, and so vouches only for a job that joins that.
constexpr Seconds joins_soon = std::chrono::minutes{15};

constexpr std::string_view waits_for_room =
    "it waits for a limit, a throttle or a licence, of which the model knows nothing";
constexpr std::string_view meets_window =
    "a reservation or maintenance may come in its way, of which the model knows nothing";

/// How many tasks of a job's array, or else how many of its owner's jobs, run or go before it.
class OwnJobsAhead {
public:
    explicit OwnJobsAhead(const why::Inquiry& inquiry) {
        for (const JobRecord& job : inquiry.snapshot.jobs) {
            if (!job.pending()) add(job);
        }
        for (const QueueEntry& entry : inquiry.queue.entries()) {
            const JobRecord& job = *entry.job;
            if (ahead_.try_emplace(&job, so_far(job)).second && entry.position > 0) add(job);
        }
    }

    [[nodiscard]] std::uint64_t of(const JobRecord& job) {
        const auto found = ahead_.find(&job);
        return found != ahead_.end() ? found->second : so_far(job);
    }

private:
    std::uint64_t so_far(const JobRecord& job) {
        return job.array_throttle > 0 ? by_array_[job.array_id] : by_user_[job.user];
    }

    void add(const JobRecord& job) {
        by_user_[job.user] += task_count(job);
        if (job.array_id != 0) by_array_[job.array_id] += task_count(job);
    }

    std::unordered_map<const JobRecord*, std::uint64_t> ahead_;
    std::unordered_map<std::string_view, std::uint64_t> by_user_;
    std::unordered_map<std::uint32_t, std::uint64_t> by_array_;
};

class Learner {
public:
    Learner(const why::Inquiry& inquiry, Prerequisites& prerequisites)
        : inquiry_(inquiry),
          now_(inquiry.snapshot.taken),
          prerequisites_(prerequisites),
          own_jobs_(inquiry) {}

    void learn(Waiter& waiter, const std::optional<waits::Estimate>& first,
               const std::optional<waits::Estimate>& last) {
        const JobRecord& job = *waiter.job;
        JobStart& start = waiter.start;
        if (!start.first.is_coming()) return;
        const Time joins =
            std::max({now_, job.job.eligible,
                      job.dependency.empty() ? now_ : prerequisites_.release_of(job)});
        const std::string_view lack = lack_of_basis(job, first && last, joins);
        start.first.why_no_bound = start.last.why_no_bound = lack;
        if (!lack.empty() || !first || !last) return;

        const std::uint64_t allowed =
            tasks_allowed(inquiry_, job, *waiter.placement).value_or(any_number);
        const std::uint64_t ahead = own_jobs_.of(job);
        if (ahead >= allowed || is_gated(waiter)) {
            const bool is_window = waiter.cause.kind == ObstacleKind::window;
            start.first.why_no_bound = is_window ? meets_window : waits_for_room;
            if (start.first.planned != no_time && joins + first->median > start.first.planned)
                move_to(waiter, joins + first->median, start.first);
        } else {
            take(waiter, joins, *first, start.first);
        }
        if (waiter.last_task == 0) {
            start.last = start.first;
        } else if (ahead + waiter.last_task >= allowed || start.first.bound == no_time) {
            keep_pace(waiter);
        } else if (start.last.is_coming()) {
            const Seconds least = start.first.likely - joins;
            take(waiter, joins, {std::max(last->median, least), last->bound}, start.last);
        }
    }

private:
    static std::string_view lack_of_basis(const JobRecord& job, bool is_estimated, Time joins) {
        if (job.het_id != 0) return "the model knows no heterogeneous jobs";
        if (!job.reservation.empty()) return "the model knows no jobs in reservations";
        if (!is_estimated) return "the model has not seen its partition";
        return joins == Time::max() ? "it depends on other jobs" : "";
    }

    /// Whether something holds it that lasts until other jobs end, or a reservation does.
    static bool is_gated(const Waiter& waiter) {
        const CauseKind last = waiter.start.first.cause.kind;
        return (waiter.cause.stuck && waiter.cause.kind >= ObstacleKind::reservation) ||
               last == CauseKind::limit || last == CauseKind::licence ||
               last == CauseKind::throttle;
    }

    /// Its nodes if it started at any time from `earliest` to `latest`.
    [[nodiscard]] const Fit& fit_between(const Waiter& waiter, Time earliest, Time latest) const {
        JobRecord moved = *waiter.job;
        moved.job.eligible = earliest;
        if (moved.job.time_limit > Seconds{0}) moved.job.time_limit += latest - earliest;
        if (moved.least_time > Seconds{0}) moved.least_time += latest - earliest;
        return inquiry_.finder.fit(moved, *waiter.placement);
    }

    [[nodiscard]] bool is_clear(const Waiter& waiter, Time earliest, Time latest) const {
        const auto& reservations = inquiry_.snapshot.reservations;
        return !reservations || reservations->empty() ||
               fit_between(waiter, earliest, latest).verdict != FitVerdict::window;
    }

    [[nodiscard]] bool may_start_at(const Waiter& waiter, Time time) const {
        if (is_clear(waiter, now_, time)) return true;
        // A snapshot has only one occurrence of a reservation that repeats.
        const auto comes_back = [](const Reservation* window) {
            return window == nullptr || window->floating || window->repeats != Recurrence::none;
        };
        return std::ranges::none_of(fit_between(waiter, now_, time).windows, comes_back) &&
               is_clear(waiter, time, time);
    }

    /// Leaves the plan's time if a reservation rules the learned one out.
    bool move_to(const Waiter& waiter, Time likely, Start& start) const {
        if (!may_start_at(waiter, likely)) {
            start.why_no_bound = meets_window;
            return false;
        }
        start.basis = Basis::learned;
        start.likely = likely;
        start.why_no_time.clear();
        return true;
    }

    void take(const Waiter& waiter, Time joins, const waits::Estimate& wait, Start& start) const {
        const bool is_imminent =
            start.planned != no_time && (start.planned <= now_ + imminent ||
                                         (start.cause.kind == CauseKind::preemption &&
                                          joins == now_ && start.planned < now_ + wait.median));
        if (!is_imminent && !move_to(waiter, joins + wait.median, start)) return;
        const Time bound = std::max(joins + wait.bound.value_or(Seconds{0}), start.likely);
        if (why::is_dependent(*waiter.job)) {
            start.why_no_bound = "it depends on other jobs, which may end at any time";
        } else if (joins > now_ + joins_soon) {
            start.why_no_bound = "the queue may be another by its begin time";
        } else if (!wait.bound) {
            start.why_no_bound = "the model has none that held on the site's history";
        } else if (!is_clear(waiter, joins, bound)) {
            start.why_no_bound = meets_window;
        } else {
            start.bound = bound;
        }
    }

    /// The last task follows the first as it does in the plan.
    void keep_pace(Waiter& waiter) const {
        const Start& first = waiter.start.first;
        Start& last = waiter.start.last;
        last.why_no_bound = first.bound != no_time ? waits_for_room : first.why_no_bound;
        if (first.basis != Basis::learned || last.planned == no_time) return;
        if (!move_to(waiter, last.planned + (first.likely - first.planned), last) &&
            last.likely < first.likely) {
            move_to(waiter, first.likely, last);
        }
    }

    const why::Inquiry& inquiry_;
    Time now_;
    Prerequisites& prerequisites_;
    OwnJobsAhead own_jobs_;
};

}  // namespace

void add_learned_starts(const why::Inquiry& inquiry, const waits::Model& model,
                        Prerequisites& prerequisites, std::span<Waiter> waiters,
                        std::size_t depended_on) {
    std::vector<waits::Question> questions;
    for (const Waiter& waiter : waiters) {
        if (!waiter.start.first.is_coming()) continue;
        questions.push_back({waiter.job});
        if (waiter.last_task > 0) questions.push_back({waiter.job, waiter.last_task});
    }
    if (questions.empty()) return;
    const auto answers = waits::predict(model, inquiry.snapshot, questions);
    auto answer = answers.begin();
    Learner learner{inquiry, prerequisites};
    for (std::size_t at = 0; at < waiters.size(); ++at) {
        Waiter& waiter = waiters[at];
        if (!waiter.start.first.is_coming()) continue;
        const auto first = answer++;
        learner.learn(waiter, *first, waiter.last_task > 0 ? *answer++ : *first);
        if (at < depended_on) prerequisites.record(waiter);
    }
}

}  // namespace fairway::when
