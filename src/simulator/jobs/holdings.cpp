// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/holdings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "model/resources/hostlist.hpp"
#include "rules/nodes/demand.hpp"

namespace fairway::simulator {
namespace {

/// CPUs, GPUs and memory.
using Load = std::array<std::uint64_t, 3>;

/// One job on one node.
struct Tenant {
    Index job = 0;
    Load load{};
    bool exact = false;
};

/// The part of a job for which it is not yet known which node has what.
struct Unsettled {
    Load load{};
    std::size_t nodes = 0;
    /// Each node that is shown, and its position among that node's tenants.
    std::vector<std::pair<Index, std::size_t>> seats;
};

void take_away(Load& load, const Load& part) {
    for (std::size_t kind = 0; kind < load.size(); ++kind)
        load[kind] -= std::min(load[kind], part[kind]);
}

Load load_in(const std::vector<std::uint64_t>& tres, Index gpu) {
    return {amount_in(tres, tres_index::cpu), amount_in(tres, gpu),
            amount_in(tres, tres_index::memory)};
}

Holding holding_of(Index node, const Load& load) {
    return {node, static_cast<std::uint32_t>(load[0]), static_cast<std::uint32_t>(load[1]),
            load[2]};
}

/// Shares out what the exact ones leave of `used` among the others. Returns what nobody has.
std::uint64_t fit_tenants(std::vector<Tenant>& tenants, std::size_t kind, std::uint64_t used,
                          bool sees_all) {
    std::uint64_t estimated = 0;
    for (const Tenant& tenant : tenants) {
        if (tenant.exact) {
            used -= std::min(used, tenant.load[kind]);
        } else {
            estimated += tenant.load[kind];
        }
    }
    if (!sees_all && used >= estimated) return used - estimated;
    for (Tenant& tenant : tenants) {
        std::uint64_t& amount = tenant.load[kind];
        if (tenant.exact || amount == 0) continue;
        const double part = static_cast<double>(amount) / static_cast<double>(estimated);
        estimated -= amount;
        amount = std::min(used,
                          static_cast<std::uint64_t>(std::round(part * static_cast<double>(used))));
        used -= amount;
    }
    return used;
}

class LoadFinder {
public:
    explicit LoadFinder(const Snapshot& snapshot)
        : snapshot_(snapshot),
          nodes_(*snapshot.nodes),
          tenants_(nodes_.size()),
          unsettled_on_(nodes_.size()) {
        const auto& names = snapshot.cluster.tres;
        const auto gpu = std::ranges::find(names, "gres/gpu");
        if (gpu != names.end()) gpu_ = static_cast<Index>(gpu - names.begin());
        for (Index at = 0; at < nodes_.size(); ++at) by_name_.emplace(nodes_[at].name, at);
    }

    NodeLoad find() && {
        for (Index at = 0; at < snapshot_.jobs.size(); ++at) {
            if (!snapshot_.jobs[at].pending()) spread_job(at);
        }
        deduce_parts();
        for (Unsettled& job : unsettled_) estimate_parts(job);
        for (Index at = 0; at < nodes_.size(); ++at) settle_node(at);
        return std::move(result_);
    }

private:
    /// Empty if the list is malformed.
    std::vector<std::string> names_in(const std::string& list) {
        try {
            std::vector<std::string> names = expand_hostlist(list, names_left_);
            names_left_ -= names.size();
            return names;
        } catch (const std::invalid_argument&) {
            return {};
        }
    }

    void spread_job(Index position) {
        const JobRecord& record = snapshot_.jobs[position];
        const auto job = static_cast<Index>(result_.jobs.size());
        auto& holdings = result_.jobs.emplace_back(position, std::vector<Holding>{}).second;
        Load whole = load_in(record.tres, gpu_);
        if (whole[0] == 0) whole = {record.job.cpus, 0, record.job.memory_mb};
        const std::vector<std::string> names = names_in(record.nodes);
        Unsettled& rest = unsettled_.emplace_back(Unsettled{whole, names.size()});
        for (const std::string& name : names) {
            const auto node = by_name_.find(name);
            if (node == by_name_.end()) continue;
            if (record.suspended) {
                holdings.push_back(holding_of(node->second, take_part(rest)));
            } else {
                rest.seats.emplace_back(node->second, tenants_[node->second].size());
                tenants_[node->second].push_back({.job = job});
                ++unsettled_on_[node->second];
            }
        }
    }

