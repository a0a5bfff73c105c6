// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/algorithms/fair_tree.hpp"
#include "analysis/verify/figures.hpp"
#include "analysis/verify/ranks.hpp"
#include "core/algorithms/classic.hpp"
#include "core/standings.hpp"

namespace fairway::verify {
namespace {

class FairTreeComparison {
public:
    FairTreeComparison(const Evidence& evidence, std::vector<Difference>& differences)
        : evidence_(evidence),
          tree_(evidence.tree),
          differences_(differences),
          drift_(evidence),
          figures_{rank_fair_tree(tree_), std::vector<std::vector<Factor>>(tree_.size())},
          classic_(rate_classic(tree_, Algorithm::classic, 1)),
          then_(tree_.size(), NAN),
          ranges_(tree_.size()),
          is_current_(tree_.size()) {}

    Figures run() {
        for (Index at = 1; at < tree_.size(); ++at) {
            is_new(at) ? note_new(at) : compare_level_figures(at);
        }
        compare_ranks();
        return std::move(figures_);
    }

private:
    [[nodiscard]] const Standing& ours(Index at) const { return figures_.standings.rows[at]; }

    [[nodiscard]] Range shown(Index at, double Standing::*figure) const {
        return evidence_.range_of(evidence_.reported(at).*figure);
    }

    void differs(Index at, std::string_view name, double Standing::*figure,
                 std::optional<Cause> cause) {
        differences_.push_back({.association = at,
                                .figure = name,
                                .controller = evidence_.reported(at).*figure,
                                .fairway = ours(at).*figure,
                                .cause = cause});
    }

    [[nodiscard]] bool is_new(Index at) const {
        const Standing& row = evidence_.reported(at);
        if (row.level_fs > 0 || row.fair_share > 0) return false;
        return awaits_cycle(evidence_.snapshot, at) ||
               (tree_[at].is_user && row.level_fs == 0 && !(row.effective_usage > 0));
    }

    void note_new(Index at) {
        since_ = Cause::added_since_cycle;
        if (!tree_[at].is_user) differs(at, "LevelFS", &Standing::level_fs, since_);
    }

    /// The NormShares that the controller has.
    double compare_norm_shares(Index at) {
        const Range range = evidence_.norm_shares(at);
        if (range.holds(ours(at).norm_shares)) return ours(at).norm_shares;
        const double stale = classic_.rows[at].norm_shares;
        const bool is_stale = evidence_.may_be_stock && range.holds(stale);
        differs(at, "NormShares", &Standing::norm_shares,
                is_stale ? std::optional{Cause::stale_norm_shares} : std::nullopt);
        return is_stale ? stale : ours(at).norm_shares;
    }

    /// The part of its level's shares from which the controller's Level FS was made.
    [[nodiscard]] std::optional<Range> earlier_part(Index at) const {
        const Standing& row = evidence_.reported(at);
        if (tree_[at].uses_parent() || !std::isfinite(row.level_fs) || !(row.effective_usage > 0))
            return std::nullopt;
        const Range level = shown(at, &Standing::level_fs);
        const Range usage = shown(at, &Standing::effective_usage);
        return Range{level.low * usage.low, level.high * usage.high};
    }

    /// Whether whole numbers of shares, with another sum than today's, give the level's figures.
    [[nodiscard]] std::optional<Cause> find_edit(Index owner) const {
        const auto members = evidence_.levels.members(owner);
        const auto total = static_cast<double>(evidence_.levels.shares(owner));
        // `changed` members may have had other shares.
        const auto fits = [&](double sum, std::size_t changed) {
            std::size_t others = 0;
            for (const Index member : members) {
                const auto part = earlier_part(member);
                if (!part || part->holds(tree_[member].shares / sum)) continue;
                if (std::ceil(part->low * sum) > part->high * sum || part->low > 1) return false;
                ++others;
            }
            return sum > 0 && sum != total && others <= changed;
        };
        double without_new = total;
        for (const Index member : members) {
            if (is_new(member) && !tree_[member].uses_parent()) without_new -= tree_[member].shares;
        }
        if (fits(without_new, 0)) return Cause::added_since_cycle;
        constexpr int most_tries = 8;
        int tries = 0;
        for (const Index member : members) {
            const auto part = earlier_part(member);
            if (!part || ++tries > most_tries) continue;
            const double middle = (part->low + part->high) / 2;
            const double shares = tree_[member].shares;
            // Either its own shares stayed, or they alone changed.
            if (fits(std::round(fraction(shares, middle)), members.size() / 2) ||
                fits(std::round(fraction(total - shares, 1 - middle)), 1)) {
                return Cause::edited_since_cycle;
            }
        }
        return std::nullopt;
    }

