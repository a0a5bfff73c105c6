// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "base/wording.hpp"
#include "core/levels.hpp"
#include "policies/multifactor/report/report.hpp"

namespace fairway::multifactor {
namespace {

void describe_algorithm(PageWriter& out) {
    const Settings& settings = out.settings;
    if (settings.flags.algorithm == Algorithm::fair_tree) {
        const std::uint32_t users = ranked_users(out.site);
        out.say(
            "Users are ranked by Fair Tree. Accounts are compared first: the one that has used "
            "less for its share goes ahead, with all its users. Users are then compared in the "
            "same way within their account. So your colleagues' usage can lower your rank, "
            "even if you ran nothing.");
        out.say(
            "The FairShare that `sshare` shows is your rank from the bottom divided by the "
            "number of ranks{}, one for each user in each account. A value under 0.5 does not "
            "mean that you used more than your share. Your rank rises as others run jobs: "
            "time alone does not raise it, as everyone's usage fades alike.",
            users > 0 ? " (" + in_figures(users) + ")" : "");
        return;
    }
    const double dampening = std::max(settings.dampening, 1U);
    out.say(
        "FairShare is `2^(-usage / share{})`. It is 1 with no usage, and 0.5 when your part of "
        "the usage is {}your share. {}",
        dampening > 1 ? fmt::format(" / {}", dampening) : "",
        dampening > 1 ? fmt::format("{} times ", dampening) : "",
        settings.flags.algorithm == Algorithm::classic
            ? "Part of your account's usage counts as yours."
            : "Your account's usage counts as well, the more so the further it is from its "
              "share.");
}

void list_accounts(PageWriter& out) {
    const Cluster& cluster = out.cluster;
    const Snapshot& snapshot = out.site.snapshot;
    if (cluster.tree.empty() || !snapshot.whole_tree || !snapshot.has_shares) return;
    const Levels levels{cluster.tree};
    std::vector<Index> accounts;
    for (const Index member : levels.members(0)) {
        if (!cluster.tree[member].is_user && !cluster.tree[member].uses_parent()) {
            accounts.push_back(member);
        }
    }
    std::stable_sort(accounts.begin(), accounts.end(), [&](Index left, Index right) {
        return cluster.tree[left].shares > cluster.tree[right].shares;
    });
    std::vector<PageRow> rows;
    for (const Index account : accounts) {
        const double shares = cluster.tree[account].shares;
        rows.push_back({literal(cluster.names[account].account), in_figures(shares),
                        in_percent(fraction(shares, static_cast<double>(levels.shares(0))))});
    }
    out.table({"Account", "Shares", "Part of the cluster"}, rows);
}

}  // namespace

void MultifactorReport::describe(PageWriter& out) const {
    describe_factors(out);
    if (weights_in_force(out.site).fair_share == 0) return;
    out.section("Fair share");
    describe_algorithm(out);
    if (out.settings.parameters.interleave) {
        out.say(
            "Jobs are interleaved. Your running jobs, and those of yours that are ranked ahead, "
            "count as usage for their whole time limit. So a long backlog takes turns with "
            "other people's jobs, in proportion to shares, and shorter time limits get you "
            "more turns. The first job in this order gets all the points of fair share, and "
            "the last almost none. `sshare` shows real usage only.");
    }
    out.describe_fading();
    list_accounts(out);
}

}  // namespace fairway::multifactor
