// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/settings.hpp"
#include "model/share_tree.hpp"
#include "model/standing.hpp"
#include "priorities/rated_associations.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

using AssociationRecords = std::span<slurmdb_assoc_rec_t* const>;

/// Slurm's associations as a share tree. Make and use it within one hold of `write_usage`.
class Associations {
public:
    using Visit = std::function<void(slurmdb_assoc_rec_t&)>;

    /// Calls `update` for each record while it is in the cache, and then reads a user's usage. A
    /// little earlier it calls `prefetch`. Neither may use the list of associations.
    explicit Associations(const Visit& prefetch = {}, const Visit& update = {});

    /// Parents first; empty without slurmdbd.
    [[nodiscard]] AssociationRecords records() const { return records_; }

    /// The accounts that hold usage of deleted children, by id.
    [[nodiscard]] std::vector<slurmdb_assoc_rec_t*> holders_of_deleted() const;

    /// Calls `visit(state::Link)` for all but the root. Call it before `take_tree`.
    template <typename VisitLink>
    void for_each_link(VisitLink visit) const {
        for (std::size_t at = 1; at < tree_.size(); ++at) {
            visit(state::Link{ids_[at], ids_[tree_[at].parent]});
        }
    }

    [[nodiscard]] std::vector<state::Link> links() const;

    struct OwnUsage {
        std::uint32_t id = 0;
        std::uint32_t parent = 0;
        /// Its `reset_gauge`. An account's is that of its deleted children.
        double gauge = 0;
    };
    /// Refills `all`, and so keeps its memory. Call it before `take_tree`.
    void list_own_usage(std::vector<OwnUsage>& all) const;

    /// What each has of the TRES at these positions; indexed like them, and then like `records`.
    [[nodiscard]] std::vector<std::vector<Usage>> tres_usage(std::span<const Index> tres) const;

    /// Indexed like `records`. Without slurmdbd it is a bare root. Call it once, after the
    /// accounts' usage has been brought up to date.
    [[nodiscard]] ShareTree take_tree();
    [[nodiscard]] std::vector<AssociationName> names() const;

    /// Fills the records behind sshare.
    void publish(const ShareTree& tree, const Standings& standings, Algorithm algorithm) const;

    [[nodiscard]] std::shared_ptr<const RatedAssociations> rated(const Standings& standings) const;

private:
    void add(const slurmdb_assoc_rec_t& record, Index parent);
    [[nodiscard]] Index position(const slurmdb_assoc_rec_t* account) const;
    void put_parents_first();

    std::vector<slurmdb_assoc_rec_t*> records_;
    std::vector<slurmdb_assoc_usage_t*> usages_;
    std::vector<std::uint32_t> ids_;
    std::vector<double> gauges_;
    ShareTree tree_;
    /// The positions of the accounts.
    std::unordered_map<const slurmdb_assoc_rec_t*, Index> accounts_;
};

/// The fair-share factor for the jobs of an association that the last cycle did not rate. Needs the
/// association read lock.
[[nodiscard]] double job_fair_share(const slurmdb_assoc_rec_t& association,
                                    const Settings& settings);

/// Gives an association that has no effective usage its own, until the next cycle. Slurm asks for
/// this only where a plugin has left the figure unset, which a cycle never does. Several threads
/// may call it at once, under the association read lock.
void rate_provisionally(slurmdb_assoc_rec_t& association);

}  // namespace fairway::plugin
