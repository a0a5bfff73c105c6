// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "formats/sshare/output.hpp"
#include "formats/sshare/row.hpp"

namespace fairway {
namespace sshare {
namespace {

constexpr std::size_t sshare_tres_limit = 500;

/// The rows of all tables as one tree, in the order of their first mention.
class MergedRows {
public:
    struct Entry {
        /// Null for an account that is only implied.
        const Row* row = nullptr;
        std::string_view account;
        Index parent = no_index;
    };

    std::vector<Entry> entries{{.account = "root"}};
    bool inferred_nesting = false;
    /// Two tables give one association different figures.
    bool tables_disagree = false;

    void add_table(std::span<const Row> rows) {
        const Nesting nesting = nest(rows);
        inferred_nesting |= nesting.inferred;
        std::vector<Index> placed;
        for (Index at = 0; at < rows.size(); ++at) {
            const Row& row = rows[at];
            Index parent = 0;
            if (nesting.parents[at] != no_index) {
                parent = placed[nesting.parents[at]];
            } else if (row.is_user()) {
                parent = account_named(row.account);
            }
            placed.push_back(place(row, parent));
        }
    }

private:
    using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

    Index append(const Key& key, Index parent) {
        entries.push_back({.account = std::get<0>(key), .parent = parent});
        return known_[key] = static_cast<Index>(entries.size() - 1);
    }

    Index account_named(std::string_view name) {
        const auto found = known_.find({name, {}, {}});
        return found != known_.end() ? found->second : append({name, {}, {}}, 0);
    }

    /// Within a table, equal names are still two rows: they were cut, or differ in partition.
    Index place(const Row& row, Index parent) {
        const Key key{row.is_user() ? entries[parent].account : row.account, row.user,
                      row.partition};
        const auto found = known_.find(key);
        const bool again =
            found != known_.end() && (row.is_root() || entries[found->second].row == nullptr ||
                                      entries[found->second].row->table != row.table);
        const Index at = again ? found->second : append(key, parent);
        if (const Row* const earlier = entries[at].row) {
            tables_disagree |= (earlier->usage && row.usage && earlier->usage != row.usage) ||
                               std::abs(earlier->figures.fair_share - row.figures.fair_share) > 0;
        }
        entries[at].row = &row;
        return at;
    }

    std::map<Key, Index> known_{{{"root", {}, {}}, 0}};
};

class SnapshotBuilder {
public:
    explicit SnapshotBuilder(const std::string& file) : file_(file) {}

    Snapshot build(const MergedRows& merged) {
        snapshot_.has_settings = false;
        std::vector<Index> parents;
        parents.reserve(merged.entries.size());
        for (const auto& entry : merged.entries) parents.push_back(entry.parent);
        std::vector<Index> positions(parents.size());
        for (const Index from : parents_first(parents, 0)) {
            positions[from] = static_cast<Index>(snapshot_.cluster.tree.size());
            add(merged.entries[from], from == 0 ? no_index : positions[parents[from]]);
        }
        // An implied account has the usage of what was listed under it.
        ShareTree& tree = snapshot_.cluster.tree;
        for (std::size_t at = tree.size() - 1; at > 0; --at) {
            if (!std::ranges::binary_search(snapshot_.implied, tree[at].parent)) continue;
            tree[tree[at].parent].usage += tree[at].usage;
        }
        for (auto& [at, use] : snapshot_.association_use) {
            for (auto* counts : {&use.tres_mins, &use.tres_run_mins}) {
                if (!counts->empty()) counts->resize(snapshot_.cluster.tres.size());
            }
        }
        if (cut_usage_) snapshot_.cluster.pool_usage = {};
        snapshot_.whole_tree =
            snapshot_.implied.empty() && snapshot_.has_shares && snapshot_.has_usage;
        snapshot_.reported = std::move(reported_);
        note_gaps(merged);
        return std::move(snapshot_);
    }

private:
    void add(const MergedRows::Entry& entry, Index parent) {
        Cluster& cluster = snapshot_.cluster;
        const auto at = static_cast<Index>(cluster.tree.size());
        const Row blank;
        const Row& row = entry.row != nullptr ? *entry.row : blank;
        cluster.tree.push_back({.parent = parent,
                                .shares = at > 0 ? row.shares.value_or(1) : 1,
                                .usage = row.usage.value_or(0),
                                .is_user = row.is_user()});
        cluster.names.push_back({row.id, std::string{entry.account}, row.user, row.partition});
        reported_.rows.push_back(row.figures);
        reported_.rows.back().job_factor = row.figures.fair_share;
        if (entry.row == nullptr) {
            snapshot_.implied.push_back(at);
            return;
        }
        if (row.is_user()) ++reported_.users;
        snapshot_.has_shares &= at == 0 || row.shares.has_value();
        snapshot_.has_usage &= row.usage.has_value();
        cut_names_ |= row.user.ends_with('+') || entry.account.ends_with('+');
        if (cluster.name.empty()) cluster.name = row.cluster;
        take_tres(row, at);
    }

    void take_tres(const Row& row, Index at) {
        if (!row.run_minutes.empty()) {
            snapshot_.association_use[at].tres_run_mins = tres_counts(row.run_minutes, row, 0);
        }
        if (!row.tres_usage.empty()) {
            snapshot_.association_use[at].tres_mins = tres_counts(row.tres_usage, row, 0);
            take_pool_usage(row, at);
        }
        if (row.group_minutes.empty()) return;
        constexpr std::uint64_t none = ~std::uint64_t{0};
        const auto limits = tres_counts(row.group_minutes, row, none);
        for (std::size_t tres = 0; tres < limits.size(); ++tres) {
            if (limits[tres] == none) continue;
            snapshot_.cluster.limits[at].grp_tres_mins[snapshot_.cluster.tres[tres]] = limits[tres];
        }
    }

