// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/ranks.hpp"

#include <tuple>

#include "core/algorithms/fair_tree.hpp"

namespace fairway::verify {

Ranks fairways_ranks(const Evidence& evidence, const std::vector<double>& level_fs) {
    // A tree of equal shares, with the usage that gives each association its Level FS.
    ShareTree tree = evidence.tree;
    for (Index at = 1; at < tree.size(); ++at) {
        if (std::isnan(level_fs[at])) tree[at].is_user = false;
        if (!tree[at].uses_parent()) tree[at].shares = level_fs[at] > 0 ? 1 : 0;
    }
    const Levels levels{tree};
    tree[0].usage = 1;
    for (Index at = 1; at < tree.size(); ++at) {
        const Index owner = levels.owner(at);
        const auto members = static_cast<double>(levels.shares(owner));
        tree[at].usage = level_fs[at] > 0 ? fraction(tree[owner].usage, members) / level_fs[at] : 1;
    }
    const Standings standings = rank_fair_tree(tree);
    Ranks ranks(tree.size());
    for (Index at = 1; at < tree.size(); ++at) {
        ranks[at] = static_cast<std::uint32_t>(
            std::lround(standings.rows[at].fair_share * standings.users));
    }
    return ranks;
}

RankReader::RankReader(const Evidence& evidence)
    : evidence_(&evidence), spans_(evidence.tree.size(), {HUGE_VAL, 0}) {
    for (auto at = static_cast<Index>(spans_.size()); at-- > 1;) {
        const double factor = evidence.reported(at).fair_share;
        if (evidence.tree[at].is_user && factor > 0) spans_[at] = {factor, factor};
        Range& above = spans_[evidence.levels.owner(at)];
        above = {std::min(above.low, spans_[at].low), std::max(above.high, spans_[at].high)};
    }
}

bool RankReader::shows_first(Index one, Index other) const {
    return std::tie(spans_[one].high, spans_[one].low) >
           std::tie(spans_[other].high, spans_[other].low);
}

void RankReader::settle_run(std::span<Index> run, std::vector<double>& level_fs) const {
    std::vector<double> values;
    for (const Index member : run) values.push_back(level_fs[member]);
    std::ranges::stable_sort(run, [&](Index one, Index other) { return shows_first(one, other); });
    // Further apart than `levels_tie` allows, and below infinity.
    const auto below = [](double value) { return std::min(value * (1 - 1e-12), 1e100); };
    double value = values[0];
    double worst = 0;
    for (std::size_t at = 0; at < run.size(); ++at) {
        const Range span = spans_[run[at]];
        if (span.high < worst) value = std::min(values[at], below(value));
        worst = at == 0 ? span.low : std::min(worst, span.low);
        level_fs[run[at]] = value;
    }
}

std::vector<double> RankReader::settle(std::vector<double> level_fs,
                                       const std::vector<Range>& ranges, Alike alike) const {
    for (Index owner = 0; owner < spans_.size(); ++owner) {
        std::vector<Index> members;
        for (const Index member : evidence_->levels.members(owner)) {
            if (has_users(member) && !std::isnan(level_fs[member])) members.push_back(member);
        }
        std::ranges::stable_sort(members,
                                 [&](Index a, Index b) { return level_fs[a] > level_fs[b]; });
        for (std::size_t first = 0, end = 1; first < members.size(); first = end++) {
            bool is_open = false;
            for (; end < members.size() && ranges[members[end - 1]].meets(ranges[members[end]]);
                 ++end) {
                is_open = is_open || !alike(members[end - 1], members[end]);
            }
            if (is_open) settle_run(std::span{members}.subspan(first, end - first), level_fs);
        }
    }
    return level_fs;
}

std::vector<RankReader::Visit> RankReader::stocks_order(Index owner, Tie inherited,
                                                        const std::vector<double>& level_fs) const {
    const ShareTree& tree = evidence_->tree;
    const auto level = [&](Index at) {
        return !tree[at].is_user && tree[at].uses_parent() ? slurms_unset : level_fs[at];
    };
    std::vector<Index> members;
    for (const Index member : evidence_->levels.members(owner)) {
        if (!std::isnan(level(member))) members.push_back(member);
    }
    std::ranges::sort(members, [&](Index one, Index other) {
        if (level(one) != level(other)) return level(one) > level(other);
        return tree[one].is_user != tree[other].is_user ? tree[one].is_user
                                                        : shows_first(one, other);
    });
    std::vector<Visit> visits;
    for (std::size_t at = 0; at < members.size(); ++at) {
        const Index member = members[at];
        Tie tie = at == 0                                   ? inherited
                  : level(members[at - 1]) == level(member) ? Tie::yes
                                                            : Tie::no;
        // An account without users, which is last among its equals here, may have come first.
        for (std::size_t next = at + 1;
             tie == Tie::no && !tree[member].is_user && next < members.size() &&
             level(members[next]) == level(member);
             ++next) {
            if (!has_users(members[next])) tie = Tie::perhaps;
        }
        visits.push_back({member, tie});
    }
    return visits;
}

Ranks RankReader::stocks_ranks(const std::vector<double>& level_fs, std::uint32_t users) const {
    Ranks ranks(spans_.size());
    std::uint32_t rank = users;
    double last_shown = 1;
    std::vector<Visit> waiting{{0, Tie::no}};
    while (!waiting.empty()) {
        const auto [at, tie] = waiting.back();
        waiting.pop_back();
        if (!evidence_->tree[at].is_user) {
            const std::vector<Visit> members = stocks_order(at, tie, level_fs);
            waiting.insert(waiting.end(), members.rbegin(), members.rend());
            continue;
        }
        if (tie == Tie::no || (tie == Tie::perhaps && spans_[at].high != last_shown)) rank = users;
        ranks[at] = rank;
        last_shown = spans_[at].high;
        --users;
    }
    return ranks;
}

}  // namespace fairway::verify