    static Load take_part(Unsettled& job) {
        Load part = job.load;
        for (std::uint64_t& amount : part) amount = (amount + job.nodes - 1) / job.nodes;
        --job.nodes;
        take_away(job.load, part);
        return part;
    }

    /// What a job that is completing still has will be free in a moment.
    [[nodiscard]] bool sees_all_on(const Node& node) const {
        return snapshot_.whole_queue && node.activity != NodeActivity::completing;
    }

    void settle(Index node, Tenant& tenant, Load load) {
        Unsettled& job = unsettled_[tenant.job];
        for (std::size_t kind = 0; kind < load.size(); ++kind)
            tenant.load[kind] = std::min(load[kind], job.load[kind]);
        tenant.exact = true;
        take_away(job.load, tenant.load);
        if (--job.nodes == 1) last_parts_.push_back(tenant.job);
        if (--unsettled_on_[node] == 1) last_tenants_.push_back(node);
    }

    void settle_last_part(const Unsettled& job) {
        for (const auto& [node, seat] : job.seats) {
            if (!tenants_[node][seat].exact) settle(node, tenants_[node][seat], job.load);
        }
    }

    void settle_last_tenant(Index node) {
        if (!sees_all_on(nodes_[node]) || nodes_[node].allocated.empty()) return;
        Load rest = load_in(nodes_[node].allocated, gpu_);
        for (const Tenant& tenant : tenants_[node]) take_away(rest, tenant.load);
        const auto last = std::ranges::find(tenants_[node], false, &Tenant::exact);
        if (last != tenants_[node].end()) settle(node, *last, rest);
    }

    /// A job's last node has what its others leave of it, and a node's last job likewise.
    void deduce_parts() {
        for (Index job = 0; job < unsettled_.size(); ++job) {
            if (unsettled_[job].nodes == 1) last_parts_.push_back(job);
        }
        for (Index node = 0; node < nodes_.size(); ++node) {
            if (unsettled_on_[node] == 1) last_tenants_.push_back(node);
        }
        while (!last_parts_.empty() || !last_tenants_.empty()) {
            for (const Index job : std::exchange(last_parts_, {}))
                settle_last_part(unsettled_[job]);
            for (const Index node : std::exchange(last_tenants_, {})) settle_last_tenant(node);
        }
    }

    void estimate_parts(Unsettled& job) {
        for (const auto& [node, seat] : job.seats) {
            if (!tenants_[node][seat].exact) tenants_[node][seat].load = take_part(job);
        }
    }

    void settle_node(Index at) {
        const Node& node = nodes_[at];
        std::vector<Tenant>& tenants = tenants_[at];
        Load rest = load_in(node.allocated, gpu_);
        for (std::size_t kind = 0; kind < rest.size() && !node.allocated.empty(); ++kind) {
            rest[kind] = fit_tenants(tenants, kind, rest[kind], sees_all_on(node));
        }
        if (gpu_ == no_index) rest[1] = place_untracked_gpus(node, tenants);
        if (!snapshot_.whole_queue && rest != Load{})
            result_.unseen.push_back(holding_of(at, rest));
        for (const Tenant& tenant : tenants)
            result_.jobs[tenant.job].second.push_back(holding_of(at, tenant.load));
    }

    /// Where GPUs are no TRES, no job says that it has any. They stay taken until the last ends.
    std::uint64_t place_untracked_gpus(const Node& node, std::vector<Tenant>& tenants) const {
        std::uint64_t gpus = 0;
        for (const Gres& gres : node.gres) gpus += gres.name == "gpu" ? gres.allocated : 0;
        if (tenants.empty()) return gpus;
        std::ranges::max_element(tenants, {}, [&](const Tenant& tenant) {
            return snapshot_.jobs[result_.jobs[tenant.job].first].end;
        })->load[1] = gpus;
        return 0;
    }

    const Snapshot& snapshot_;
    const std::vector<Node>& nodes_;
    /// By node.
    std::vector<std::vector<Tenant>> tenants_;
    std::vector<std::size_t> unsettled_on_;
    /// Indexed like `NodeLoad::jobs`.
    std::vector<Unsettled> unsettled_;
    /// The jobs and the nodes that have one unsettled part left.
    std::vector<Index> last_parts_;
    std::vector<Index> last_tenants_;
    std::unordered_map<std::string_view, Index> by_name_;
    Index gpu_ = no_index;
    std::size_t names_left_ = 10'000'000;
    NodeLoad result_;
};

}  // namespace

NodeLoad load_of(const Snapshot& snapshot) {
    return LoadFinder{snapshot}.find();
}

}  // namespace fairway::simulator
