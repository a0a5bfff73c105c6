// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "core/factors.hpp"
#include "core/levels.hpp"
#include "core/pools.hpp"
#include "policies/multifactor/report/report.hpp"
#include "report/pools.hpp"

namespace fairway::multifactor {
namespace {

/// The least difference between two unequal values; 0 if there are no two.
double least_step(std::vector<double> values) {
    std::ranges::sort(values);
    double step = 0;
    for (std::size_t at = 1; at < values.size(); ++at) {
        const double gap = values[at] - values[at - 1];
        if (gap > 0 && (step == 0 || gap < step)) step = gap;
    }
    return step;
}

/// `points` is what each QOS or each partition gives; empty if they were not seen.
void describe_tier(PageWriter& out, const FactorRange& range, std::string_view kind,
                   const std::vector<double>& points, double total) {
    const double others = total - range.points;
    if (points.empty() && range.points > others && others > 0) {
        out.say(
            "The {0} can be a strict tier: all other factors together give at most {1} points, "
            "so a job goes first whenever the priority of its {0} leads by more than {2} of "
            "the highest.",
            kind, in_figures(others), in_percent(others / range.points));
    }
    const double step = least_step(points);
    if (step <= others) return;
    out.page.strict_tiers.push_back(range.name);
    out.say(
        "The {0} is a strict tier. One step gives at least {1} points and all other factors "
        "together at most {2}, so a job in a higher {0} always goes ahead of one in a lower. "
        "The other factors order the jobs within each, and only a nice value can cross over.",
        kind, in_figures(step), in_figures(others));
}

bool shows_fair_tree(const Snapshot& snapshot) {
    return snapshot.cluster.settings.flags.algorithm == Algorithm::fair_tree &&
           (snapshot.knows("PriorityFlags") || snapshot.reported);
}

/// What `part` of the range of fair share amounts to. `users` is 0 unless ranks can be counted.
std::string share_worth(double part, std::uint32_t users, const Snapshot& snapshot) {
    if (part > 1) return "more than any difference in fair share";
    if (users > 0) {
        const std::string ranks = in_figures(part * users);
        return ranks + (ranks == "1" ? " rank" : " ranks");
    }
    if (snapshot.cluster.settings.parameters.interleave)
        return "moving up past " + in_percent(part) + " of the waiting jobs";
    return shows_fair_tree(snapshot) ? "moving up past " + in_percent(part) + " of the users"
                                     : in_figures(part) + " of FairShare";
}

void price_factors(PageWriter& out) {
    const Settings& settings = out.settings;
    Weights weights = weights_in_force(out.site);
    if (!out.site.snapshot.knows("PriorityMaxAge")) weights.age = 0;
    const bool by_rank = shows_fair_tree(out.site.snapshot) && !settings.parameters.interleave;
    const std::uint32_t users = by_rank ? ranked_users(out.site) : 0;
    const auto in_share = [&](const std::string& of, const std::string& subject, double points) {
        if (!(points > 0) || weights.fair_share == 0) return;
        const double part = points / weights.fair_share;
        out.price({of, users > 0 ? "ranks" : "fair share", users > 0 ? part * users : part},
                  subject, share_worth(part, users, out.site.snapshot), points);
    };
    const auto in_waiting = [&](const std::string& of, const std::string& subject, double points) {
        if (!(points > 0) || weights.age == 0) return;
        out.price_in_waiting(of, subject, points,
                             points / weights.age * in_seconds(settings.max_age), weights.age);
    };
    const auto in_both = [&](const std::string& of, const std::string& subject, double points) {
        in_share(of, subject, points);
        in_waiting(of, subject, points);
    };

    if (const Seconds day = std::chrono::days{1}; settings.max_age > Seconds{0}) {
        const Time start = from_epoch(1);
        const double after_a_day = age_factor({.accrue = start}, settings, start + day);
        if (settings.max_age > day)
            in_share("day of waiting", "A day of waiting", weights.age * after_a_day);
        in_share("longest wait",
                 "The longest wait that counts, " + in_words(settings.max_age) + ",", weights.age);
        in_waiting(users > 0 ? "rank" : "tenth of fair share",
                   users > 0 ? "One rank of fair share" : "A tenth of the range of fair share",
                   weights.fair_share / (users > 0 ? users : 10.0));
    }
    in_both("QOS step", "The least step from one QOS to a higher", least_step(out.qos_points));
    in_both("partition step", "The least step from one partition to a higher",
            least_step(out.partition_points));
    const Capacity& capacity = out.cluster.capacity;
    if (capacity.nodes > 0 && out.site.snapshot.knows("PriorityFavorSmall") &&
        !settings.flags.small_relative_to_time) {
        const JobContext whole{.cluster_nodes = capacity.nodes, .cluster_cpus = capacity.cpus};
        Settings favouring_large = settings;
        favouring_large.favor_small = false;
        const double node = size_factor({.cpus = capacity.cpus / capacity.nodes, .nodes = 1}, whole,
                                        favouring_large);
        in_both("node", settings.favor_small ? "One whole node less" : "One whole node more",
                node * weights.size);
    }
    out.list_rates();
}

void weigh_qos_and_partitions(PageWriter& out) {
    const Standings none;
    const JobContexts contexts{out.cluster, none};
    const auto terms = [&](const Job& job) {
        return weighted_terms(job, contexts(job), out.settings, no_time);
    };
    const Weights& weights = out.settings.weights;
    for (Index at = 0; weights.qos > 0 && out.site.has_qos && at < out.cluster.qos.size(); ++at) {
        out.qos_points.push_back(terms({.qos = at}).qos);
    }
    for (Index at = 0; weights.partition > 0 && at < out.cluster.partitions.size(); ++at) {
        out.partition_points.push_back(terms({.partition = at}).partition);
    }
}

void describe_factors(PageWriter& out) {
    const std::vector<WeightedFactor> factors = weighted_factors(out.site);
    const double total = total_points(factors);
    out.page.factors.assign(factors.begin(), factors.end());
    out.section("What makes up a priority");
    const Snapshot& snapshot = out.site.snapshot;
    const bool knows_all = std::ranges::all_of(
        std::array{"Age", "Fairshare", "JobSize", "Partition", "QOS"},
        [&](const char* name) { return snapshot.knows(std::string{"PriorityWeight"} + name); });
    if (!knows_all) out.say("Not every weight was seen, so other factors may count too.");
    if (factors.empty()) {
        if (!knows_all) return;
        out.say("No factor counts here, so jobs start in the order in which they were submitted.");
        return;
    }
    out.say("A priority is the sum of these points, less the job's `--nice` value.{}",
            out.settings.flags.increase_only ? " It never falls while the job waits." : "");
    std::vector<PageRow> rows;
    rows.reserve(factors.size());
    for (const WeightedFactor& factor : factors) {
        rows.push_back({factor.title, in_figures(factor.points),
                        knows_all ? in_percent(factor.points / total) : "", factor.reward});
    }
    out.table({"Factor", "Most points", "Part", "What earns them"}, rows);
    const Weights weights = weights_in_force(out.site);
    if (weights.age == 0 && snapshot.knows("PriorityWeightAge"))
        out.say("Waiting does not raise a job's priority.");
    if (weights.fair_share == 0 && snapshot.knows("PriorityWeightFairshare"))
        out.say("Past usage does not change a job's priority.");

    weigh_qos_and_partitions(out);
    for (const WeightedFactor& factor : factors) {
        if (!knows_all) break;
        if (factor.kind == TermKind::qos) describe_tier(out, factor, "QOS", out.qos_points, total);
        if (factor.kind == TermKind::partition)
            describe_tier(out, factor, "partition", out.partition_points, total);
    }
    price_factors(out);
}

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
            "The FairShare that `{}` shows is your rank from the bottom divided by the "
            "number of ranks{}, one for each user in each account. A value under 0.5 does not "
            "mean that you used more than your share. Your rank rises as others run jobs: "
            "time alone does not raise it, as everyone's usage fades alike.",
            out.cluster.pools.empty() ? "sshare" : "fairway share --pool NAME",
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

/// `tree` is the cluster's, or that of a pool. `whole` names it.
void list_accounts(PageWriter& out, const ShareTree& tree, const std::string& whole) {
    const Cluster& cluster = out.cluster;
    const Snapshot& snapshot = out.site.snapshot;
    if (tree.empty() || !snapshot.whole_tree || !snapshot.has_shares) return;
    const Levels levels{tree};
    std::vector<Index> accounts;
    for (const Index member : levels.members(0)) {
        if (!tree[member].is_user && !tree[member].uses_parent()) {
            accounts.push_back(member);
        }
    }
    std::ranges::stable_sort(accounts, std::greater{}, [&](Index at) { return tree[at].shares; });
    std::vector<PageRow> rows;
    for (const Index account : accounts) {
        const double shares = tree[account].shares;
        rows.push_back({literal(cluster.names[account].account), in_figures(shares),
                        in_percent(fraction(shares, static_cast<double>(levels.shares(0))))});
    }
    out.table({"Account", "Shares", "Part of " + whole}, rows);
}

/// The shares in a pool that its table of top-level accounts does not show.
void list_further_shares(PageWriter& out, const UsagePool& pool, const ShareTree& tree) {
    if (out.hidden.hides_accounts()) return;
    std::set<std::string> listed_above;
    if (!tree.empty() && out.site.snapshot.whole_tree && out.site.snapshot.has_shares) {
        const Levels levels{tree};
        for (const Index member : levels.members(0)) {
            if (!tree[member].is_user && !tree[member].uses_parent())
                listed_above.insert(lower_case(out.cluster.names[member].account));
        }
    }
    std::vector<PageRow> rows;
    for (const PoolShare& line : pool.shares) {
        if (line.user.empty() ? listed_above.contains(line.account) : out.hidden.hides_users())
            continue;
        rows.push_back({line.account.empty() ? "Any" : literal(line.account),
                        line.user.empty() ? "" : literal(line.user),
                        line.shares == parent_shares ? "The parent's" : in_figures(line.shares)});
    }
    if (!rows.empty()) out.table({"Account", "User", "Shares in this pool"}, rows);
}

void describe_pools(PageWriter& out) {
    const Cluster& cluster = out.cluster;
    out.section("Pools");
    out.say(
        "Fair share is kept apart for each pool of partitions. A job adds to your usage in the "
        "pool "
        "in which it runs, and waits with your FairShare in the pool of its partition. So what you "
        "and your colleagues run in one pool costs no priority in another. `sshare` shows all "
        "usage "
        "together, which is what limits count; `fairway share --pool NAME` shows one pool.");
    for (Index pool = 0; pool < cluster.pools.size(); ++pool) {
        std::vector<std::string> names;
        if (!out.hidden.partitions) names = partitions_of_pool(cluster, pool);
        for (std::string& name : names) name = literal(name);
        const UsagePool& own = cluster.pools[pool];
        const bool is_plain = own.shares.empty() && out.site.snapshot.has_pool_shares;
        out.say("The pool {} has {}.{}", literal(own.name),
                !names.empty()         ? listed(names)
                : pool == default_pool ? "the partitions that no other has"
                                       : "partitions of its own",
                is_plain ? " Its shares are those of the account tree." : "");
        if (own.shares.empty()) continue;
        const ShareTree tree = pool_tree(pooled_tree(cluster), pool);
        list_accounts(out, tree, "the pool");
        list_further_shares(out, own, tree);
    }
}

}  // namespace

void describe(PageWriter& out) {
    describe_factors(out);
    if (weights_in_force(out.site).fair_share == 0) return;
    out.section("Fair share");
    if (out.site.snapshot.knows("PriorityFlags")) describe_algorithm(out);
    if (out.settings.parameters.interleave) {
        out.say(
            "Jobs are interleaved. Your running jobs, and those of yours that are ranked ahead, "
            "count as usage for their whole time limit. So a long backlog takes turns with "
            "other people's jobs, in proportion to shares, and shorter time limits get you "
            "more turns. The first job in this order gets all the points of fair share, and "
            "the last almost none. `sshare` shows real usage only.");
    }
    out.describe_fading();
    const bool has_pools = !out.cluster.pools.empty();
    list_accounts(out, out.cluster.tree, has_pools ? "the tree" : "the cluster");
    if (has_pools) describe_pools(out);
}

}  // namespace fairway::multifactor
