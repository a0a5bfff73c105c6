// SPDX-License-Identifier: GPL-2.0-or-later
#include "records/associations.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/text.hpp"
#include "core/algorithms/classic.hpp"
#include "core/levels.hpp"
#include "hints/prefetch.hpp"
#include "records/locks.hpp"
#include "usage/figures.hpp"

namespace fairway::plugin {
namespace {

/// Guards `rate_provisionally`'s writes, which come under a read lock, against its like and
/// readers.
constinit std::mutex provisional_figures;

/// Slurm's mark for a figure that has not been worked out, which sshare prints as a blank.
constexpr long double unset_figure = NO_VAL;

Usage usage_of(const slurmdb_assoc_usage_t& usage) {
    // Subtracting usage, as RawUsage=0 does, can leave a little less than nothing.
    return std::max(static_cast<Usage>(usage.usage_raw), 0.0);
}

}  // namespace

Associations::Associations(const Visit& prefetch, const Visit& update) {
    if (assoc_mgr_root_assoc == nullptr || assoc_mgr_assoc_list == nullptr) return;
    const auto count = static_cast<std::size_t>(list_count(assoc_mgr_assoc_list));
    records_.reserve(count);
    usages_.reserve(count);
    ids_.reserve(count);
    gauges_.reserve(count);
    tree_.reserve(count);

    const slurmdb_assoc_rec_t* parent = nullptr;
    Index parent_at = no_index;
    bool ordered = true;
    // A record points to its usage, and that to its arrays, so each is fetched in a step of its
    // own.
    const auto step = [&](std::size_t newest) {
        const auto behind = [&](std::size_t steps) {
            const std::size_t at = newest - steps * prefetch_distance;
            return at < records_.size() ? records_[at] : nullptr;
        };
        if (const auto* const record = behind(1)) prefetch_usage(record->usage);
        if (auto* const record = behind(2); record != nullptr && prefetch) prefetch(*record);
        slurmdb_assoc_rec_t* const record = behind(3);
        if (record == nullptr) return;
        if (update) update(*record);
        if (parent != record->usage->parent_assoc_ptr) {
            parent = record->usage->parent_assoc_ptr;
            parent_at = position(parent);
        }
        ordered = ordered && (tree_.empty() || parent_at != no_index);
        add(*record, parent_at);
    };
    slurm::for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](auto& record) {
        prefetch_association(&record);
        records_.push_back(&record);
        step(records_.size() - 1);
    });
    for (std::size_t at = records_.size(); tree_.size() < records_.size(); ++at) step(at);
    if (!ordered || position(assoc_mgr_root_assoc) != 0) put_parents_first();
}

void Associations::add(const slurmdb_assoc_rec_t& record, Index parent) {
    if (record.user == nullptr) accounts_.emplace(&record, static_cast<Index>(tree_.size()));
    usages_.push_back(record.usage);
    ids_.push_back(record.id);
    gauges_.push_back(reset_gauge(*record.usage));
    Association& association = tree_.emplace_back();
    association.parent = parent;
    association.shares = record.shares_raw;
    association.usage = usage_of(*record.usage);
    association.is_user = record.user != nullptr;
    association.priority = record.priority;
}

Index Associations::position(const slurmdb_assoc_rec_t* account) const {
    const auto found = accounts_.find(account);
    return found == accounts_.end() ? no_index : found->second;
}

void Associations::put_parents_first() {
    const Index root = position(assoc_mgr_root_assoc);
    std::vector<Index> parents;
    parents.reserve(tree_.size());
    for (const auto* const usage : usages_) parents.push_back(position(usage->parent_assoc_ptr));
    const auto records = std::exchange(records_, {});
    const auto usages = std::exchange(usages_, {});
    const auto ids = std::exchange(ids_, {});
    const auto gauges = std::exchange(gauges_, {});
    const auto tree = std::exchange(tree_, {});
    std::vector<Index> moved_to(tree.size(), no_index);
    for (const Index from : parents_first(parents, root)) {
        moved_to[from] = static_cast<Index>(tree_.size());
        tree_.emplace_back(tree[from]).parent = from == root ? no_index : moved_to[parents[from]];
        records_.push_back(records[from]);
        usages_.push_back(usages[from]);
        ids_.push_back(ids[from]);
        gauges_.push_back(gauges[from]);
    }
    for (auto& [account, at] : accounts_) at = moved_to[at];
}

std::vector<slurmdb_assoc_rec_t*> Associations::holders_of_deleted() const {
    std::vector<slurmdb_assoc_rec_t*> holders;
    for (const auto& [account, at] : accounts_) {
        if (at != no_index && account->leaf_usage != nullptr) holders.push_back(records_[at]);
    }
    std::sort(holders.begin(), holders.end(), [](auto* a, auto* b) { return a->id < b->id; });
    return holders;
}

std::vector<state::Link> Associations::links() const {
    std::vector<state::Link> all;
    all.reserve(tree_.size());
    for_each_link([&](state::Link link) { all.push_back(link); });
    return all;
}

void Associations::list_own_usage(std::vector<OwnUsage>& all) const {
    all.resize(tree_.size());
    for (std::size_t at = 0; at < tree_.size(); ++at) {
        all[at] = {ids_[at], at > 0 ? ids_[tree_[at].parent] : 0, gauges_[at]};
    }
    for (const auto& [account, at] : accounts_) {
        if (at == no_index) continue;
        all[at].gauge = account->leaf_usage != nullptr ? reset_gauge(*account->leaf_usage) : 0;
    }
}

std::vector<std::vector<Usage>> Associations::tres_usage(std::span<const Index> tres) const {
    std::vector<std::vector<Usage>> all(tres.size(), std::vector<Usage>(usages_.size()));
    for (std::size_t at = 0; at < usages_.size(); ++at) {
        if (at + prefetch_distance < usages_.size())
            prefetch_usage(usages_[at + prefetch_distance]);
        const slurmdb_assoc_usage_t& usage = *usages_[at];
        for (std::size_t each = 0; each < tres.size(); ++each) {
            if (tres[each] >= usage.tres_cnt) continue;
            all[each][at] = static_cast<Usage>(usage.usage_tres_raw[tres[each]]);
        }
    }
    return all;
}

ShareTree Associations::take_tree() {
    if (records_.empty()) return {Association{}};
    for (const auto& [account, at] : accounts_) {
        if (at != no_index) tree_[at].usage = usage_of(*usages_[at]);
    }
    return std::move(tree_);
}

std::vector<AssociationName> Associations::names() const {
    if (records_.empty()) return {{.account = "root"}};
    std::vector<AssociationName> names;
    names.reserve(records_.size());
    for (const slurmdb_assoc_rec_t* const record : records_) {
        AssociationName& name = names.emplace_back();
        name.id = record->id;
        name.account = text_of(record->acct);
        name.user = text_of(record->user);
        name.partition = text_of(record->partition);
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
        if (at + 2 * prefetch_distance < usages_.size())
            prefetch_figures(usages_[at + 2 * prefetch_distance]);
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
    const OwnLock lock{provisional_figures};
    return classic_factor(static_cast<double>(usage.usage_efctv), usage.shares_norm,
                          settings.dampening);
}

void rate_provisionally(slurmdb_assoc_rec_t& association) {
    const OwnLock lock{provisional_figures};
    slurmdb_assoc_usage_t& usage = *association.usage;
    usage.usage_norm = normalised_usage(static_cast<Usage>(usage.usage_raw), total_usage());
    usage.usage_efctv = usage.usage_norm;
}

}  // namespace fairway::plugin
