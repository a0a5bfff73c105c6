// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simulator/requests/shape.hpp"

namespace fairway::simulator {

/// What rules nodes out for a job, however idle they are.
struct NodeWishes {
    Index partition = 0;
    std::string features;
    /// Rising positions in `Scenario::nodes`. If `choice` is not empty, it may use only those.
    std::vector<Index> required;
    std::vector<Index> choice;
    std::vector<Index> excluded;
    /// On each node.
    std::vector<GresRequest> gres;
    std::uint32_t disk_mb = 0;
    std::uint32_t threads_per_core = 0;

    auto operator<=>(const NodeWishes&) const = default;
};

/// Makes one filter for all jobs with the same wishes.
class NodeFilters {
public:
    /// `scenario` must outlive it.
    explicit NodeFilters(const Scenario& scenario) : scenario_(&scenario) {}

    /// The result lives as long as this does.
    [[nodiscard]] const NodeFilter& of(const NodeWishes& wishes);

    /// Whether any node of the site has these features, or this GRES.
    [[nodiscard]] bool site_has(const std::string& features);
    [[nodiscard]] bool site_has(const GresRequest& gres);

private:
    [[nodiscard]] bool suits(Index node, const NodeWishes& wishes) const;

    const Scenario* scenario_;
    std::map<NodeWishes, NodeFilter> filters_;
    std::map<std::string, bool> features_;
    std::map<std::pair<std::string, std::string>, bool> gres_;
};

}  // namespace fairway::simulator
