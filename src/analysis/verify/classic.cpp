// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/algorithms/classic.hpp"

#include <numeric>

#include "analysis/verify/figures.hpp"
#include "core/algorithms/fair_tree.hpp"
#include "core/fair_share.hpp"

namespace fairway::verify {
namespace {

/// The shares from which the controller may have worked out its figures.
struct ShareVersion {
    std::vector<double> norm_shares;
    /// As in `PlaceInLevel`.
    std::vector<double> share_of_level;
    /// Empty for the present ones.
    std::optional<Cause> cause;
};

ShareVersion version_of(const ShareTree& tree, const Standings& standings,
                        std::optional<Cause> cause) {
    const Levels levels{tree};
    ShareVersion version{{standings.rows[0].norm_shares}, {1}, cause};
    for (Index at = 1; at < tree.size(); ++at) {
        const auto total = static_cast<double>(levels.shares(levels.owner(at)));
        version.norm_shares.push_back(standings.rows[at].norm_shares);
        version.share_of_level.push_back(total > 0 ? tree[at].shares / total : 1);
    }
    return version;
}

/// Nothing marks an association that no cycle has seen, but it is among the newest, and idle.
void add_earlier_versions(const Evidence& evidence, std::vector<ShareVersion>& versions) {
    constexpr std::size_t most_added = 8;
    const auto& names = evidence.cluster.names;
    std::vector<Index> newest(names.size() - 1);
    std::iota(newest.begin(), newest.end(), 1);
    std::ranges::sort(newest, [&](Index a, Index b) { return names[a].id > names[b].id; });
    ShareTree tree = evidence.tree;
    for (const Index at : std::span{newest}.first(std::min(most_added, newest.size()))) {
        if (names[at].id == 0 || tree[at].usage > 0) break;
        if (!tree[at].uses_parent()) tree[at].shares = 0;
        versions.push_back(
            version_of(tree, fair_share(tree, evidence.settings), Cause::added_since_cycle));
    }
}

class ClassicComparison {
public:
    /// `has_run` says that jobs have run since stock last needed some of its figures.
    ClassicComparison(const Evidence& evidence, std::vector<Difference>& differences, bool has_run)
        : has_run_(has_run),
          evidence_(evidence),
          tree_(evidence.tree),
          differences_(differences),
          drift_(evidence),
          figures_{fair_share(tree_, evidence.settings),
                   std::vector<std::vector<Factor>>(tree_.size())},
          versions_{version_of(tree_, figures_.standings, std::nullopt)},
          rows_(tree_.size()) {
        const ShareVersion stale =
            version_of(tree_, rank_fair_tree(tree_), Cause::stale_norm_shares);
        is_stale_ = evidence.may_be_stock && !has_shares_of(versions_[0]) && has_shares_of(stale);
        if (is_stale_) versions_.push_back(stale);
        add_earlier_versions(evidence, versions_);
    }

    Figures run() {
        rows_[0].effective = {1, 1};
        const bool has_moved = usage_has_moved();
        for (Index at = 1; at < tree_.size(); ++at) compare_usage(at, has_moved);
        for (Index at = 1; at < tree_.size(); ++at) compare_effective_usage(at);
        for (Index at = 1; at < tree_.size(); ++at) compare_factor(at);
        return std::move(figures_);
    }

    /// How many EffectvUsage are unexplained, apart from those below such a one.
    [[nodiscard]] std::size_t misfits() const { return misfits_; }

private:
    /// The controller's figures, as closely as they can be told.
    struct Row {
        Range usage;
        Range effective;
        /// The NormUsage of the members of its level together.
        Range members{0, 0};
        /// Why these differ from Fairway's.
        std::optional<Cause> cause;
        bool members_moved = false;
        /// False at and below an EffectvUsage that is unexplained.
        bool is_sound = true;
    };

    [[nodiscard]] const Standing& ours(Index at) const { return figures_.standings.rows[at]; }

    [[nodiscard]] Range shown(Index at, double Standing::*figure) const {
        return evidence_.range_of(evidence_.reported(at).*figure);
    }

    [[nodiscard]] bool is_oblivious() const {
        return evidence_.settings.flags.algorithm == Algorithm::depth_oblivious;
    }

