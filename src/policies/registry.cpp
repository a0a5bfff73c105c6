// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/policy.hpp"
#include "policies/htcondor/rank/htcondor.hpp"
#include "policies/maui/rank/maui.hpp"
#include "policies/multifactor/rank/interleave.hpp"
#include "policies/multifactor/rank/multifactor.hpp"

namespace fairway {

std::unique_ptr<Policy> make_policy(const Cluster& cluster) {
    const Parameters& parameters = cluster.settings.parameters;
    switch (parameters.policy) {
        case PolicyName::htcondor: return htcondor::make_policy(cluster.tables);
        case PolicyName::maui: return maui::make_policy(cluster.tables);
        case PolicyName::multifactor: break;
    }
    return parameters.interleave ? interleave::make_policy() : multifactor::make_policy();
}

}  // namespace fairway
