// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdexcept>

#include "engine/policy.hpp"
#include "policies/htcondor/rank/htcondor.hpp"
#include "policies/maui/rank/maui.hpp"
#include "policies/multifactor/rank/interleave.hpp"
#include "policies/multifactor/rank/multifactor.hpp"

namespace fairway {

std::span<const PolicyKind> policy_kinds() {
    static constexpr PolicyKind all[] = {
        {default_policy, 0,
         [](const Cluster& cluster) {
             return cluster.settings.parameters.interleave ? interleave::make_policy()
                                                           : multifactor::make_policy();
         }},
        {"htcondor", 1,
         [](const Cluster& cluster) { return htcondor::make_policy(cluster.tables); }},
        {"maui", 2, [](const Cluster& cluster) { return maui::make_policy(cluster.tables); }},
    };
    return all;
}

PolicyNames policy_names() {
    // Never freed: slurmctld can exit while a thread is in the plugin.
    static const auto& names = *[] {
        auto* const all = new std::vector<std::string_view>;
        for (const PolicyKind& kind : policy_kinds()) all->push_back(kind.name);
        return all;
    }();
    return names;
}

const PolicyKind& policy_named(std::string_view name) {
    for (const PolicyKind& kind : policy_kinds()) {
        if (kind.name == name) return kind;
    }
    throw std::invalid_argument("this release has no policy=" + std::string{name});
}

const PolicyKind& policy_saved_as(std::uint8_t state_id) {
    for (const PolicyKind& kind : policy_kinds()) {
        if (kind.state_id == state_id) return kind;
    }
    throw std::invalid_argument("this release has no policy number " + std::to_string(state_id));
}

std::unique_ptr<Policy> make_policy(const Cluster& cluster) {
    return policy_named(cluster.settings.parameters.policy).make(cluster);
}

}  // namespace fairway
