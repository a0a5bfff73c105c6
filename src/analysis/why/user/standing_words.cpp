// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/user/standing_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/wording.hpp"
#include "core/algorithms/fair_tree.hpp"
#include "core/standings.hpp"

namespace fairway::why {
namespace {

/// "ana", or "ana (partition gpu)".
std::string member_name(const Cluster& cluster, Index association) {
    const std::string& partition = cluster.names[association].partition;
    return short_name(cluster, association) +
           (partition.empty() ? "" : " (partition " + partition + ")");
}

/// "25% of the shares", or "1 of the 5,000,001 shares" where a percentage would say little.
std::string part_of_shares(const Inquiry& inquiry, Index association) {
    const double part = inquiry.standings.rows[association].norm_shares;
    if (part >= 1e-4 || !inquiry.uses_fair_tree() || !inquiry.snapshot.has_shares)
        return percent(part) + " of the shares";
    const std::uint32_t shares = inquiry.cluster.tree[association].shares;
    return fmt::format("{} of {}{} shares", grouped(shares),
                       inquiry.snapshot.whole_tree ? "" : "about ", grouped(shares / part));
}

/// For an association whose NormShares is 0.
std::string least_shares_sentence(const Inquiry& inquiry, Index association,
                                  const std::string& name) {
    const std::uint32_t shares = inquiry.cluster.tree[association].shares;
    const double level = inquiry.standings.rows[association].level_fs;
    if (inquiry.snapshot.has_shares && shares == 0)
        return name + " has no shares, and so comes last at its level.";
    if (inquiry.snapshot.whole_tree) return name + " is under an account that has no shares.";
    return fmt::format("{} has {} too small a part for the six decimals of NormShares{}.", name,
                       inquiry.snapshot.has_shares ? counted(shares, "share") + ", which is"
                       : level > 0                 ? "shares, but"
                                                   : "no shares, or",
                       level > 0 ? " (Level FS " + small_figure(level, 2) + ")" : "");
}

std::string parent_sentence(const Inquiry& inquiry, Index association, const std::string& name) {
    const char* const effect = !inquiry.cluster.tree[association].is_user ? "its members compete in"
                               : inquiry.uses_fair_tree()                 ? "ranks first in"
                                                                          : "takes the standing of";
    return fmt::format("{} has Fairshare=parent, and so {} {}.", name, effect,
                       inquiry.cluster.names[inquiry.levels.owner(association)].account);
}

std::string ahead_sentence(const Inquiry& inquiry, const PathStep& step) {
    const std::string& name = inquiry.cluster.names[step.association].account;
    if (step.users_ahead == 0U) return {};
    if (step.users_ahead) {
        return fmt::format("Those with a higher Level FS put {}{} ahead of everyone in {}.",
                           inquiry.snapshot.whole_tree ? "" : "at least ",
                           counted(*step.users_ahead, "user"), name);
    }
    if (!inquiry.uses_fair_tree()) return {};
    return fmt::format(
        "Everyone in an account beside {0} that has a higher Level FS ranks above everyone in {0}, "
        "whatever their own usage; how many they are cannot be seen.",
        name);
}

}  // namespace

std::string level_sentence(const Inquiry& inquiry, Index association) {
    const Standing& row = inquiry.standings.rows[association];
    const Association& own = inquiry.cluster.tree[association];
    const std::string name = member_name(inquiry.cluster, association);
    if (own.uses_parent()) return parent_sentence(inquiry, association, name);
    if (row.norm_shares == 0) return least_shares_sentence(inquiry, association, name);

    const bool fair_tree = inquiry.uses_fair_tree();
    const bool has_level = fair_tree && !std::isnan(row.level_fs);
    const bool has_parts = !std::isnan(row.norm_shares + row.effective_usage);
    if (!has_level && !has_parts) return {};
    const double level =
        has_level ? row.level_fs : level_fair_share(row.norm_shares, row.effective_usage);
    const std::string clause =
        fmt::format("{} is {} {} share{}", name,
                    levels_tie(level, 1) ? "at"
                    : level > 1          ? "under"
                                         : "over",
                    own.is_user ? "their" : "its",
                    has_level ? " (Level FS " + small_figure(level, 2) + ")" : "");
    if (!has_parts) return clause + ".";
    const Index owner = inquiry.levels.owner(association);
    return fmt::format("{}: {} and {} of the {}usage {}.", clause,
                       part_of_shares(inquiry, association), percent(row.effective_usage),
                       fair_tree ? "" : "effective ",
                       fair_tree && owner != 0 ? "in " + inquiry.cluster.names[owner].account
                       : inquiry.snapshot.viewed_pool.empty() ? "of the cluster"
                                                              : "of the pool");
}

void explain_accounts(const Inquiry& inquiry, const Path& path, Index subject, Answer& answer) {
    for (const PathStep& step : path) {
        if (inquiry.cluster.tree[step.association].is_user) continue;
        const bool in_doubt = !step.users_ahead &&
                              inquiry.standings.rows[step.association].level_fs < 1 &&
                              inquiry.uses_fair_tree();
        if (!step.decides && !in_doubt) continue;
        if (step.association != subject) answer.add(level_sentence(inquiry, step.association));
        answer.add(ahead_sentence(inquiry, step));
    }
}

std::string small_figure(double figure, int decimals) {
    if (!(figure > 0) || figure >= std::pow(10.0, -decimals)) return grouped(figure, decimals);
    return grouped(figure, std::min(1 - static_cast<int>(std::floor(std::log10(figure))), 15));
}

std::string usage_sentence(const Inquiry& inquiry, Index account,
                           const std::vector<Consumer>& users) {
    std::vector<std::string> parts;
    for (const Consumer& user : users) {
        const std::string& name = short_name(inquiry.cluster, user.associations.front());
        const std::size_t count = user.associations.size();
        if (parts.empty()) {
            parts.push_back(
                fmt::format("{} holds {} of {}'s usage{}", name, percent(user.part),
                            inquiry.cluster.names[account].account,
                            count > 1 ? fmt::format(" (in {} associations)", count) : ""));
        } else if (user.part >= 0.1) {
            parts.push_back(fmt::format("{} {}", name, percent(user.part)));
        }
    }
    return parts.empty() ? "" : listed(parts) + ".";
}

std::string formula_sentence(const Inquiry& inquiry, Index association) {
    const Standing& row = inquiry.standings.rows[association];
    if (std::isnan(row.effective_usage + row.norm_shares + row.fair_share)) return {};
    return fmt::format(
        "For {}, 2^(-EffectvUsage / NormShares / FairShareDampeningFactor) = "
        "2^(-{} / {} / {}) = {:.6f}.",
        short_name(inquiry.cluster, association), small_figure(row.effective_usage, 6),
        small_figure(row.norm_shares, 6), inquiry.settings.dampening, row.fair_share);
}

const std::string& short_name(const Cluster& cluster, Index association) {
    const AssociationName& name = cluster.names[association];
    return cluster.tree[association].is_user ? name.user : name.account;
}

}  // namespace fairway::why
