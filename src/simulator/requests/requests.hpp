// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/trace.hpp"
#include "simulator/requests/elastic.hpp"
#include "simulator/requests/left_out.hpp"
#include "simulator/requests/node_filters.hpp"
#include "simulator/resources/licence_book.hpp"

namespace fairway::simulator {

/// What a job asks of the site in one partition.
struct Request {
    /// `shape.nodes` is 0 if it can never run there.
    Shape shape;
    /// Any nodes that have `shape.each` will do, and it needs no licence.
    bool is_plain = true;
    bool nodes_requested = false;
    /// It is a trace's, so it did run. It does without what the site turns out to lack.
    bool is_recorded = true;
    /// Why it can never run, such as "fit no node"; empty if it can.
    std::string_view obstacle;
    /// Indexed like `Cluster::tres`.
    std::vector<std::uint64_t> tres;
    /// Positions in `Snapshot::reservations`: it runs in one of them.
    std::vector<Index> reservations;
    std::vector<LicenceCount> licences;
};

/// The requests of a replay. They stay where they are as more are added.
class RequestBook {
public:
    /// `scenario` must outlive it.
    explicit RequestBook(const Scenario& scenario);

    /// Adds one. With no `shape`, the job is spread evenly over its recorded number of nodes, or
    /// else the fewest that hold it.
    Index of(const Resources& resources, const Requirements& requirements, Index partition,
             const JobShape* shape = nullptr);

    [[nodiscard]] const Request& operator[](Index at) const { return *requests_[at]; }
    [[nodiscard]] std::size_t size() const { return requests_.size(); }

    void leave_out(Omission kind, std::string_view name) { left_out_.add(kind, name); }

    /// What the schedulers do not model of the site and of these requests, as sentences.
    [[nodiscard]] std::vector<std::string> left_out() const { return left_out_.sentences(); }

private:
    [[nodiscard]] NodeWishes wishes_of(const Requirements& requirements, Request& request);
    [[nodiscard]] Shape recorded_shape(const Resources& resources, NodeWishes wishes);
    [[nodiscard]] Shape asked_shape(const JobShape& asked, NodeWishes wishes);
    /// For a job of `least` to `most` nodes.
    [[nodiscard]] const NodeFilter& filter_for(NodeWishes wishes, std::uint32_t least,
                                               std::uint32_t most);
    void add_reservations(std::string_view names, Request& request);
    void add_licences(std::string_view list, Request& request);
    void add_tres(const Resources& resources, Request& request) const;

    const Scenario* scenario_;
    NodeNames names_;
    NodeFilters filters_;
    LeftOut left_out_;
    std::vector<std::unique_ptr<Request>> requests_;
    std::vector<std::unique_ptr<Elastic>> elastics_;
};

}  // namespace fairway::simulator
