// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/holdings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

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
    /// The job has no other node, so this is no estimate.
    bool exact = false;
};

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
        : snapshot_(snapshot), nodes_(*snapshot.nodes), tenants_(nodes_.size()) {
        const auto& names = snapshot.cluster.tres;
        const auto gpu = std::ranges::find(names, "gres/gpu");
        if (gpu != names.end()) gpu_ = static_cast<Index>(gpu - names.begin());
        for (Index at = 0; at < nodes_.size(); ++at) by_name_.emplace(nodes_[at].name, at);
    }

    NodeLoad find() && {
        for (Index at = 0; at < snapshot_.jobs.size(); ++at) {
            if (!snapshot_.jobs[at].pending()) spread_job(at);
        }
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
        for (std::size_t at = 0; at < names.size(); ++at) {
            const auto node = by_name_.find(names[at]);
            if (node == by_name_.end()) continue;
            Load part = whole;
            for (std::uint64_t& amount : part)
                amount = (amount + names.size() - 1 - at) / names.size();
            if (record.suspended) {
                holdings.push_back(holding_of(node->second, part));
            } else {
                tenants_[node->second].push_back({job, part, names.size() == 1});
            }
        }
    }

    void settle_node(Index at) {
        const Node& node = nodes_[at];
        std::vector<Tenant>& tenants = tenants_[at];
        Load rest = load_in(node.allocated, gpu_);
        // What a job that is completing still has will be free in a moment.
        const bool sees_all = snapshot_.whole_queue && node.activity != NodeActivity::completing;
        for (std::size_t kind = 0; kind < rest.size() && !node.allocated.empty(); ++kind) {
            rest[kind] = fit_tenants(tenants, kind, rest[kind], sees_all);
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
