// SPDX-License-Identifier: GPL-2.0-or-later
#include "associations.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/classic.hpp"
#include "core/levels.hpp"
#include "locks.hpp"
#include "prefetch.hpp"
#include "usage.hpp"

namespace fairway::plugin {
namespace {

/// Slurm's mark for a figure that has not been worked out, which sshare prints as a blank.
constexpr long double unset_figure = NO_VAL;

std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

}  // namespace

Associations::Associations(const std::function<void(slurmdb_assoc_rec_t&)>& visit) {
    if (assoc_mgr_root_assoc == nullptr || assoc_mgr_assoc_list == nullptr) return;
    const auto count = static_cast<std::size_t>(list_count(assoc_mgr_assoc_list));
    records_.reserve(count);
    usages_.reserve(count);
    ids_.reserve(count);
    tree_.reserve(count);
    std::vector<const slurmdb_assoc_rec_t*> parents;
    parents.reserve(count);
    std::unordered_map<const slurmdb_assoc_rec_t*, Index> accounts;

    // Following the list waits for memory, so the records are read meanwhile, some way behind.
    const auto read_record = [&] {
        const slurmdb_assoc_rec_t& record = *records_[tree_.size()];
        if (record.user == nullptr) accounts.emplace(&record, static_cast<Index>(tree_.size()));
        prefetch_usage(usages_.emplace_back(record.usage));
        ids_.push_back(record.id);
        tree_.push_back({.shares = record.shares_raw,
                         .is_user = record.user != nullptr,
                         .priority = record.priority});
    };
    const auto read_parent = [&] {
        const slurmdb_assoc_usage_t& usage = *usages_[parents.size()];
        parents.push_back(usage.parent_assoc_ptr);
        prefetch_arrays(usage);
    };
    std::size_t visited = 0;
    slurm::for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](auto& record) {
        prefetch_association(records_.emplace_back(&record));
        if (records_.size() > prefetch_lead) read_record();
        if (tree_.size() > prefetch_lead) read_parent();
        if (parents.size() > prefetch_lead) visit(*records_[visited++]);
    });
    while (tree_.size() < records_.size()) read_record();
    while (parents.size() < records_.size()) read_parent();
    while (visited < records_.size()) visit(*records_[visited++]);

    const auto position = [&](const slurmdb_assoc_rec_t* account) {
        const auto found = accounts.find(account);
        return found == accounts.end() ? no_index : found->second;
    };
    bool ordered = position(assoc_mgr_root_assoc) == 0;
    for (std::size_t at = 0; at < tree_.size(); ++at) {
        const bool is_sibling = at > 0 && parents[at] == parents[at - 1];
        tree_[at].parent = is_sibling ? tree_[at - 1].parent : position(parents[at]);
        ordered = ordered && (at == 0 || tree_[at].parent < at);
    }
    if (!ordered) put_parents_first(position(assoc_mgr_root_assoc));
}

void Associations::put_parents_first(Index root) {
    std::vector<Index> parents;
    parents.reserve(tree_.size());
    for (const Association& association : tree_) parents.push_back(association.parent);
    const auto records = std::exchange(records_, {});
    const auto usages = std::exchange(usages_, {});
    const auto ids = std::exchange(ids_, {});
    const auto tree = std::exchange(tree_, {});
    std::vector<Index> moved_to(tree.size(), no_index);
    for (const Index from : parents_first(parents, root)) {
        moved_to[from] = static_cast<Index>(tree_.size());
        tree_.emplace_back(tree[from]).parent = from == root ? no_index : moved_to[parents[from]];
        records_.push_back(records[from]);
        usages_.push_back(usages[from]);
        ids_.push_back(ids[from]);
    }
}

ShareTree Associations::take_tree() {
    if (records_.empty()) return {Association{}};
    for (std::size_t at = 0; at < tree_.size(); ++at) {
        if (at + 4 * prefetch_lead < usages_.size()) {
            prefetch_at<offsetof(slurmdb_assoc_usage_t, usage_raw)>(
                usages_[at + 4 * prefetch_lead]);
        }
        // Subtracting usage, as RawUsage=0 does, can leave a little less than nothing.
        tree_[at].usage = std::max(static_cast<Usage>(usages_[at]->usage_raw), 0.0);
    }
    return std::move(tree_);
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

void Associations::publish(const ShareTree& tree, const Standings& standings,
                           Algorithm algorithm) const {
    if (records_.empty()) return;
    const bool fair_tree = algorithm == Algorithm::fair_tree;
    slurmdb_assoc_usage_t& root = *records_[0]->usage;
    // Under Fair Tree the root has no NormShares, and Slurm's stand-in shows in slurmrestd.
    root.shares_norm =
        fair_tree ? fraction(tree[0].shares, root.level_shares) : standings.rows[0].norm_shares;
    root.usage_efctv = 1;
    root.level_fs = fair_tree ? unset_figure : 0;

    for (std::size_t at = 1; at < records_.size(); ++at) {
        if (at + 2 * prefetch_lead < usages_.size())
            prefetch_usage(usages_[at + 2 * prefetch_lead]);
        const Standing& row = standings.rows[at];
        slurmdb_assoc_usage_t& usage = *usages_[at];
        usage.shares_norm = row.norm_shares;
        usage.usage_norm = row.norm_usage;
        usage.usage_efctv = row.effective_usage;
        usage.fs_factor = fair_tree || slurm::stores_classic_factor ? row.job_factor : 0;
        const bool is_no_level = !tree[at].is_user && tree[at].uses_parent();
        usage.level_fs = fair_tree && is_no_level ? unset_figure : row.level_fs;
    }
}

std::shared_ptr<const RatedAssociations> Associations::rated(const Standings& standings) const {
    auto result = std::make_shared<RatedAssociations>(ids_.size());
    for (Index at = 0; at < ids_.size(); ++at) {
        result->add({ids_[at], at, standings.rows[at].job_factor});
    }
    return result;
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
