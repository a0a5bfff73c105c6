// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/why/difference.hpp"
#include "analysis/why/user/standing_words.hpp"
#include "analysis/why/user/user.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "core/algorithms/fair_tree.hpp"
#include "core/standings.hpp"

namespace fairway::why {
namespace {

class StandingComparison {
public:
    StandingComparison(const Inquiry& inquiry, VersusAnswer& answer)
        : inquiry_(inquiry),
          cluster_(inquiry.cluster),
          answer_(answer),
          first_(answer.first.association),
          second_(answer.second.association),
          gap_(row(first_).job_factor - row(second_).job_factor) {}

    void by_fair_share() {
        if (awaits_cycle(inquiry_.snapshot, first_) || awaits_cycle(inquiry_.snapshot, second_)) {
            answer_.verdict = answer_.first.verdict + " " + answer_.second.verdict;
            return;
        }
        const auto [own, other] = parting();
        for (PathStep& step : answer_.first.path) step.decides = step.association == own;
        for (PathStep& step : answer_.second.path) step.decides = step.association == other;
        if (std::isnan(gap_)) {
            answer_.verdict = fmt::format("{}, and {}.", standing_clause(inquiry_, first_),
                                          standing_clause(inquiry_, second_));
            return;
        }
        answer_.verdict = opening(gap_) + (gap_ != 0 ? ground(own, other) : "") + ".";
        if (gap_ == 0) return;
        if (inquiry_.uses_fair_tree()) {
            own_usage_is_no_factor(own, other);
        } else {
            answer_.add(formula_sentence(inquiry_, first_));
            answer_.add(formula_sentence(inquiry_, second_));
        }
        const Index behind = gap_ < 0 ? own : other;
        if (!cluster_.tree[behind].is_user) {
            answer_.add(usage_sentence(inquiry_, behind, heaviest_users(inquiry_, behind)));
        } else {
            answer_.add(level_sentence(inquiry_, own));
            answer_.add(level_sentence(inquiry_, other));
        }
        worth();
    }

    void by_new_jobs(const Explanation& own, const Explanation& other) {
        const double lead = static_cast<double>(own.priority) - other.priority;
        answer_.points = std::abs(lead);
        answer_.verdict = fmt::format("{} under policy={}.", opening(lead), inquiry_.policy_name());
        if (own.terms.empty()) return;
        const bool first_leads = lead >= 0;
        answer_.add(lead_sentence(short_name(cluster_, first_leads ? first_ : second_),
                                  std::abs(lead),
                                  first_leads ? term_differences(own.terms, other.terms)
                                              : term_differences(other.terms, own.terms)));
    }

private:
    [[nodiscard]] const Standing& row(Index at) const { return inquiry_.standings.rows[at]; }

    [[nodiscard]] std::string opening(double lead) const {
        return fmt::format("{} ranks {} {}{}", association_label(cluster_, first_),
                           lead > 0   ? "above"
                           : lead < 0 ? "below"
                                      : "level with",
                           association_label(cluster_, second_), in_viewed_pool(inquiry_.snapshot));
    }

    /// Where the two paths part. Fair Tree merges accounts that tie, and so looks further down.
    [[nodiscard]] std::pair<Index, Index> parting() const {
        const Path& own = answer_.first.path;
        const Path& other = answer_.second.path;
        std::size_t depth = 0;
        while (depth + 1 < std::min(own.size(), other.size())) {
            const Index a = own[depth].association;
            const Index b = other[depth].association;
            if (a != b &&
                !(inquiry_.uses_fair_tree() && levels_tie(row(a).level_fs, row(b).level_fs)))
                break;
            ++depth;
        }
        return {own[depth].association, other[depth].association};
    }

    /// Enough decimals to tell the two apart.
    [[nodiscard]] static int decimals_for(double left, double right) {
        int decimals = 2;
        while (decimals < 8 && grouped(left, decimals) == grouped(right, decimals)) ++decimals;
        return decimals;
    }

    /// Whether the Level FS of the two, as far as they can be seen, account for the gap.
    [[nodiscard]] bool levels_explain(Index own, Index other) const {
        return (row(own).level_fs - row(other).level_fs) * gap_ > 0;
    }

    [[nodiscard]] std::string ground(Index own, Index other) const {
        if (!inquiry_.uses_fair_tree() || !levels_explain(own, other)) {
            return fmt::format(": FairShare {:.6f} against {:.6f}", row(first_).job_factor,
                               row(second_).job_factor);
        }
        const int decimals = decimals_for(row(own).level_fs, row(other).level_fs);
        const int users = (own == first_ ? 1 : 0) + (other == second_ ? 1 : 0);
        return fmt::format(". {}: {}'s Level FS is {}, {}'s {}",
                           users == 0   ? "The accounts decide"
                           : users == 2 ? "Their own shares and usage decide"
                                        : "A user meets an account",
                           short_name(cluster_, own), small_figure(row(own).level_fs, decimals),
                           short_name(cluster_, other),
                           small_figure(row(other).level_fs, decimals));
    }

