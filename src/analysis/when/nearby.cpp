// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/nearby.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "analysis/when/variants.hpp"
#include "analysis/why/suggestions/moves.hpp"
#include "base/text.hpp"

namespace fairway::when {
namespace {

/// A smaller gain is not worth another request.
constexpr Seconds least_gain = std::chrono::minutes{10};

class Search {
public:
    Search(Estimator& estimator, Submitter& submitter, const NewJob& job, const Start& start)
        : estimator_(estimator),
          snapshot_(estimator.inquiry().snapshot),
          submitter_(submitter),
          job_(job),
          planned_(start.planned != no_time ? start.planned : start.not_before),
          likely_(start.is_known() ? start.likely : start.not_before),
          last_step_(estimator.steps() + 2 * simulator::PlanRequest{}.budget) {}

    /// False if it starts so soon that nothing could be much sooner.
    [[nodiscard]] bool can_gain() const {
        return likely_ == no_time || likely_ - snapshot_.taken >= least_gain;
    }

    Nearby run(const std::vector<Ladder>& ladders) && {
        // The greatest change of each first: where that does not help, a lesser one will not.
        std::vector<std::optional<Sooner>> found;
        found.reserve(ladders.size());
        for (const Ladder& ladder : ladders) found.push_back(attempt(ladder.back()));
        for (std::size_t at = 0; at < ladders.size(); ++at) {
            if (found[at]) result_.sooner.push_back(least_of(ladders[at], std::move(*found[at])));
        }
        std::ranges::stable_sort(result_.sooner, {},
                                 [](const Sooner& each) { return each.start.likely; });
        return std::move(result_);
    }

private:
    Sooner least_of(const Ladder& ladder, Sooner best) {
        for (std::size_t first = 0, helps = ladder.size() - 1; first < helps;) {
            const std::size_t middle = first + (helps - first) / 2;
            if (std::optional<Sooner> lesser = attempt(ladder[middle])) {
                best = std::move(*lesser);
                helps = middle;
            } else {
                first = middle + 1;
            }
        }
        return best;
    }

    [[nodiscard]] bool is_much_sooner(const Start& start) const {
        if (start.planned == no_time) return false;
        if (likely_ == no_time) return true;
        const Seconds gain = likely_ - start.likely;
        return start.planned < planned_ && gain >= least_gain &&
               gain >= start.likely - snapshot_.taken;
    }

    std::optional<Sooner> attempt(const Variant& variant) {
        const std::uint64_t spent = estimator_.steps();
        if (spent >= last_step_) {
            result_.is_cut_short = true;
            return std::nullopt;
        }
        NewJob other;
        try {
            other = submitter_.job_of(variant.submission);
        } catch (const std::runtime_error&) {
            // sbatch would refuse these options together, or the person has no account there.
            return std::nullopt;
        }
        if (!other.refusals.empty()) return std::nullopt;
        simulator::PlanRequest request{.most_tasks = 1};
        request.budget = std::min(request.budget, last_step_ - spent);
        if (planned_ != no_time) request.horizon = planned_ - snapshot_.taken;
        ++result_.tried;
        Start start = estimator_.submitted(other.record, request).start.first;
        if (!is_much_sooner(start)) return std::nullopt;
        // The record is gone after this.
        start.cause = {};
        const std::string drawbacks =
            why::drawbacks_of(snapshot_, job_.record, job_.record.placements.front(),
                              other.record.placements.front());
        return Sooner{variant.options, std::move(start), std::string{trimmed(drawbacks)}};
    }

    Estimator& estimator_;
    const Snapshot& snapshot_;
    Submitter& submitter_;
    const NewJob& job_;
    /// What a variant has to beat; `no_time` if any start will do.
    Time planned_;
    Time likely_;
    /// All variants together may cost as much as two plans.
    std::uint64_t last_step_;
    Nearby result_;
};

}  // namespace

Nearby find_nearby(Estimator& estimator, Submitter& submitter, const Submission& submission,
                   const NewJob& job, const Start& start) {
    Search search{estimator, submitter, job, start};
    if (submission.held || !estimator.inquiry().snapshot.nodes || !search.can_gain()) return {};
    return std::move(search).run(variants_of(estimator.inquiry(), submission, job.record));
}

}  // namespace fairway::when
