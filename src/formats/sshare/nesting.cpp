// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "formats/sshare/row.hpp"
#include "model/share_tree.hpp"

namespace fairway::sshare {
namespace {

/// Half of the last printed digit, and a little for the arithmetic.
constexpr double rounding = 0.51e-6;

/// Each user's row goes under the row of the account that it names.
std::vector<Index> accounts_of_users(std::span<const Row> rows) {
    std::vector<Index> parents(rows.size(), no_index);
    std::unordered_map<std::string_view, Index> accounts;
    Index latest = no_index;
    for (Index at = 0; at < rows.size(); ++at) {
        const Row& row = rows[at];
        if (!row.is_user()) {
            accounts[row.account] = latest = at;
        } else if (latest != no_index && may_be_same_name(row.account, rows[latest].account)) {
            parents[at] = latest;
        } else if (const auto named = accounts.find(row.account); named != accounts.end()) {
            parents[at] = named->second;
        }
    }
    return parents;
}

/// Squeezing spaces, or aligning Account to the right, loses the one space a level.
bool indentation_kept(std::span<const Row> rows, const std::vector<Index>& parents) {
    bool steps_in = false;
    bool ends_alike = true;
    for (Index at = 1; at < rows.size(); ++at) {
        const Row& row = rows[at];
        if (parents[at] != no_index && row.indent <= rows[parents[at]].indent) return false;
        steps_in |= row.indent > rows[at - 1].indent;
        ends_alike &= row.indent + row.account.size() == rows[0].indent + rows[0].account.size();
    }
    return steps_in && !ends_alike;
}

/// An account that later rows may still belong under.
struct OpenAccount {
    Index row = no_index;
    /// Of the rows under it so far.
    Usage claimed_usage = 0;
    double claimed_norm_shares = 0;
    std::size_t members = 0;
    /// One of those that has shares.
    const Row* sample = nullptr;

    void admit(const Row& member) {
        claimed_usage += member.usage.value_or(0);
        ++members;
        if (member.shares == parent_shares || !(member.figures.norm_shares > 0)) return;
        claimed_norm_shares += member.figures.norm_shares;
        sample = &member;
    }

    /// Whether the level has shares left for `member`, at the NormShares a share of its others.
    [[nodiscard]] bool has_shares_for(const Row& member) const {
        if (sample == nullptr || !sample->shares || !member.shares ||
            member.shares == parent_shares || std::isnan(member.figures.norm_shares)) {
            return true;
        }
        const double mine = *member.shares;
        const double theirs = *sample->shares;
        const double slack = rounding * static_cast<double>(members + 1);
        return claimed_norm_shares + member.figures.norm_shares <= 1 + slack &&
               std::abs(member.figures.norm_shares * theirs - sample->figures.norm_shares * mine) <=
                   rounding * (mine + theirs);
    }
};

/// Whether the figures put `row` under the last of `open`, which is not the outermost.
bool figures_put_under(std::span<const Row> rows, const std::vector<OpenAccount>& open,
                       const Row& row) {
    const OpenAccount& candidate = open.back();
    const Row& above = rows[candidate.row];
    const Usage usage = row.usage.value_or(0);
    const Usage total = above.usage.value_or(0);
    if (usage + candidate.claimed_usage > total + 1 || !candidate.has_shares_for(row)) return false;

    const bool fair_tree = std::isnan(above.figures.fair_share);
    const double part = row.figures.effective_usage;
    if (fair_tree && usage > 0 && !std::isnan(part) && above.shares != parent_shares) {
        return std::abs(usage - part * total) <= rounding * total + 2;
    }
    if (!fair_tree &&
        candidate.claimed_norm_shares + row.figures.norm_shares >
            above.figures.norm_shares + rounding * static_cast<double>(candidate.members + 2)) {
        return false;
    }
    if (candidate.sample != nullptr && row.shares != parent_shares && row.figures.norm_shares > 0) {
        return true;
    }
    // With no sibling to compare, it stays out unless it cannot be the account's own sibling.
    const OpenAccount& outer = open[open.size() - 2];
    const bool outer_known = outer.row != no_index;
    return outer_known && (!outer.has_shares_for(row) ||
                           usage + outer.claimed_usage > rows[outer.row].usage.value_or(0) + 1);
}

}  // namespace

Nesting nest(std::span<const Row> rows) {
    Nesting result{.parents = accounts_of_users(rows)};
    const bool indented = indentation_kept(rows, result.parents);
    // The first stands for root, whether or not the table has it.
    std::vector<OpenAccount> open(1);
    for (Index at = 0; at < rows.size(); ++at) {
        const Row& row = rows[at];
        if (row.is_root()) {
            open.assign(1, {.row = at});
        } else if (row.is_user()) {
            if (open.back().row == result.parents[at]) open.back().admit(row);
        } else {
            while (open.size() > 1 && !(indented ? rows[open.back().row].indent < row.indent
                                                 : figures_put_under(rows, open, row))) {
                open.pop_back();
            }
            result.parents[at] = open.back().row;
            result.inferred |= !indented && open.size() > 1;
            open.back().admit(row);
            open.push_back({.row = at});
        }
    }
    return result;
}

}  // namespace fairway::sshare
