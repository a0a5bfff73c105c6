// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/lead.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "analysis/forecast/forecast.hpp"
#include "analysis/forecast/future_usage.hpp"
#include "analysis/queue/related_jobs.hpp"
#include "base/duration.hpp"
#include "core/fair_share.hpp"
#include "rules/time_limit.hpp"

namespace fairway::why {
namespace {

using Leaders = std::span<const QueueEntry* const>;

/// Whether usage can move their priorities apart.
bool usage_matters(const Inquiry& inquiry, const QueueEntry& follower, Leaders leaders) {
    const Traits& traits = inquiry.traits();
    const JobRecord& own = *follower.job;
    const auto has_same_payer = [&](const QueueEntry* leader) {
        const JobRecord& other = *leader->job;
        return other.job.association == own.job.association && other.user == own.user &&
               other.account == own.account &&
               inquiry.cluster.pool_of(leader->placement->partition) ==
                   inquiry.cluster.pool_of(follower.placement->partition);
    };
    return (traits.adds_factors ? inquiry.settings.weights.fair_share > 0 : traits.keeps_usage) &&
           !std::ranges::all_of(leaders, has_same_payer);
}

bool can_follow_usage(const Inquiry& inquiry) {
    return inquiry.traits().adds_factors && !inquiry.traits().reads_queue &&
           inquiry.snapshot.whole_tree && inquiry.snapshot.whole_queue &&
           !inquiry.cluster.tree.empty() && shows_pools(inquiry.snapshot);
}

bool may_be_charging(const Snapshot& snapshot) {
    return !snapshot.whole_queue || std::ranges::any_of(snapshot.jobs, [](const JobRecord& job) {
        return !job.pending() && job.job.billing > 0;
    });
}

/// Every association's fair-share factor in one pool, as the jobs that run there are charged.
class FutureFactors {
public:
    FutureFactors(const Inquiry& inquiry, Leaders leaders, Index pool)
        : inquiry_(inquiry),
          pool_(pool),
          now_(inquiry.snapshot.taken),
          future_(inquiry.snapshot,
                  inquiry.pools.empty() ? inquiry.cluster.tree : inquiry.pools[pool].tree, now_,
                  pool) {
        for (Index at = 0; at < inquiry.cluster.tree.size(); ++at) {
            future_.add_runs(at, forecast::Conduct::finish, runs_);
        }
        const std::size_t running = runs_.size();
        std::set<std::uint32_t> arrays;
        for (const QueueEntry* leader : leaders) arrays.insert(leader->job->array_id);
        for (const std::uint32_t id : arrays) {
            if (const JobArray* const array = inquiry.finder.related().array(id))
                add_later_tasks(*array);
        }
        has_later_tasks_ = runs_.size() > running;

        // Decay alone scales all usage alike, and so moves no factor.
        Time last_change =
            inquiry.settings.reset_period > ResetPeriod::now ? now_ + std::chrono::days{367} : now_;
        for (const forecast::BilledTime& run : runs_)
            last_change = std::max(last_change, run.until);
        settled_after_ = std::min(last_change - now_, forecast::longest_span(inquiry.settings));
    }

    [[nodiscard]] bool has_later_tasks() const { return has_later_tasks_; }

    /// What the factor of `association` gains within `wait`, from the controller's last cycle.
    double gain(Index association, Seconds wait) {
        if (association == no_index) return 0;
        wait = std::min(wait, settled_after_);
        if (wait != moment_) later_ = fair_share(future_.at(now_ + wait, runs_), inquiry_.settings);
        moment_ = wait;
        return later_.rows[association].job_factor -
               inquiry_.standings_in(pool_).rows[association].job_factor;
    }

private:
    /// While an array leads, each of its tasks that ends makes room for the next.
    void add_later_tasks(const JobArray& array) {
        double waiting = 0;
        for (const JobRecord* record : array.pending)
            waiting += record->hold == Hold::none ? task_count(*record) : 0;
        for (const JobRecord* task : array.running) {
            const Job& job = task->job;
            const Seconds limit = bounded_or(job.time_limit, Seconds{0});
            if (job.association == no_index || limit == Seconds{0} ||
                inquiry_.cluster.pool_of(job.partition) != pool_)
                continue;
            const Time from = std::max(now_, job.start + limit);
            const double seconds =
                in_seconds(limit) * waiting / static_cast<double>(array.running.size());
            runs_.push_back(
                {job.association, job.billing, from, from + Seconds{std::llround(seconds)}});
        }
    }