    void own_usage_is_no_factor(Index own, Index other) {
        if (own == first_ || other == second_ || !levels_explain(own, other)) return;
        std::string sentence =
            fmt::format("Everyone in {} ranks above everyone in {}, whatever their own usage",
                        short_name(cluster_, gap_ > 0 ? own : other),
                        short_name(cluster_, gap_ > 0 ? other : own));
        if (inquiry_.snapshot.has_usage) {
            sentence += fmt::format(" ({}'s is {}, {}'s {})", short_name(cluster_, first_),
                                    grouped(std::floor(cluster_.tree[first_].usage)),
                                    short_name(cluster_, second_),
                                    grouped(std::floor(cluster_.tree[second_].usage)));
        }
        answer_.add(sentence + ".");
    }

    void worth() {
        const auto own = rank_from_bottom(inquiry_, first_);
        const auto other = rank_from_bottom(inquiry_, second_);
        if (own && other) answer_.ranks_apart = std::max(*own, *other) - std::min(*own, *other);
        const std::string apart =
            fmt::format("They are {}{} apart",
                        answer_.ranks_apart && !inquiry_.snapshot.whole_tree ? "at least " : "",
                        answer_.ranks_apart ? counted(*answer_.ranks_apart, "rank")
                                            : fmt::format("{:.6f}", std::abs(gap_)));
        const Settings& settings = inquiry_.settings;
        if (!inquiry_.snapshot.knows("PriorityWeightFairshare")) {
            return answer_.add(apart + "; give --config slurm.conf to see what that is worth.");
        }
        if (settings.parameters.interleave) {
            return answer_.add(apart +
                               "; with interleave, what that is worth depends on the queue.");
        }
        const double points = std::abs(gap_) * settings.weights.fair_share;
        answer_.points = points;
        answer_.add(fmt::format("{}, which at weight {} is {}.", apart,
                                grouped(settings.weights.fair_share), counted(points, "point")));
        if (points > 0 && inquiry_.snapshot.knows("PriorityWeightAge")) add_equal_wait(points);
    }

    void add_equal_wait(double points) {
        const Settings& settings = inquiry_.settings;
        if (points >= settings.weights.age) {
            answer_.add(fmt::format("No wait outweighs that: age gives {} at most.",
                                    counted(settings.weights.age, "point")));
            return;
        }
        const double seconds = points / settings.weights.age * in_seconds(settings.max_age);
        const Seconds wait{std::llround(std::ceil(seconds))};
        answer_.equal_wait = wait;
        answer_.add(fmt::format("Waiting {} longer{} outweighs that.",
                                counted(std::ceil(seconds / 60), "minute"),
                                wait > std::chrono::hours{3} ? " (" + in_words(wait) + ")" : ""));
        if (inquiry_.snapshot.knows("PriorityMaxAge")) return;
        answer_.add(fmt::format("That assumes Slurm's default PriorityMaxAge of {}.",
                                in_words(settings.max_age)));
    }

    const Inquiry& inquiry_;
    const Cluster& cluster_;
    VersusAnswer& answer_;
    Index first_;
    Index second_;
    /// In the fair-share factor, in favour of the first.
    double gap_;
};

}  // namespace

VersusAnswer compare_standings(const Inquiry& inquiry, StandingAnswer first,
                               StandingAnswer second) {
    VersusAnswer answer;
    answer.first = std::move(first);
    answer.second = std::move(second);
    StandingComparison comparison{inquiry, answer};
    if (answer.first.new_job && answer.second.new_job) {
        comparison.by_new_jobs(*answer.first.new_job, *answer.second.new_job);
    } else {
        comparison.by_fair_share();
    }
    return answer;
}

VersusAnswer compare_people(const Inquiry& inquiry, const UserAnswer& first,
                            const UserAnswer& second) {
    VersusAnswer answer =
        compare_standings(inquiry, first.standings.front(), second.standings.front());
    if (first.standings.size() > 1 || second.standings.size() > 1) {
        answer.add("Each is taken in their best account; --account chooses others.");
    }
    if (!inquiry.traits().adds_factors) {
        answer.details.insert(answer.details.end(), first.details.begin(), first.details.end());
    }
    return answer;
}

}  // namespace fairway::why
