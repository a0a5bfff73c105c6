// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/shares/listing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "analysis/why/known_names.hpp"
#include "base/text.hpp"
#include "core/algorithms/classic.hpp"
#include "core/standings.hpp"

namespace fairway {
namespace {

/// A test of a name in any letter case, which sshare may have cut short. With no `names` it admits
/// all.
auto name_filter(const std::vector<std::string>& names) {
    std::unordered_set<std::string> folded;
    for (const std::string& name : names) folded.insert(lower_case(name));
    return [folded](const std::string& name) {
        if (folded.empty() || folded.contains(lower_case(name))) return true;
        return name.ends_with('+') && std::ranges::any_of(folded, [&](const std::string& typed) {
                   return why::is_cut_from(name, typed);
               });
    };
}

std::optional<double> if_known(double figure) {
    return std::isnan(figure) ? std::nullopt : std::optional{figure};
}

/// A whole count below the two highest, which mark a missing one.
std::uint64_t whole_usage(Usage usage) {
    return static_cast<std::uint64_t>(std::clamp(usage, 0.0, std::nextafter(0x1p64, 0)));
}

/// A controller's snapshot leaves out what is 0, and saved output what it does not know.
template <typename Amount>
std::vector<Amount> seconds(const Snapshot& snapshot, Index at,
                            std::vector<std::uint64_t> LimitUsage::*minutes) {
    std::vector<Amount> amounts;
    const auto use = snapshot.association_use.find(at);
    if (use != snapshot.association_use.end()) {
        for (const std::uint64_t count : use->second.*minutes) {
            amounts.push_back(static_cast<Amount>(count) * 60);
        }
    }
    if (!amounts.empty() || snapshot.taken != no_time) amounts.resize(snapshot.cluster.tres.size());
    return amounts;
}

/// The usage of pools can be finer than the minutes of the others.
std::vector<long double> tres_usage_of(const Snapshot& snapshot, Index at) {
    auto amounts = seconds<long double>(snapshot, at, &LimitUsage::tres_mins);
    const auto& by_pool = snapshot.cluster.pool_usage.by_pool;
    for (std::size_t tres = 0; !by_pool.empty() && tres < amounts.size(); ++tres) {
        const auto pool = by_pool.find(pool_carried_by(snapshot.cluster.tres[tres]));
        if (pool != by_pool.end() && at < pool->second.size()) amounts[tres] = pool->second[at];
    }
    return amounts;
}

std::vector<std::uint64_t> group_minutes(const Snapshot& snapshot, Index at) {
    std::vector<std::uint64_t> minutes(snapshot.cluster.tres.size(), no_tres_limit);
    const auto limits = snapshot.cluster.limits.find(at);
    if (limits == snapshot.cluster.limits.end()) return minutes;
    const TresLimits& set = limits->second.grp_tres_mins;
    for (std::size_t tres = 0; tres < minutes.size(); ++tres) {
        const auto limit = set.find(snapshot.cluster.tres[tres]);
        if (limit != set.end()) minutes[tres] = limit->second;
    }
    return minutes;
}

void send_row(const Snapshot& snapshot, Index at, const Standing& standing, SpellName spell,
              ShareSink& sink) {
    const Association& association = snapshot.cluster.tree[at];
    const AssociationName& names = snapshot.cluster.names[at];
    const Index account = association.is_user ? at : association.parent;
    const std::string name = spell(association.is_user ? names.user : names.account);
    const std::string parent = at > 0 ? spell(snapshot.cluster.names[account].account) : "";
    const std::string partition = spell(names.partition);
    const std::string cluster = spell(snapshot.cluster.name);
    const auto run_seconds = seconds<std::uint64_t>(snapshot, at, &LimitUsage::tres_run_mins);
    const std::vector<long double> tres_usage = tres_usage_of(snapshot, at);
    const std::vector<std::uint64_t> limits = group_minutes(snapshot, at);

    ShareRow row{.cluster = cluster,
                 .name = name,
                 .parent = parent,
                 .partition = partition,
                 .is_user = association.is_user,
                 .norm_shares = if_known(standing.norm_shares),
                 .effective_usage = if_known(standing.effective_usage),
                 .fair_share = if_known(standing.fair_share),
                 .run_seconds = run_seconds,
                 .group_minutes = limits,
                 .tres_usage = tres_usage};
    if (names.id != 0) row.id = names.id;
    if (snapshot.has_usage) row.usage = whole_usage(association.usage);
    if (at > 0) {
        if (snapshot.has_shares) row.shares = association.shares;
        row.norm_usage = if_known(standing.norm_usage);
        row.level_fs = if_known(standing.level_fs);
    }
    sink.add(row);
}

}  // namespace

void list_shares(const Snapshot& snapshot, const ShareQuery& query, SpellName spell,
                 ShareSink& sink) {
    const Cluster& cluster = snapshot.cluster;
    const bool fair_tree = cluster.settings.flags.algorithm == Algorithm::fair_tree;
    ShareHeading heading{.cluster = cluster.name,
                         .slurm_version = snapshot.slurm_version,
                         .fair_tree = fair_tree,
                         .factor = fair_tree ? FactorSource::users : FactorSource::all_rows};
    for (const std::string& name : cluster.tres) heading.tres.push_back(spell(name));
    sink.begin(heading);

    const Standings standings = completed_standings(snapshot);
    const auto wants_account = name_filter(query.accounts);
    const auto wants_user = name_filter(query.users);
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        const AssociationName& name = cluster.names[at];
        const bool wanted =
            wants_account(name.account) && (!cluster.tree[at].is_user || wants_user(name.user));
        if (!wanted || !is_listed(snapshot, at)) continue;
        send_row(snapshot, at, standings.rows[at], spell, sink);
    }
    sink.end();
}

std::optional<double> shown_factor(const ShareRow& row, const ShareHeading& heading) {
    if (heading.factor != FactorSource::formula) {
        return row.is_user || heading.factor == FactorSource::all_rows ? row.fair_share
                                                                       : std::nullopt;
    }
    if (!row.effective_usage || !row.norm_shares) return 0;
    return classic_factor(*row.effective_usage, *row.norm_shares, heading.dampening);
}

}  // namespace fairway