    std::optional<Cause> edit_of_level(Index owner) {
        const auto [found, is_first] = edits_.try_emplace(owner);
        if (is_first) found->second = find_edit(owner);
        if (found->second && since_ == Cause::usage_since_cycle) since_ = *found->second;
        return found->second;
    }

    void compare_level_figures(Index at) {
        const Index owner = evidence_.levels.owner(at);
        const double shares = compare_norm_shares(at);
        const Range part_now = evidence_.part_of_usage(at, owner);
        const Range norm = shown(at, &Standing::norm_usage);
        const Range part = shown(at, &Standing::effective_usage);
        const Range owners = owner > 0 ? shown(owner, &Standing::norm_usage) : Range{1, 1};
        const auto charged = drift_.explains(at) && part.meets(norm / owners)
                                 ? std::optional{Cause::usage_since_cycle}
                                 : std::nullopt;
        const std::size_t before = differences_.size();
        if (!norm.meets(evidence_.part_of_usage(at, 0)))
            differs(at, "NormUsage", &Standing::norm_usage, charged);
        if (!part.meets(part_now)) differs(at, "EffectvUsage", &Standing::effective_usage, charged);
        figures_.has_drifted |= differences_.size() > before;

        const auto level_of = [&](double norm_shares, Range usage) {
            if (tree_[at].uses_parent()) return Range{HUGE_VAL, HUGE_VAL};
            return Range{level_fair_share(norm_shares, usage.high),
                         level_fair_share(norm_shares, usage.low)};
        };
        const bool is_no_level = !tree_[at].is_user && tree_[at].uses_parent();
        const Range level = is_no_level ? Range{} : shown(at, &Standing::level_fs);
        const Range from_figures = level_of(shares, part);
        const Range level_now = level_of(ours(at).norm_shares, part_now);
        ranges_[at] = level.within(from_figures);
        is_current_[at] = ranges_[at].meets(level_now);
        if (is_current_[at]) ranges_[at] = ranges_[at].within(level_now);
        then_[at] = std::clamp(ours(at).level_fs, ranges_[at].low, ranges_[at].high);
        if (level.meets(level_now)) return;
        differs(at, "LevelFS", &Standing::level_fs,
                !level.meets(from_figures)       ? edit_of_level(owner)
                : shares != ours(at).norm_shares ? Cause::stale_norm_shares
                                                 : charged);
    }

    /// Whether `ranks` are the controller's, once `deleted` users are put back among them.
    [[nodiscard]] bool fit_with_deleted(const Ranks& ranks, std::uint32_t users,
                                        std::uint32_t deleted) const {
        std::vector<std::pair<std::uint32_t, double>> gaps;
        for (Index at = 1; at < tree_.size(); ++at) {
            const double factor = evidence_.reported(at).fair_share;
            if (ranks[at] == 0 || !(factor > 0)) continue;
            gaps.emplace_back(ranks[at], std::round(factor * (users + deleted)) - ranks[at]);
        }
        std::ranges::sort(gaps);
        return deleted > 0 && gaps.front().second >= 0 && gaps.back().second <= deleted &&
               std::ranges::is_sorted(gaps, {}, &std::pair<std::uint32_t, double>::second);
    }

