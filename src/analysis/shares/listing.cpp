// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/shares/listing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/text.hpp"
#include "core/standings.hpp"

namespace fairway {
namespace {

/// With no names it admits all.
class NameFilter {
public:
    explicit NameFilter(const std::vector<std::string>& names) {
        for (const std::string& name : names) names_.insert(lower_case(name));
    }
    [[nodiscard]] bool admits(const std::string& name) const {
        return names_.empty() || names_.contains(lower_case(name));
    }

private:
    std::unordered_set<std::string> names_;
};

std::optional<double> if_known(double figure) {
    return std::isnan(figure) ? std::nullopt : std::optional{figure};
}

/// A whole count below the two highest, which mark a missing one.
std::uint64_t whole_usage(Usage usage) {
    return static_cast<std::uint64_t>(std::clamp(usage, 0.0, std::nextafter(0x1p64, 0)));
}

class SavedRows {
public:
    SavedRows(const Snapshot& snapshot, SpellName spell)
        : snapshot_(snapshot),
          cluster_(snapshot.cluster),
          figures_(completed_standings(snapshot)),
          spell_(spell) {}

    void send(Index at, ShareSink& sink) const {
        const Association& association = cluster_.tree[at];
        const AssociationName& names = cluster_.names[at];
        const Index account = association.is_user ? at : association.parent;
        const std::string name = spell_(association.is_user ? names.user : names.account);
        const std::string parent = at > 0 ? spell_(cluster_.names[account].account) : "";
        const std::string partition = spell_(names.partition);
        const std::string cluster = spell_(cluster_.name);
        const auto run_seconds = seconds<std::uint64_t>(at, &LimitUsage::tres_run_mins);
        const auto tres_usage = seconds<long double>(at, &LimitUsage::tres_mins);
        const std::vector<std::uint64_t> limits = group_minutes(at);

        const Standing& standing = figures_.rows[at];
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
        if (snapshot_.has_usage) row.usage = whole_usage(association.usage);
        if (at > 0) {
            if (snapshot_.has_shares) row.shares = association.shares;
            row.norm_usage = if_known(standing.norm_usage);
            row.level_fs = if_known(standing.level_fs);
        }
        sink.add(row);
    }

private:
    /// A controller's snapshot leaves out what is 0, and saved output what it does not know.
    template <typename Amount>
    [[nodiscard]] std::vector<Amount> seconds(
        Index at, std::vector<std::uint64_t> LimitUsage::*minutes) const {
        std::vector<Amount> amounts;
        const auto use = snapshot_.association_use.find(at);
        if (use != snapshot_.association_use.end()) {
            for (const std::uint64_t count : use->second.*minutes) {
                amounts.push_back(static_cast<Amount>(count) * 60);
            }
        }
        if (!amounts.empty() || snapshot_.taken != no_time) amounts.resize(cluster_.tres.size());
        return amounts;
    }

    [[nodiscard]] std::vector<std::uint64_t> group_minutes(Index at) const {
        std::vector<std::uint64_t> minutes(cluster_.tres.size(), no_tres_limit);
        const auto limits = cluster_.limits.find(at);
        if (limits == cluster_.limits.end()) return minutes;
        const TresLimits& set = limits->second.grp_tres_mins;
        for (std::size_t tres = 0; tres < minutes.size(); ++tres) {
            const auto limit = set.find(cluster_.tres[tres]);
            if (limit != set.end()) minutes[tres] = limit->second;
        }
        return minutes;
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    Standings figures_;
    SpellName spell_;
};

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

    const SavedRows rows{snapshot, spell};
    const NameFilter accounts{query.accounts};
    const NameFilter users{query.users};
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        const AssociationName& name = cluster.names[at];
        const bool wanted =
            accounts.admits(name.account) && (!cluster.tree[at].is_user || users.admits(name.user));
        if (wanted && is_listed(snapshot, at)) rows.send(at, sink);
    }
    sink.end();
}

}  // namespace fairway
