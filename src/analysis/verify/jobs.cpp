// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/pool_factors.hpp"
#include "analysis/verify/sums.hpp"
#include "report/policy_run.hpp"
#include "report/private_data.hpp"

namespace fairway::verify {
namespace {

/// Moments, in seconds from when the snapshot was taken; none if `low` is above `high`.
using Moments = Range;
constexpr Moments no_moment{HUGE_VAL, -HUGE_VAL};

bool is_empty(Moments moments) {
    return moments.low > moments.high;
}

Moments both(Moments one, Moments other) {
    return {std::max(one.low, other.low), std::min(one.high, other.high)};
}

Moments either(Moments one, Moments other) {
    if (is_empty(one) || is_empty(other)) return is_empty(one) ? other : one;
    return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

/// Why no job at all can be compared; empty if they can.
std::string_view what_all_lack(const Evidence& evidence, const Traits& traits) {
    const Snapshot& snapshot = evidence.snapshot;
    const Cluster& cluster = evidence.cluster;
    const Weights& weights = cluster.settings.weights;
    const PrivateData hidden = private_data_of(snapshot);
    const bool weighs_tres = std::ranges::any_of(weights.tres, [](double one) { return one != 0; });
    const bool needs_accounts =
        traits.reads_queue ||
        (weights.association > 0 && cluster.settings.flags.normalise_association);
    if (!snapshot.has_tables && cluster.settings.parameters.policy != default_policy)
        return "the policy's fairway.conf cannot be read";
    if (traits.reads_queue && !cluster.pools.empty() && !shows_pools(snapshot))
        return "the shares or the usage of the pools cannot be seen";
    if (traits.reads_queue && !snapshot.whole_queue) return "the policy reads jobs that are hidden";
    if (!snapshot.has_accounting || (needs_accounts && !snapshot.whole_tree))
        return "priorities depend on associations that are hidden";
    if (weights.size > 0 && (cluster.capacity.nodes == 0 || (hidden.nodes && !snapshot.nodes)))
        return "the size of the cluster is hidden";
    if ((weights.partition > 0 || weighs_tres) && hidden.partitions &&
        std::ranges::all_of(cluster.partitions, [](const auto& one) { return one.tres.empty(); })) {
        return "the partitions are hidden";
    }
    return {};
}

/// Before 23.02, sprio does not mark a priority that was set by hand for a job in several
/// partitions. The next cycle clears its terms, but for those of the partition.
bool has_cleared_terms(const JobRecord& job, const Ranker& ranker, Time now) {
    const auto is_cleared = [](const Placement& placement) {
        const auto& terms = placement.terms;
        return terms &&
               terms->age + terms->association + terms->fair_share + terms->size + terms->qos ==
                   0 &&
               std::ranges::all_of(terms->tres, [](double term) { return term == 0; });
    };
    if (job.placements.size() < 2 || !std::ranges::all_of(job.placements, is_cleared)) return false;
    const Terms ours = ranker.score(job.view(), now).terms;
    return !ranker.traits().adds_factors ||
           ours.sum() - ours.partition - ours.site + ours.nice >= 1;
}

Difference priority_difference(const JobRecord& job, const Placement& placement,
                               std::uint32_t controller, std::uint32_t ours,
                               std::optional<Cause> cause) {
    return {job.job.association, &job, &placement, "PRIORITY", 1.0 * controller, 1.0 * ours, cause};
}

/// Jobs under Slurm's own formula. Each priority has to be a right sum and the age of some moment
/// since the last cycle, and those moments have to agree between the jobs.
class SumComparison {
public:
    SumComparison(const Evidence& evidence, const Figures& figures, PoolFactors& pools,
                  const Ranker& ranker, Result& result)
        : evidence_(evidence),
          figures_(figures),
          pools_(pools),
          ranker_(ranker),
          result_(result),
          finder_(evidence, figures, ranker),
          window_{-in_seconds(evidence.period + reading_time), in_seconds(reading_time)} {}

    void run(std::span<const JobRecord* const> jobs) {
        for (const JobRecord* job : jobs) {
            fits_.push_back(fit(*job));
            if (is_empty(fits_.back().whole) && pools_.widen(*job)) fits_.back() = fit(*job);
        }
        find_cycle();
        const bool is_torn = came_between_calls();
        for (const Fit& each : fits_) judge(each, is_torn);
    }

private:
    /// When a job can have had the figures that the controller gave.
    struct Fit {
        const JobRecord* job = nullptr;
        Moments priority = no_moment;
        Moments terms = no_moment;
        /// Both, from one sum.
        Moments whole = no_moment;
        /// The one whose priority the job has.
        const Placement* placement = nullptr;
        bool has_terms = false;
    };

    [[nodiscard]] std::vector<Factor> factors_of(const JobRecord& job,
                                                 const Placement& placement) const {
        const Index at = job.job.association;
        if (evidence_.settings.weights.fair_share == 0 || at == no_index) return {Factor{{0, 0}}};
        return pools_.pools().empty() ? figures_.factors[at] : pools_.of(at, placement.partition);
    }

    [[nodiscard]] double age_at(const JobRecord& job, double moment) const {
        const Time then = evidence_.snapshot.taken + Seconds{std::llround(moment)};
        return evidence_.settings.weights.age * age_factor(job.job, evidence_.settings, then);
    }

    [[nodiscard]] Range shown_age(const Placement& placement) const {
        return Range::around(placement.terms->age,
                             finder_.term_error(evidence_.settings.weights.age));
    }

    /// The whole seconds of the window at which the job's age term is in `points`.
    [[nodiscard]] Moments aged(const JobRecord& job, Range points) const {
        const auto first_where = [&](const auto& is_past) {
            double low = window_.low;
            for (double high = window_.high + 1; low < high;) {
                const double middle = std::floor((low + high) / 2);
                const bool past = is_past(age_at(job, middle));
                low = past ? low : middle + 1;
                high = past ? middle : high;
            }
            return low;
        };
        // Age is counted back to when a job became eligible, but only once a scheduler notices.
        const double since = in_seconds(job.job.accrue - evidence_.snapshot.taken);
        const bool was_unnoticed = points.holds(0) && since >= window_.low - 60;
        if (was_unnoticed) return window_;
        return {first_where([&](double age) { return age >= points.low; }),
                first_where([&](double age) { return age > points.high; }) - 1};
    }

    [[nodiscard]] Moments gives(const JobRecord& job, const Sum& sum, std::uint32_t priority,
                                double error = 0) const {
        const bool is_exact = sum.is_whole && error == 0;
        error += term_tolerance * 10;
        const double low = priority > lowest_priority + error ? priority - error : -HUGE_VAL;
        const double next =
            priority < highest_priority ? priority + 1.0 - sum.points.low : HUGE_VAL;
        return aged(job, {low - sum.points.high,
                          is_exact ? std::nextafter(next, -HUGE_VAL) : next + error});
    }

    [[nodiscard]] std::vector<Sum> sums(const JobRecord& job, const Placement& placement,
                                        std::span<const Factor> more = {}) const {
        std::vector<Factor> factors = factors_of(job, placement);
        factors.insert(factors.end(), more.begin(), more.end());
        return finder_.sums(job, placement, placement.terms ? &*placement.terms : nullptr, factors);
    }

    /// The controller names one priority a job. Those of its other placements come from sprio.
    [[nodiscard]] Moments fit_terms(const JobRecord& job, const Placement& placement,
                                    std::span<const Sum> all) const {
        if (!placement.terms) return placement.priority == job.priority ? window_ : no_moment;
        const bool is_own = job.placements.size() == 1 || evidence_.settings.flags.increase_only;
        if (job.placements.size() == 1 && placement.priority != job.priority) return no_moment;
        const double error = finder_.sum_error();
        Moments moments = no_moment;
        for (const Sum& sum : all) {
            if (!sum.is_shown) continue;
            // It is the job's own if sprio's terms are far from that, or come to it.
            const bool is_copy = is_own || placement.priority == job.priority;
            moments =
                either(moments, is_copy ? window_ : gives(job, sum, placement.priority, error));
        }
        return both(moments, aged(job, shown_age(placement)));
    }

    /// With the factors of `more` as well as its own.
    [[nodiscard]] Fit fit(const JobRecord& job, std::span<const Factor> more = {}) const {
        Fit result{.job = &job, .terms = window_, .placement = &job.placements[0]};
        std::vector<std::vector<Sum>> all;
        for (const Placement& placement : job.placements) {
            all.push_back(sums(job, placement, more));
            result.terms = both(result.terms, fit_terms(job, placement, all.back()));
            result.has_terms |= placement.terms.has_value();
        }
        // Where the controller's own clock dates the reply, no priority in it is from later.
        const Moments past{window_.low, evidence_.is_rounded ? window_.high : 1};
        for (std::size_t at = 0; at < all.size(); ++at) {
            for (const Sum& sum : all[at]) {
                const Moments moments = both(gives(job, sum, job.priority), past);
                result.priority = either(result.priority, moments);
                if (!sum.is_shown || is_empty(both(moments, result.terms))) continue;
                if (is_empty(result.whole)) result.placement = &job.placements[at];
                result.whole = either(result.whole, both(moments, result.terms));
            }
        }
        return result;
    }

    /// Whether its age tells when the last cycle was. A job that came since has none.
    [[nodiscard]] bool dates_cycle(const Fit& each) const {
        return age_at(*each.job, window_.low) < age_at(*each.job, window_.high) &&
               !is_empty(each.terms) && age_at(*each.job, each.terms.low) > 0;
    }

    /// A cycle rewrites all jobs, so one whose age is from before all others' is wrong.
    void find_cycle() {
        std::vector<Fit*> dated;
        for (Fit& each : fits_) {
            if (dates_cycle(each) && !is_empty(each.whole)) dated.push_back(&each);
        }
        std::ranges::sort(dated, {}, [](const Fit* each) { return each->whole.high; });
        Moments others = window_;
        for (std::size_t at = 1; at < dated.size(); ++at) others = both(others, dated[at]->whole);
        if (dated.size() > 2 && !is_empty(others) && dated[0]->whole.high < others.low) {
            dated[0]->whole = no_moment;
            dated.erase(dated.begin());
        }
        if (!dated.empty()) latest_cycle_ = dated[0]->whole.high;
    }

    [[nodiscard]] Fit fit_any_cycle(const JobRecord& job) {
        // Those of pools have been widened already.
        if (!pools_.pools().empty()) return fit(job);
        return fit(job, finder_.factors_of_other_cycle(job.job.association));
    }

    /// Whether a cycle can have come between the calls for the jobs, their terms and the shares.
    /// All priorities are then of one cycle, and all terms of that or of one next to it.
    [[nodiscard]] bool came_between_calls() {
        const auto odd =
            std::ranges::count_if(fits_, [](const Fit& each) { return is_empty(each.whole); });
        if (odd == 0) return false;
        // Outside Fair Tree, a cycle that changes one job's factor changes those of all.
        const bool may_shift = evidence_.settings.flags.algorithm == Algorithm::fair_tree ||
                               odd > 1 || fits_.size() == 1;
        Moments priorities = window_;
        Moments terms = window_;
        for (Fit& each : fits_) {
            const Fit wide = is_empty(each.whole) && may_shift ? fit_any_cycle(*each.job) : each;
            if (is_empty(wide.terms) || is_empty(wide.priority)) continue;
            if (is_empty(each.whole)) torn_.push_back(each.job);
            if (!dates_cycle(wide)) continue;
            priorities = both(priorities, wide.priority);
            terms = both(terms, wide.terms);
        }
        if (is_empty(priorities) || is_empty(terms)) return false;
        if (evidence_.settings.period() <= reading_time) return true;
        const double period = in_seconds(evidence_.period);
        const double slack = in_seconds(reading_time);
        const bool is_dated = terms.high - terms.low < period;
        if (!is_dated) return odd > 1 && figures_.has_drifted;
        const bool was_due = std::min(priorities.low, terms.low) <= slack - period;
        const bool has_come = std::max(priorities.high, terms.high) >= -slack;
        return terms.meets(priorities) ? was_due || has_come : was_due && has_come;
    }

    /// Why a priority that fits nothing cannot be held against the controller; empty if it can.
    [[nodiscard]] std::string_view excuse(const Fit& each, std::uint32_t ours) const {
        const JobRecord& job = *each.job;
        const Snapshot& snapshot = evidence_.snapshot;
        const Settings& settings = evidence_.settings;
        if (job.restarts > 0 && job.job.submit >= snapshot.taken - evidence_.period - reading_time)
            return "requeued since the last cycle";
        if (const std::string_view reason = pools_.excuse(job); !reason.empty()) return reason;
        const Weights& weights = settings.weights;
        const double ever = 1.0 * ours + weights.age + weights.fair_share + weights.size;
        if (settings.flags.increase_only && !is_empty(each.terms) && job.priority <= ever &&
            job.priority >= ours) {
            return "kept at an earlier priority by INCR_ONLY";
        }
        if (each.has_terms || sprio_lists(job)) return {};
        if (evidence_.is_rounded && !snapshot.shows_fairway.has_value())
            return "not listed by sprio, the only command that shows a site factor";
        // sprio alone tells which priorities an administrator has set.
        constexpr double far = 0.05;
        if (std::abs(1.0 * job.priority - ours) > far * ours)
            return "not listed by sprio, and with a priority that seems set by hand";
        return {};
    }

    [[nodiscard]] bool sprio_lists(const JobRecord& job) const {
        return evidence_.settings.flags.accrue_always ||
               (job.job.eligible != no_time && job.job.eligible <= evidence_.snapshot.taken);
    }

    [[nodiscard]] std::uint32_t ours(const JobRecord& job, const Placement& placement) const {
        return ranker_.score(job.view(placement), evidence_.snapshot.taken).priority;
    }

    void judge(const Fit& each, bool is_torn) {
        const JobRecord& job = *each.job;
        // A job that was changed since the cycle has a later age, which its terms bear out.
        const bool is_late = !each.has_terms && sprio_lists(job) && dates_cycle(each) &&
                             each.whole.low > latest_cycle_;
        if (!is_empty(each.whole) && !is_late) {
            for (const Placement& placement : job.placements) explain(each, placement);
        } else if (is_torn && std::ranges::binary_search(torn_, &job)) {
            result_.differences.push_back(priority_difference(job, *each.placement, job.priority,
                                                              ours(job, *each.placement),
                                                              Cause::cycle_while_reading));
        } else if (const auto reason = excuse(each, ours(job, *each.placement)); !reason.empty()) {
            ++result_.jobs.left_out[std::string{reason}];
            return;
        } else {
            result_.differences.push_back(unexplained(each));
        }
        ++result_.jobs.compared;
    }

    void explain(const Fit& each, const Placement& placement) {
        const JobRecord& job = *each.job;
        const bool is_own = &placement == each.placement;
        const std::uint32_t priority = is_own ? job.priority : placement.priority;
        if ((!is_own && priority == job.priority) || priority == ours(job, placement)) return;
        const double error = is_own ? 0 : finder_.sum_error();
        std::optional<Cause> cause;
        for (const Sum& sum : sums(job, placement)) {
            const Moments moments = gives(job, sum, priority, error);
            if (!sum.is_shown || is_empty(both(moments, each.whole))) continue;
            // The snapshot is too coarse to tell it from Fairway's.
            if (!sum.cause && moments.holds(0)) return;
            if (!cause) cause = sum.cause.value_or(Cause::age_since_cycle);
        }
        if (cause) {
            result_.differences.push_back(
                priority_difference(job, placement, priority, ours(job, placement), cause));
        }
    }

    [[nodiscard]] Difference unexplained(const Fit& each) const {
        const JobRecord& job = *each.job;
        for (const Placement& placement : job.placements) {
            const auto all = sums(job, placement);
            if (!is_empty(fit_terms(job, placement, all))) continue;
            Difference odd = priority_difference(job, placement, placement.priority,
                                                 ours(job, placement), std::nullopt);
            if (!placement.terms) return odd;

            auto term = finder_.odd_term(job, placement, factors_of(job, placement));
            if (!term && is_empty(aged(job, shown_age(placement)))) {
                term = {
                    .figure = "AGE", .controller = placement.terms->age, .fairway = age_at(job, 0)};
            }
            if (!term) return odd;
            return {odd.association,  &job,         &placement, term->figure,
                    term->controller, term->fairway};
        }
        const auto gap = [&](const Placement& one) {
            return std::abs(1.0 * ours(job, one) - job.priority);
        };
        const Placement& nearest = *std::ranges::min_element(job.placements, {}, gap);
        return priority_difference(job, nearest, job.priority, ours(job, nearest), std::nullopt);
    }

    const Evidence& evidence_;
    const Figures& figures_;
    PoolFactors& pools_;
    const Ranker& ranker_;
    Result& result_;
    SumFinder finder_;
    const Moments window_;
    std::vector<Fit> fits_;
    /// The jobs that a cycle between the calls would explain, in the snapshot's order.
    std::vector<const JobRecord*> torn_;
    double latest_cycle_ = HUGE_VAL;
};

/// Where a job differs from a ranking made at `then`. Jobs that came later have their own moment.
std::optional<Difference> differs_from(const Ranker& ranker, const JobRecord& job, Time then,
                                       Time now) {
    const auto fits = [&](const Placement& placement, std::uint32_t priority) {
        const Job view = job.view(placement);
        const auto [low, high] =
            std::minmax({ranker.score(view, then).priority,
                         ranker.score(view, job.job.submit > then ? now : then).priority});
        return low <= priority && priority <= high;
    };
    const auto gives_own = [&](const Placement& one) { return fits(one, job.priority); };
    const bool has_own = std::ranges::any_of(job.placements, gives_own);
    for (const Placement& placement : job.placements) {
        if (has_own && (placement.priority == job.priority || fits(placement, placement.priority)))
            continue;
        return priority_difference(job, placement, has_own ? placement.priority : job.priority,
                                   ranker.score(job.view(placement), now).priority, std::nullopt);
    }
    return std::nullopt;
}

/// Why a policy that reads the queue may have had other inputs at its last cycle.
std::string_view what_was_ranked_lacks(const Evidence& evidence, const Figures& figures,
                                       const Traits& traits, std::span<const Difference> misfits) {
    const Snapshot& snapshot = evidence.snapshot;
    if (traits.keeps_usage && snapshot.policy_state.empty())
        return "the policy's own usage is on the controller alone";
    if (evidence.settings.flags.increase_only) return "kept at an earlier priority by INCR_ONLY";
    const bool has_coarse_pools =
        !evidence.cluster.pools.empty() && evidence.cluster.pool_usage.resolution > 0;
    if (has_coarse_pools ||
        (evidence.is_rounded && traits.adds_factors && evidence.being_charged[0] > 0))
        return "ranked by finer usage than the source shows";
    // No reply tells of a job that has ended or become eligible, but it shifts all behind it.
    const auto is_lively = [&](const JobRecord& job) {
        return !job.pending() || job.job.submit + evidence.period + reading_time >= snapshot.taken;
    };
    const auto is_unranked = [&](const Difference& each) {
        return each.job->job.submit + Seconds{2} >= snapshot.taken;
    };
    const bool has_changed =
        (misfits.size() > 2 && std::ranges::any_of(snapshot.jobs, is_lively)) ||
        std::ranges::all_of(misfits, is_unranked) || figures.has_drifted;
    return has_changed ? "ranked among jobs or by usage that may have changed since" : "";
}

/// Jobs under a policy that reads the queue. One ranking, of some moment since the last cycle, has
/// to give them all.
void compare_ranked(const Evidence& evidence, const Figures& figures,
                    std::span<const RatedPool> pools, Ranker& ranker,
                    std::span<const JobRecord* const> jobs, Result& result) {
    const Time now = evidence.snapshot.taken;
    const std::vector<Job> queue = jobs_to_rank(evidence.snapshot);
    const auto misfits_at = [&](Time then) {
        std::vector<Difference> misfits;
        for (const JobRecord* job : jobs) {
            if (auto odd = differs_from(ranker, *job, then, now)) misfits.push_back(*odd);
        }
        return misfits;
    };
    const std::vector<Difference> at_present = misfits_at(now);
    std::vector<Difference> fewest = at_present;
    // Every second of the window, unless the queue is so long that this would take minutes.
    constexpr std::size_t most_jobs_ranked = 2'000'000;
    const Seconds window = evidence.period + reading_time;
    const auto rankings = static_cast<Seconds::rep>(most_jobs_ranked / (queue.size() + 500) + 1);
    const Seconds step = window / rankings + Seconds{1};
    for (Time then = now - step; then >= now - window && !fewest.empty(); then -= step) {
        ranker.rank({evidence.cluster, figures.standings, queue, then, pools});
        if (auto misfits = misfits_at(then); misfits.size() < fewest.size())
            fewest = std::move(misfits);
    }

    const std::string_view lack = what_was_ranked_lacks(evidence, figures, ranker.traits(), fewest);
    result.jobs.compared = jobs.size() - (lack.empty() ? 0 : fewest.size());
    if (lack.empty())
        result.differences.insert(result.differences.end(), fewest.begin(), fewest.end());
    if (!lack.empty() && !fewest.empty()) result.jobs.left_out[std::string{lack}] += fewest.size();
    for (Difference passing : at_present) {
        if (std::ranges::binary_search(fewest, passing.job, {}, &Difference::job)) continue;
        passing.cause = Cause::age_since_cycle;
        result.differences.push_back(passing);
    }
}

}  // namespace

void compare_jobs(const Evidence& evidence, const Figures& figures, Result& result) {
    const Snapshot& snapshot = evidence.snapshot;
    Ranker ranker{evidence.cluster};
    PoolFactors pools{evidence, figures, result};
    const auto lacks_factor = [&](const JobRecord& job) {
        const Index at = job.job.association;
        if (at == no_index) return !snapshot.whole_tree;
        if (pools.pools().empty()) return figures.factors[at].empty();
        return std::ranges::any_of(job.placements, [&](const Placement& placement) {
            return pools.of(at, placement.partition).empty();
        });
    };
    const std::string_view lack = what_all_lack(evidence, ranker.traits());
    if (lack.empty()) {
        ranker.restore(snapshot.policy_state);
        const auto queue =
            ranker.traits().reads_queue ? jobs_to_rank(snapshot) : std::vector<Job>{};
        ranker.rank({evidence.cluster, figures.standings, queue, snapshot.taken, pools.pools()});
    }
    const auto reason_to_leave = [&](const JobRecord& job) -> std::string_view {
        const Index at = job.job.association;
        if (job.hold != Hold::none || job.priority == 0) return "held";
        if (job.fixed_priority) return "with a priority set by an administrator";
        if (!lack.empty()) return lack;
        if (evidence.settings.weights.fair_share > 0 && lacks_factor(job)) {
            return "with a FairShare that cannot be seen";
        }
        if (at == no_index && !evidence.tree.empty() &&
            job.job.submit + reading_time > snapshot.taken)
            return "of an association that was added while the cluster was read";
        if (has_cleared_terms(job, ranker, snapshot.taken)) {
            return "with a priority set by an administrator";
        }
        return {};
    };
    std::vector<const JobRecord*> jobs;
    for (const JobRecord& job : snapshot.jobs) {
        if (!job.pending() || job.placements.empty()) continue;
        if (const std::string_view reason = reason_to_leave(job); !reason.empty()) {
            ++result.jobs.left_out[std::string{reason}];
        } else {
            jobs.push_back(&job);
        }
    }
    if (jobs.empty()) return;
    if (ranker.traits().reads_queue || !ranker.traits().adds_factors) {
        compare_ranked(evidence, figures, pools.pools(), ranker, jobs, result);
    } else {
        SumComparison{evidence, figures, pools, ranker, result}.run(jobs);
    }
}

}  // namespace fairway::verify