    const Inquiry& inquiry_;
    Index pool_;
    Time now_;
    forecast::FutureUsage future_;
    std::vector<forecast::BilledTime> runs_;
    bool has_later_tasks_ = false;
    Seconds settled_after_{0};
    /// At `moment_` from now.
    Standings later_;
    std::optional<Seconds> moment_;
};

/// By pool, for those in which the jobs wait.
using PoolFutures = std::map<Index, FutureFactors>;

PoolFutures futures_for(const Inquiry& inquiry, const QueueEntry& follower, Leaders leaders) {
    PoolFutures futures;
    const auto add = [&](const QueueEntry* entry) {
        const Index pool = inquiry.cluster.pool_of(entry->placement->partition);
        futures.try_emplace(pool, inquiry, leaders, pool);
    };
    add(&follower);
    std::ranges::for_each(leaders, add);
    return futures;
}

/// `factors` is empty if fair share stays as it is.
double priority_after(const Inquiry& inquiry, PoolFutures& factors, const QueueEntry& entry,
                      Seconds wait) {
    if (entry.job->fixed_priority) return entry.priority;
    const Job job = entry.job->view(*entry.placement);
    const auto at = [&](Time time) -> double {
        const Score score = inquiry.score(job, time);
        return inquiry.traits().adds_factors ? score.terms.age : score.priority;
    };
    double gain = at(inquiry.snapshot.taken + wait) - at(inquiry.snapshot.taken);
    if (!factors.empty()) {
        FutureFactors& future = factors.at(inquiry.cluster.pool_of(job.partition));
        gain += inquiry.settings.weights.fair_share * future.gain(job.association, wait);
    }
    return entry.priority + (inquiry.settings.flags.increase_only ? std::max(gain, 0.0) : gain);
}

/// The first wait for which `holds`, unless that lasts for less than a fifth of the wait.
std::optional<Seconds> first_wait(Seconds horizon, auto holds) {
    Seconds before{0};
    Seconds after = std::chrono::minutes{1};
    for (; !holds(after); after += after / 4) {
        if (after > horizon) return std::nullopt;
        before = after;
    }
    while (after - before > Seconds{1}) {
        const Seconds middle = (after + before) / 2;
        (holds(middle) ? after : before) = middle;
    }
    return after;
}

}  // namespace

std::optional<LeadTurn> lead_turn(const Inquiry& inquiry, const QueueEntry& follower,
                                  Leaders leaders) {
    if (!inquiry.snapshot.has_tables || runs_basic(inquiry.snapshot) || leaders.empty())
        return std::nullopt;
    const auto leads_for_good = [&](const QueueEntry* leader) {
        return inquiry.queue.precedence(*leader, follower).decider < Decider::priority;
    };
    if (std::ranges::any_of(leaders, leads_for_good)) return std::nullopt;
    if (inquiry.traits().adds_factors && inquiry.lacks_database()) return LeadTurn{};

    LeadTurn turn;
    PoolFutures factors;
    if (usage_matters(inquiry, follower, leaders)) {
        if (can_follow_usage(inquiry)) factors = futures_for(inquiry, follower, leaders);
        if (may_be_charging(inquiry.snapshot)) {
            const bool has_later_tasks = std::ranges::any_of(
                factors, [](const auto& pool) { return pool.second.has_later_tasks(); });
            turn.charges = factors.empty()   ? Charges::left_out
                           : has_later_tasks ? Charges::counted_with_tasks
                                             : Charges::counted;
        }
    }

    // The leader that was last found to stay ahead is the likeliest to do so again.
    const QueueEntry* strongest = leaders.front();
    const auto has_passed_all = [&](Seconds wait) {
        const double own = priority_after(inquiry, factors, follower, wait);
        // Whole priorities can differ by one for a moment, from rounding alone.
        const auto stays_ahead = [&](const QueueEntry* leader) {
            return !(own >= priority_after(inquiry, factors, *leader, wait) + 1);
        };
        if (stays_ahead(strongest)) return false;
        const auto found = std::ranges::find_if(leaders, stays_ahead);
        if (found != leaders.end()) strongest = *found;
        return found == leaders.end();
    };
    turn.after = first_wait(2 * std::max<Seconds>(inquiry.settings.max_age, std::chrono::days{365}),
                            has_passed_all);
    const Time now = inquiry.snapshot.taken;
    turn.resets = !factors.empty() && turn.after &&
                  reset_boundary(inquiry.settings.reset_period, now + *turn.after) > now;
    return turn;
}

std::string turn_sentence(const LeadTurn& turn, std::string_view outcome) {
    const bool is_counted =
        turn.charges == Charges::counted || turn.charges == Charges::counted_with_tasks;
    std::string when = *turn.after <= Seconds{1}
                           ? "at the next priority cycle"
                           : (is_counted ? "in about " : "in ") + in_words(*turn.after);
    if (turn.resets) when += ", once usage has been reset";
    if (is_counted) {
        return fmt::format(
            "If they keep waiting, {} {}, counting what the running jobs{} are charged up to their "
            "time limits.",
            outcome, when,
            turn.charges == Charges::counted ? "" : " and the leading array's next tasks");
    }
    if (turn.charges == Charges::none)
        return fmt::format("If they keep waiting and nothing else changes, {} {}.", outcome, when);
    return fmt::format(
        "By waiting alone, {} {}; what running jobs are charged can change that, and cannot be "
        "followed here.",
        outcome, when);
}

}  // namespace fairway::why
