// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/requests/requests.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "core/billing.hpp"
#include "rules/defaults.hpp"
#include "rules/nodes/features.hpp"

namespace fairway::simulator {
namespace {

/// `resources` spread evenly over `nodes` nodes.
Shape spread_evenly(const Resources& resources, std::uint32_t nodes, bool counts_memory) {
    const auto part = [&](auto whole) { return (whole + nodes - 1) / nodes; };
    const Amount each{.cpus = part(resources.cpus),
                      .gpus = part(resources.gpus),
                      .memory_mb = counts_memory ? part(resources.memory_mb) : 0};
    return {.nodes = nodes,
            .each = each,
            .spare_cpus = each.cpus * nodes - resources.cpus,
            .spare_gpus = each.gpus * nodes - resources.gpus};
}

/// The GRES among a job's other TRES that its nodes must each have a part of. Where it has GPUs of
/// several types, the trace does not say which node had which.
std::vector<GresRequest> recorded_gres(const Resources& resources) {
    std::vector<GresRequest> found;
    for (const auto& [name, amount] : resources.others) {
        if (amount == 0 || !name.starts_with("gres/")) continue;
        for (GresRequest& gres : parse_gres_requests(name + ":1", GresPer::job)) {
            gres.count = amount;
            if (gres.name == "gpu" && amount < resources.gpus) continue;
            // Slurm counts one of a type under its bare name too, which sorts first.
            if (!found.empty() && found.back().name == gres.name && found.back().type.empty()) {
                found.pop_back();
            }
            found.push_back(std::move(gres));
        }
    }
    return found;
}

/// A trace does not tell, and most jobs that had one node gave -N1 or -n1.
bool is_held_to_one_node(const JobShape* asked, const Shape& shape, const Partition& partition) {
    if (shape.nodes != 1) return false;
    return asked == nullptr || asked->max_nodes == 1 || asked->tasks == 1 ||
           (partition.rules && partition.rules->max_nodes == 1U);
}

}  // namespace

RequestBook::RequestBook(const Scenario& scenario)
    : scenario_(&scenario), names_(scenario), filters_(scenario), left_out_(scenario) {}

Index RequestBook::of(const Resources& resources, const Requirements& requirements, Index partition,
                      const JobShape* shape) {
    if (shape == nullptr && requirements.shape) shape = &*requirements.shape;
    Request& request = *requests_.emplace_back(std::make_unique<Request>());
    request.nodes_requested = resources.nodes > 0;
    request.is_recorded = shape == nullptr;
    NodeWishes wishes = wishes_of(requirements, request);
    wishes.partition = partition;
    request.shape = shape != nullptr ? asked_shape(*shape, std::move(wishes))
                                     : recorded_shape(resources, std::move(wishes));
    request.shape.whole_nodes = request.shape.whole_nodes || requirements.exclusive;
    const NodeFilter& filter = *request.shape.filter;
    request.shape.takes_first_fit =
        scenario_->site.slurm_version >= "26.05" && filter.required.empty() &&
        is_held_to_one_node(shape, request.shape, scenario_->site.cluster.partitions[partition]);
    const auto will_do = [&](Index node) {
        return filter.usable[node] && scenario_->nodes[node].size.holds(request.shape.each);
    };
    if (request.shape.nodes == 0 || !std::ranges::all_of(filter.required, will_do)) {
        request.obstacle = "fit no node";
    }
    add_reservations(requirements.reservation, request);
    add_licences(requirements.licences, request);
    if (!request.obstacle.empty()) request.shape.nodes = 0;
    request.is_plain =
        request.shape.elastic == nullptr && filter.required.empty() && request.licences.empty();
    add_tres(resources, request);
    return static_cast<Index>(requests_.size() - 1);
}

NodeWishes RequestBook::wishes_of(const Requirements& requirements, Request& request) {
    NodeWishes wishes{.features = requirements.features,
                      .excluded = names_.find_all(requirements.excluded_nodes).nodes};
    if (!wishes.features.empty() && request.is_recorded && !filters_.site_has(wishes.features)) {
        left_out_.add(Omission::unknown_feature, std::exchange(wishes.features, {}));
    }
    if (!meets_constraint(wishes.features, {})) {
        left_out_.add(Omission::counted_feature, wishes.features);
    }
    NodeNames::Found required = names_.find_all(requirements.required_nodes);
    if (required.is_whole) {
        wishes.required = std::move(required.nodes);
    } else if (request.is_recorded) {
        left_out_.add(Omission::unknown_node, requirements.required_nodes);
    } else {
        request.obstacle = "fit no node";
    }
    return wishes;
}

const NodeFilter& RequestBook::filter_for(NodeWishes wishes, std::uint32_t least,
                                          std::uint32_t most) {
    if (most > 1 && wishes.features.find('[') != std::string::npos &&
        meets_constraint(wishes.features, {})) {
        left_out_.add(Omission::matching_feature, wishes.features);
    }
    if (wishes.required.size() >= most) wishes.choice = wishes.required;
    // Newer releases choose among the named nodes if there are more than the job must have.
    if (wishes.required.size() > least) wishes.choice = std::exchange(wishes.required, {});
    return filters_.of(wishes);
}

Shape RequestBook::recorded_shape(const Resources& resources, NodeWishes wishes) {
    const Scenario& scenario = *scenario_;
    const PartitionNodes& partition = scenario.partitions[wishes.partition];
    const auto named = static_cast<std::uint32_t>(wishes.required.size());
    const std::uint32_t recorded = resources.nodes > 0 ? resources.nodes : named;
    for (GresRequest& gres : recorded_gres(resources)) {
        if (filters_.site_has(gres)) {
            gres.count = std::max<std::uint64_t>(gres.count / std::max(recorded, 1U), 1);
            // With no count of nodes, its GPUs may be spread, and `Amount` counts them.
            if (recorded == 0 && gres.name == "gpu") gres.count = 1;
            wishes.gres.push_back(std::move(gres));
        } else if (gres.name == "gpu") {
            left_out_.add(Omission::unknown_gpu_type, gres.type);
        }
    }
    Shape shape{.partition = wishes.partition, .nodes = 0};
    shape.filter = &filter_for(std::move(wishes), recorded, recorded > 0 ? recorded : any_number);

    const auto& kinds = shape.filter->kinds;
    const std::size_t most =
        std::min<std::size_t>(partition.nodes.size(), recorded > 0 ? recorded : resources.cpus);
    const std::uint32_t widest = kinds.empty() ? 1 : scenario.nodes[kinds.back().node].size.cpus;
    const std::uint32_t least = std::max({recorded, resources.cpus / std::max(widest, 1U), 1U});
    for (std::uint32_t nodes = least; nodes <= most; ++nodes) {
        Shape even = spread_evenly(resources, nodes, scenario.scheduler.counts_memory);
        std::size_t able = 0;
        for (const NodeFilter::Kind& kind : kinds) {
            able += scenario.nodes[kind.node].size.holds(even.each) ? kind.count : 0;
        }
        if (able < nodes) continue;
        even.partition = shape.partition;
        even.filter = shape.filter;
        even.whole_nodes = partition.exclusive || scenario.scheduler.whole_nodes;
        return even;
    }
    return shape;
}

Shape RequestBook::asked_shape(const JobShape& asked, NodeWishes wishes) {
    auto elastic = std::make_unique<Elastic>(*scenario_, asked, wishes.partition);
    const Demand& demand = elastic->demand();
    if (!demand.unmodelled.empty()) left_out_.add(Omission::option, demand.unmodelled);
    if (asked.sharing == Sharing::same_user) left_out_.add(Omission::option, "--exclusive=user");
    wishes.disk_mb = demand.disk_mb;
    wishes.threads_per_core = demand.threads_needed;
    for (const GresDemand& gres : demand.gres) {
        if (gres.name != "gpu") {
            const std::uint64_t part = (gres.in_all + demand.min_nodes - 1) / demand.min_nodes;
            wishes.gres.push_back({gres.name, gres.type, part});
        } else if (!gres.type.empty()) {
            wishes.gres.push_back({gres.name, gres.type, gres.on_each_node});
        }
    }
    const Totals& totals = elastic->totals();
    const Shape shape =
        elastic->shape_on(filter_for(std::move(wishes), totals.min_nodes, totals.max_nodes));
    if (shape.elastic != nullptr) elastics_.push_back(std::move(elastic));
    return shape;
}

void RequestBook::add_reservations(std::string_view names, Request& request) {
    if (names.empty()) return;
    const Snapshot& site = scenario_->site;
    for (const std::string_view name : split(names, ',')) {
        const Index at = site.reservations ? position_named(*site.reservations, name) : no_index;
        if (at != no_index) {
            request.reservations.push_back(at);
        } else if (request.is_recorded) {
            left_out_.add(Omission::unknown_reservation, name);
        }
    }
    if (request.reservations.empty() && !request.is_recorded) {
        request.obstacle = "in a reservation that is not shown";
    }
}

void RequestBook::add_licences(std::string_view list, Request& request) {
    if (list.empty()) return;
    const Snapshot& site = scenario_->site;
    if (const std::size_t bar = list.find('|'); bar != std::string_view::npos) {
        left_out_.add(Omission::licence_choice, list);
        list = list.substr(0, bar);
    }
    for (const std::string_view entry : words_of(list, ",;")) {
        if (licences_named(site, entry).empty()) {
            left_out_.add(Omission::unknown_licence, entry.substr(0, entry.find_first_of(":=")));
        }
    }
    request.licences = licences_named(site, list);
    for (const LicenceCount& each : request.licences) {
        if (site.licences && each.count > (*site.licences)[each.licence].total) {
            request.obstacle = "need more licences than there are";
        }
    }
}

void RequestBook::add_tres(const Resources& resources, Request& request) const {
    const Cluster& cluster = scenario_->site.cluster;
    auto& tres = request.tres;
    for (const std::string& name : cluster.tres) {
        const auto other = resources.others.find(name);
        tres.push_back(name == "gres/gpu"                ? resources.gpus
                       : other != resources.others.end() ? other->second
                                                         : 0);
    }
    const Shape& shape = request.shape;
    tres[tres_index::cpu] = resources.cpus;
    if (!request.is_recorded) {
        tres[tres_index::cpu] =
            std::max<std::uint64_t>(resources.cpus, std::uint64_t{shape.nodes} * shape.each.cpus);
    }
    if (shape.whole_nodes) {
        const auto smallest = std::ranges::find_if(shape.filter->kinds, [&](NodeFilter::Kind kind) {
            return scenario_->nodes[kind.node].size.holds(shape.each);
        });
        const std::uint64_t each =
            smallest != shape.filter->kinds.end() ? scenario_->nodes[smallest->node].size.cpus : 0;
        tres[tres_index::cpu] = std::max(tres[tres_index::cpu], each * shape.nodes);
    }
    tres[tres_index::memory] = resources.memory_mb;
    tres[tres_index::node] = shape.nodes;
    constexpr double most_billing = 1e18;
    tres[tres_index::billing] = static_cast<std::uint64_t>(
        std::clamp(billing_rate(cluster, shape.partition, tres), 0.0, most_billing));
}

}  // namespace fairway::simulator
