// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/user/standing_words.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/wording.hpp"
#include "core/algorithms/fair_tree.hpp"

namespace fairway::why {

std::string level_sentence(const Inquiry& inquiry, Index association) {
    const Standing& row = inquiry.standings.rows[association];
    const std::string& name = short_name(inquiry.cluster, association);
    const Index owner = inquiry.levels.owner(association);
    const std::string& account = inquiry.cluster.names[owner].account;
    const bool fair_tree = inquiry.uses_fair_tree();
    if (inquiry.cluster.tree[association].uses_parent()) {
        return fmt::format("{} has Fairshare=parent, and so {} {}.", name,
                           fair_tree ? "ranks first in" : "takes the standing of", account);
    }
    if (std::isnan(row.norm_shares) || std::isnan(row.effective_usage)) return {};
    const double level = fair_tree && !std::isnan(row.level_fs)
                             ? row.level_fs
                             : level_fair_share(row.norm_shares, row.effective_usage);
    if (level == 0) return fmt::format("{} has no shares, and so comes last.", name);
    return fmt::format("{} is {} {} share{}: {} of the shares and {} of the {}usage {}.", name,
                       levels_tie(level, 1) ? "at"
                       : level > 1          ? "under"
                                            : "over",
                       inquiry.cluster.tree[association].is_user ? "their" : "its",
                       fair_tree ? fmt::format(" (Level FS {})", grouped(level, 2)) : "",
                       percent(row.norm_shares), percent(row.effective_usage),
                       fair_tree ? "" : "effective ",
                       fair_tree && owner != 0 ? "in " + account : "of the cluster");
}

std::string usage_sentence(const Inquiry& inquiry, Index account,
                           const std::vector<Consumer>& users) {
    std::vector<std::string> parts;
    for (const Consumer& user : users) {
        const std::string& name = short_name(inquiry.cluster, user.association);
        if (parts.empty()) {
            parts.push_back(fmt::format("{} holds {} of {}'s usage", name, percent(user.part),
                                        inquiry.cluster.names[account].account));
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
        "2^(-{:.6f} / {:.6f} / {}) = {:.6f}.",
        short_name(inquiry.cluster, association), row.effective_usage, row.norm_shares,
        inquiry.settings.dampening, row.fair_share);
}

const std::string& short_name(const Cluster& cluster, Index association) {
    const AssociationName& name = cluster.names[association];
    return cluster.tree[association].is_user ? name.user : name.account;
}

}  // namespace fairway::why
