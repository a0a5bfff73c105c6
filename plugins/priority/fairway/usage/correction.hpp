// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <unordered_map>
#include <vector>

#include "engine/dry_run/index_map.hpp"
#include "state/saved.hpp"
#include "usage/reset_watch.hpp"

namespace fairway::plugin {

/// Adds a refund's or a recount's rows to Slurm's usage, as part of a walk of the associations that
/// is made anyway. No figure goes below zero. Make and use it within one hold of `write_usage`.
class Corrector {
public:
    /// Corrects the QOS. `edits` have come since the rows were worked out.
    Corrector(state::PerTable<state::UsageTable> rows, const Edits& edits);

    /// Corrects its own usage, which has not been decayed since the rows were worked out.
    void correct(slurmdb_assoc_rec_t& association);

    /// Brings the accounts into line, once all usage has been multiplied by `kept`.
    void settle(double kept) const;

private:
    void fit_pools(slurmdb_assoc_usage_t& usage, std::vector<double>& moved) const;

    state::UsageTable rows_;
    /// Where the TRES of each of its columns stands, and those of the pools.
    std::vector<Index> positions_;
    std::vector<Index> pools_;
    /// By id, an association's last row; by row, its one before. An heir can have several.
    dry_run::IndexMap last_rows_;
    std::vector<Index> earlier_rows_;
    /// What has really been added in and directly below each account, as rows of a `UsageBook`.
    std::unordered_map<slurmdb_assoc_rec_t*, std::vector<double>> moved_;
};

}  // namespace fairway::plugin