    /// After its `tres_mins`.
    void take_pool_usage(const Row& row, Index at) {
        Cluster& cluster = snapshot_.cluster;
        const std::vector<std::uint64_t>& minutes = snapshot_.association_use[at].tres_mins;
        cut_usage_ |= row.tres_usage.ends_with('+');
        for (std::size_t tres = 0; tres < minutes.size(); ++tres) {
            const std::string pool = pool_carried_by(cluster.tres[tres]);
            if (pool.empty()) continue;
            std::vector<Usage>& usage = cluster.pool_usage.by_pool[pool];
            const auto exact = row.pool_usage.find(pool);
            if (exact == row.pool_usage.end()) cluster.pool_usage.resolution = 60;
            if (exact == row.pool_usage.end() && minutes[tres] == 0) continue;
            usage.resize(at + 1);
            usage[at] = exact != row.pool_usage.end() ? exact->second
                                                      : 60 * static_cast<Usage>(minutes[tres]);
        }
    }

    /// Indexed like the cluster's TRES, to which it adds those that are new.
    std::vector<std::uint64_t> tres_counts(std::string_view list, const Row& row,
                                           std::uint64_t otherwise) {
        std::vector<std::string>& names = snapshot_.cluster.tres;
        std::vector<std::uint64_t> counts(names.size(), otherwise);
        for (const std::string_view item : split(list, ',')) {
            if (item.ends_with('+')) {
                cut_tres_ = true;
                break;
            }
            const std::size_t equals = item.find('=');
            const auto count = parse_number<std::uint64_t>(item.substr(equals + 1));
            const std::string_view name = item.substr(0, equals);
            const auto tres =
                static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
            if (equals == std::string_view::npos || !count || tres == sshare_tres_limit) {
                throw InputError(file_, row.line,
                                 fmt::format("'{:.40}' should be NAME=COUNT, for one of at most {} "
                                             "TRES; correct it, or save the output without -l",
                                             item, sshare_tres_limit));
            }
            if (tres == names.size()) names.emplace_back(name);
            counts.resize(names.size(), otherwise);
            counts[tres] = *count;
        }
        return counts;
    }

    void note_gaps(const MergedRows& merged) {
        const auto note = [this](bool applies, const char* sentence) {
            if (applies) snapshot_.unseen.emplace_back(sentence);
        };
        note(!snapshot_.implied.empty(),
             "The file has only part of the tree; an account whose parent it lacks is taken to be "
             "directly under root.");
        note(!snapshot_.has_shares, "The file has no RawShares.");
        note(!snapshot_.has_usage, "The file has no RawUsage.");
        note(merged.tables_disagree,
             "The file's tables disagree, as those of two clusters or two moments do; the last "
             "one's figures are used.");
        note(merged.inferred_nesting,
             "The file has lost its indentation, so the accounts were nested by their figures.");
        note(cut_names_, "Names that end in + were cut short; sshare -P prints them whole.");
        note(cut_tres_, "The TRES that were cut off with + count as 0; sshare -P prints them all.");
    }

    const std::string& file_;
    Snapshot snapshot_;
    Standings reported_;
    bool cut_names_ = false;
    bool cut_tres_ = false;
    bool cut_usage_ = false;
};

/// Throws `InputError` unless `names`, which may repeat or be cut short, are of one cluster.
void require_one_cluster(const std::vector<std::string_view>& names, const std::string& file) {
    constexpr std::size_t most_named = 10;
    std::vector<std::string> clusters;
    for (const std::string_view name : names) {
        const auto is_it = [&](const std::string& known) { return may_be_same_name(known, name); };
        if (!name.empty() && clusters.size() < most_named &&
            std::ranges::none_of(clusters, is_it)) {
            clusters.emplace_back(name.substr(0, 64));
        }
    }
    if (clusters.size() < 2) return;
    throw InputError(file, 0,
                     fmt::format("has the shares of several clusters, {}; save each in a file of "
                                 "its own, as with 'sshare -M {}'",
                                 listed(clusters), clusters.front()));
}

}  // namespace
}  // namespace sshare

Snapshot read_sshare_output(std::string_view text, const std::string& file) {
    std::vector<std::string_view> clusters = sshare::headed_clusters(text);
    sshare::require_one_cluster(clusters, file);
    const std::vector<sshare::Row> rows = sshare::is_json(text)
                                              ? sshare::read_json_rows(text, file)
                                              : sshare::read_table_rows(text, file);
    if (rows.empty()) {
        throw InputError(file, 0, "sshare listed no associations; save the output of sshare -a");
    }
    for (const sshare::Row& row : rows) clusters.emplace_back(row.cluster);
    sshare::require_one_cluster(clusters, file);
    sshare::MergedRows merged;
    for (auto first = rows.begin(); first != rows.end();) {
        const auto last = std::find_if(
            first, rows.end(), [&](const sshare::Row& row) { return row.table != first->table; });
        merged.add_table({first, last});
        first = last;
    }
    return sshare::SnapshotBuilder{file}.build(merged);
}

}  // namespace fairway