    void differs(Index at, std::string_view name, double Standing::*figure,
                 std::optional<Cause> cause) {
        differences_.push_back({.association = at,
                                .figure = name,
                                .controller = evidence_.reported(at).*figure,
                                .fairway = ours(at).*figure,
                                .cause = cause});
    }

    [[nodiscard]] bool has_shares_of(const ShareVersion& version) const {
        for (Index at = 1; at < tree_.size(); ++at) {
            if (!evidence_.norm_shares(at).holds(version.norm_shares[at])) return false;
        }
        return true;
    }

    /// Stock works out all accounts before it charges, so any charge shows in those that have a
    /// part of the usage.
    [[nodiscard]] bool usage_has_moved() const {
        bool has_witness = false;
        for (Index at = 1; at < tree_.size(); ++at) {
            if (tree_[at].is_user) continue;
            const Range part = evidence_.part_of_usage(at, 0);
            if (!shown(at, &Standing::norm_usage).meets(part)) return true;
            has_witness |= part.low > 0 && part.high < 1;
        }
        return !has_witness || evidence_.being_charged[0] > 0 || evidence_.is_rounded;
    }

    void compare_usage(Index at, bool has_moved) {
        if (!evidence_.norm_shares(at).holds(ours(at).norm_shares)) {
            differs(at, "NormShares", &Standing::norm_shares,
                    is_stale_ ? std::optional{Cause::stale_norm_shares} : std::nullopt);
        }
        Row& row = rows_[at];
        const Range now = evidence_.part_of_usage(at, 0);
        const double reported = evidence_.reported(at).norm_usage;
        row.usage = std::isnan(reported) ? now : evidence_.range_of(reported);
        Row& owner = rows_[evidence_.levels.owner(at)];
        if (!row.usage.meets(now)) {
            if (evidence_.may_be_stock ? has_moved && drift_.explains_alone(at)
                                       : drift_.explains(at)) {
                row.cause = Cause::usage_since_cycle;
                figures_.has_drifted = owner.members_moved = true;
            }
            differs(at, "NormUsage", &Standing::norm_usage, row.cause);
        }
        if (tree_[at].uses_parent()) return;
        owner.members = {owner.members.low + row.usage.low, owner.members.high + row.usage.high};
    }

    /// What the formula makes of the controller's other figures.
    [[nodiscard]] Range formula(Index at, const ShareVersion& shares, Range level) const {
        const Index owner = evidence_.levels.owner(at);
        PlaceInLevel place{.top_level = owner == 0,
                           .uses_parent = tree_[at].uses_parent(),
                           .share_of_level = shares.share_of_level[at],
                           .norm_shares = shares.norm_shares[at],
                           .owner_norm_shares = shares.norm_shares[owner]};
        Range result{HUGE_VAL, 0};
        for (unsigned corner = 0; corner < 8; ++corner) {
            const auto end = [&](Range range, unsigned bit) {
                return (corner & bit) != 0 ? range.high : range.low;
            };
            place.norm_usage = end(rows_[at].usage, 1);
            place.owner_effective_usage = end(rows_[owner].effective, 2);
            place.level_norm_usage = std::max(end(level, 4), place.norm_usage);
            const double value = effective_usage(place, evidence_.settings.flags.algorithm);
            result = {std::min(result.low, value), std::max(result.high, value)};
        }
        // The depth-oblivious formula jumps where the owner has no usage.
        const bool may_jump = is_oblivious() && rows_[owner].effective.low == 0 && owner != 0;
        return {may_jump ? 0 : result.low, result.high};
    }

    /// Stock adds up the siblings' NormUsage as each was when it was last needed, and its mark for
    /// "not set" for each that has not been needed since the start.
    [[nodiscard]] bool fits_late_siblings(Index at, const ShareVersion& shares) const {
        if (!evidence_.may_be_stock || !is_oblivious()) return false;
        const auto fits = [&](double unset) {
            const Range sum{unset + rows_[at].usage.low, unset + rows_[at].usage.high + 1};
            return shown(at, &Standing::effective_usage).meets(formula(at, shares, sum));
        };
        if ((has_run_ || figures_.has_drifted || evidence_.being_charged[0] > 0) && fits(0))
            return true;
        const std::size_t members = evidence_.levels.members(evidence_.levels.owner(at)).size();
        for (std::size_t count = 1; count < members; ++count) {
            if (fits(static_cast<double>(count) * slurms_unset)) return true;
        }
        return false;
    }

