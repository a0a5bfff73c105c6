// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/htcondor/htcondor.hpp"
#include "policy/interleave/interleave.hpp"
#include "policy/maui/maui.hpp"
#include "policy/multifactor/multifactor.hpp"
#include "policy/policy.hpp"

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
