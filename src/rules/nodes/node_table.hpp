// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rules/nodes/demand.hpp"

namespace fairway {

/// Nodes that are alike, and next to each other in a `NodeTable`.
struct NodeRun {
    Index first = 0;
    std::uint32_t count = 0;
    /// The job named it with `-w`, and it is a single node.
    bool required = false;
    /// Under reservations of cores: the most CPUs that the job may have of each, and how many of
    /// each one's idle CPUs are not for it.
    std::uint32_t most_cpus = any_number;
    std::uint32_t withheld_cpus = 0;
};

/// In rising order.
using NodePool = std::vector<NodeRun>;

[[nodiscard]] std::uint32_t size_of(const NodePool& pool);
[[nodiscard]] bool overlap(const NodePool& left, const NodePool& right);

/// A reservation's part of a node.
struct ReservedPart {
    /// A position in `Snapshot::reservations`.
    Index reservation = no_index;
    /// `any_number` for the whole node, and 0 if it is not known.
    std::uint32_t cpus = any_number;

    auto operator<=>(const ReservedPart&) const = default;
};

/// A snapshot's nodes, in an order that puts together those that differ only in their load. A
/// question about thousands of nodes is then one about a few runs. Positions are in this order.
class NodeTable {
public:
    /// `snapshot` must outlive it.
    explicit NodeTable(const Snapshot& snapshot);

    [[nodiscard]] const Node& operator[](Index at) const { return *rows_[at].node; }

    [[nodiscard]] const NodePool& in_partition(Index partition) const { return pools_[partition]; }

    [[nodiscard]] std::span<const ReservedPart> reservations_on(Index at) const {
        return rows_[at].reserved;
    }

    /// Rising positions; unset if the list is malformed or names a node that is not in the table.
    [[nodiscard]] std::optional<std::vector<Index>> positions(std::string_view host_list) const;

    /// With its runs cut wherever the load changes.
    [[nodiscard]] NodePool by_load(const NodePool& pool) const;

    /// The running and suspended jobs that the source shows.
    [[nodiscard]] std::span<const JobRecord* const> jobs_on(Index at) const;

private:
    struct Row {
        const Node* node = nullptr;
        std::vector<ReservedPart> reserved;
        /// The position after the last node with the same load.
        Index load_end = 0;
    };

    void index_names();
    void mark_reserved(Index position, const Reservation& reservation);
    void sort_into_runs();
    /// Calls `visit` with each name's position, or `no_index`; false if the list is malformed.
    bool for_each_named(std::string_view host_list, auto visit) const;

    const Snapshot& snapshot_;
    std::vector<Row> rows_;
    std::unordered_map<std::string_view, Index> by_name_;
    std::vector<NodePool> pools_;
    /// Filled when it is first needed.
    mutable std::vector<std::vector<const JobRecord*>> jobs_;
};

}  // namespace fairway