    void compare_effective_usage(Index at) {
        Row& row = rows_[at];
        const Row& owner = rows_[evidence_.levels.owner(at)];
        const Range range = shown(at, &Standing::effective_usage);
        row.is_sound = owner.is_sound;
        if (!row.cause) row.cause = owner.cause;
        if (!row.cause && owner.members_moved && is_oblivious())
            row.cause = Cause::usage_since_cycle;
        const auto fitting = std::ranges::find_if(versions_, [&](const ShareVersion& shares) {
            return range.meets(formula(at, shares, owner.members));
        });
        row.effective = range;
        if (fitting != versions_.end()) {
            if (std::isinf(range.high)) row.effective = formula(at, *fitting, owner.members);
            if (fitting->cause) row.cause = fitting->cause;
        } else if (std::ranges::any_of(versions_, [&](const ShareVersion& shares) {
                       return fits_late_siblings(at, shares);
                   })) {
            row.cause = Cause::late_siblings;
        } else {
            differs(at, "EffectvUsage", &Standing::effective_usage, std::nullopt);
            misfits_ += row.is_sound ? 1 : 0;
            row.is_sound = false;
            return;
        }
        if (!row.cause) return;
        if (range.holds(ours(at).effective_usage)) {
            if (!evidence_.is_rounded) row.cause.reset();
        } else {
            differs(at, "EffectvUsage", &Standing::effective_usage, row.cause);
        }
    }

    [[nodiscard]] Range factor_of(Index at, const ShareVersion& shares) const {
        const auto factor = [&](double usage) {
            return classic_factor(usage, shares.norm_shares[at], evidence_.settings.dampening);
        };
        return {factor(rows_[at].effective.high), factor(rows_[at].effective.low)};
    }

    void compare_factor(Index at) {
        const Index source = tree_[at].uses_parent() ? evidence_.levels.owner(at) : at;
        std::vector<Factor>& factors = figures_.factors[at];
        factors = {{{ours(at).job_factor, ours(at).job_factor}}};
        for (const ShareVersion& shares : versions_) {
            const Range value = factor_of(source, shares);
            const bool changes = shares.norm_shares[source] != ours(source).norm_shares;
            if (rows_[source].is_sound && (changes || !shares.cause))
                factors.push_back({value, changes ? shares.cause : rows_[source].cause});
        }
        // The controller sends none: sshare works it out from the other columns.
        const Range range = shown(at, &Standing::fair_share);
        const Range expected = factor_of(at, versions_[is_stale_ ? 1 : 0]);
        const auto cause = is_stale_ ? Cause::stale_norm_shares : rows_[at].cause;
        if (range.holds(ours(at).fair_share) || (range.meets(expected) && !cause)) return;
        differs(at, "FairShare", &Standing::fair_share,
                range.meets(expected) ? cause : std::nullopt);
    }

    const bool has_run_;
    const Evidence& evidence_;
    const ShareTree& tree_;
    std::vector<Difference>& differences_;
    const UsageDrift drift_;
    Figures figures_;
    /// The present ones, the stale ones if `is_stale_`, and earlier ones.
    std::vector<ShareVersion> versions_;
    std::vector<Row> rows_;
    bool is_stale_ = false;
    std::size_t misfits_ = 0;
};

}  // namespace

Figures compare_classic(const Evidence& evidence, std::vector<Difference>& differences) {
    std::vector<Difference> found;
    ClassicComparison strict{evidence, found, false};
    Figures figures = strict.run();
    // Old usage of siblings shows in several figures, unless rounding hides the others.
    if (strict.misfits() > (evidence.is_rounded ? 0 : 1))
        return ClassicComparison{evidence, differences, true}.run();
    differences.insert(differences.end(), found.begin(), found.end());
    return figures;
}

}  // namespace fairway::verify