    /// Sets the users' FairShare in `figures_`. Level FS shows more digits of a small usage than
    /// RawUsage does, so it is used wherever the two agree.
    void rank_present(std::vector<double> level_fs) {
        for (Index at = 1; at < tree_.size(); ++at) {
            if (!is_current_[at]) level_fs[at] = ours(at).level_fs;
        }
        const Ranks ranks = fairways_ranks(evidence_, level_fs);
        for (Index at = 1; at < tree_.size(); ++at) {
            Standing& row = figures_.standings.rows[at];
            row.fair_share = row.job_factor = fraction(ranks[at], figures_.standings.users);
            figures_.factors[at] = {{{row.job_factor, row.job_factor}}};
        }
    }

    void compare_ranks() {
        const RankReader reader{evidence_};
        const auto is_certain = [&](Index at) { return ranges_[at].low == ranges_[at].high; };
        const auto by_fairway = reader.settle(then_, ranges_, [&](Index one, Index other) {
            return levels_tie(then_[one], then_[other]) &&
                   (!evidence_.is_rounded || (is_certain(one) && is_certain(other)));
        });
        // Stock sees a difference in the last of more digits than it shows.
        const auto by_stock = reader.settle(then_, ranges_, [&](Index one, Index other) {
            return (is_certain(one) && is_certain(other)) ||
                   (!evidence_.is_rounded && tree_[one].shares == tree_[other].shares &&
                    then_[one] == then_[other]);
        });
        rank_present(by_fairway);

        const Ranks right = fairways_ranks(evidence_, by_fairway);
        const auto users = static_cast<std::uint32_t>(
            std::ranges::count_if(right, [](std::uint32_t rank) { return rank > 0; }));
        const Ranks faulty = evidence_.may_be_stock ? reader.stocks_ranks(by_stock, users) : right;
        // Twice as many users would fit any ranks, an altered one included.
        const std::uint32_t fitting =
            users_that_fit_ranks(tree_, *evidence_.snapshot.reported, users);
        const bool lost_users = fitting > users && fitting < 2 * users &&
                                (fit_with_deleted(right, users, fitting - users) ||
                                 fit_with_deleted(faulty, users, fitting - users));
        for (Index at = 1; at < tree_.size(); ++at) {
            if (!tree_[at].is_user) continue;
            const Range range = shown(at, &Standing::fair_share);
            if (is_new(at)) {
                note_rank(at, 0, Cause::added_since_cycle);
            } else if (range.holds(ours(at).fair_share)) {
                if (!std::isnan(evidence_.reported(at).fair_share)) continue;
                // The source has no FairShare, but the jobs' terms come from one of these.
                figures_.factors[at].push_back(
                    {Range::around(fraction(right[at], users), 0), since_});
                figures_.factors[at].push_back(
                    {Range::around(fraction(faulty[at], users), 0), Cause::tied_accounts});
            } else if (lost_users) {
                const double rank = std::round(evidence_.reported(at).fair_share * fitting);
                note_rank(at, rank / fitting, Cause::edited_since_cycle);
            } else if (range.holds(fraction(right[at], users))) {
                note_rank(at, fraction(right[at], users), since_);
            } else if (range.holds(fraction(faulty[at], users))) {
                note_rank(at, fraction(faulty[at], users), Cause::tied_accounts);
            } else {
                differs(at, "FairShare", &Standing::fair_share, std::nullopt);
            }
        }
    }

    void note_rank(Index at, double factor, Cause cause) {
        differs(at, "FairShare", &Standing::fair_share, cause);
        differences_.back().controller = factor;
        figures_.factors[at].push_back({{factor, factor}, cause});
    }

    const Evidence& evidence_;
    const ShareTree& tree_;
    std::vector<Difference>& differences_;
    const UsageDrift drift_;
    Figures figures_;
    const Standings classic_;
    /// Level FS at the last cycle, NaN for those that were added since, and what else it may be.
    std::vector<double> then_;
    std::vector<Range> ranges_;
    /// Whether that is still the Level FS.
    std::vector<bool> is_current_;
    std::map<Index, std::optional<Cause>> edits_;
    /// What has moved the ranks since the last cycle.
    Cause since_ = Cause::usage_since_cycle;
};

}  // namespace

Figures compare_fair_tree(const Evidence& evidence, std::vector<Difference>& differences) {
    return FairTreeComparison{evidence, differences}.run();
}

}  // namespace fairway::verify
