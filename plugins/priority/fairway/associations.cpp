// SPDX-License-Identifier: GPL-2.0-or-later
#include "associations.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/classic.hpp"
#include "core/levels.hpp"
#include "locks.hpp"
#include "usage.hpp"

namespace fairway::plugin {
namespace {

/// Slurm's mark for a figure that has not been worked out, which sshare prints as a blank.
constexpr long double unset_figure = NO_VAL;

std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

}  // namespace

Associations::Associations() {
    if (assoc_mgr_root_assoc == nullptr || assoc_mgr_assoc_list == nullptr) return;
    records_.reserve(static_cast<std::size_t>(list_count(assoc_mgr_assoc_list)));
    slurm::for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list,
                                         [&](auto& record) { records_.push_back(&record); });

    const auto count = static_cast<Index>(records_.size());
    std::unordered_map<const slurmdb_assoc_rec_t*, Index> accounts;
    for (Index at = 0; at < count; ++at) {
        if (records_[at]->user == nullptr) accounts.emplace(records_[at], at);
    }
    const auto position = [&](const slurmdb_assoc_rec_t* account) {
        const auto found = accounts.find(account);
        return found == accounts.end() ? no_index : found->second;
    };
    parents_.resize(count);
    bool ordered = position(assoc_mgr_root_assoc) == 0;
    for (Index at = 0; at < count; ++at) {
        parents_[at] = position(records_[at]->usage->parent_assoc_ptr);
        ordered = ordered && (at == 0 || parents_[at] < at);
    }
    if (ordered) return;

    const auto order = parents_first(parents_, position(assoc_mgr_root_assoc));
    const auto listed = std::exchange(records_, {});
    const auto listed_parents = std::exchange(parents_, {});
    std::vector<Index> moved_to(count, no_index);
    for (const Index from : order) {
        moved_to[from] = static_cast<Index>(records_.size());
        parents_.push_back(records_.empty() ? no_index : moved_to[listed_parents[from]]);
        records_.push_back(listed[from]);
    }
}

ShareTree Associations::tree() const {
    if (records_.empty()) return {Association{}};
    ShareTree tree;
    tree.reserve(records_.size());
    for (std::size_t at = 0; at < records_.size(); ++at) {
        const slurmdb_assoc_rec_t& record = *records_[at];
        // Subtracting usage, as RawUsage=0 does, can leave a little less than nothing.
        tree.push_back({.parent = parents_[at],
                        .shares = record.shares_raw,
                        .usage = std::max(static_cast<Usage>(record.usage->usage_raw), 0.0),
                        .is_user = record.user != nullptr,
                        .priority = record.priority});
    }
    return tree;
}

std::vector<AssociationName> Associations::names() const {
    if (records_.empty()) return {{.account = "root"}};
    std::vector<AssociationName> names;
    names.reserve(records_.size());
    for (const slurmdb_assoc_rec_t* const record : records_) {
        names.push_back(
            {record->id, text_of(record->acct), text_of(record->user), text_of(record->partition)});
    }
    return names;
}

void Associations::publish(const Standings& standings, Algorithm algorithm) const {
    if (records_.empty()) return;
    const bool fair_tree = algorithm == Algorithm::fair_tree;
    slurmdb_assoc_usage_t& root = *records_[0]->usage;
    root.shares_norm = standings.rows[0].norm_shares;
    root.usage_efctv = 1;
    root.level_fs = fair_tree ? unset_figure : 0;

    for (std::size_t at = 1; at < records_.size(); ++at) {
        const slurmdb_assoc_rec_t& record = *records_[at];
        const Standing& row = standings.rows[at];
        slurmdb_assoc_usage_t& usage = *record.usage;
        usage.shares_norm = row.norm_shares;
        usage.usage_norm = row.norm_usage;
        usage.usage_efctv = row.effective_usage;
        usage.fs_factor = fair_tree || slurm::stores_classic_factor ? row.job_factor : 0;
        const bool is_no_level = record.user == nullptr && record.shares_raw == parent_shares;
        usage.level_fs = fair_tree && is_no_level ? unset_figure : row.level_fs;
    }
}

double job_fair_share(const slurmdb_assoc_rec_t& association, const Settings& settings) {
    if (settings.flags.algorithm == Algorithm::fair_tree) return association.usage->fs_factor;
    const bool inherits =
        association.shares_raw == parent_shares && association.usage->fs_assoc_ptr != nullptr;
    const slurmdb_assoc_usage_t& usage =
        inherits ? *association.usage->fs_assoc_ptr->usage : *association.usage;
    return classic_factor(static_cast<double>(usage.usage_efctv), usage.shares_norm,
                          settings.dampening);
}

void rate_provisionally(slurmdb_assoc_rec_t& association) {
    static std::mutex writing;
    const OwnLock lock{writing};
    slurmdb_assoc_usage_t& usage = *association.usage;
    usage.usage_norm = normalised_usage(static_cast<Usage>(usage.usage_raw), total_usage());
    usage.usage_efctv = usage.usage_norm;
}

}  // namespace fairway::plugin
