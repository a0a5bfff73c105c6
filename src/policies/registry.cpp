// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdexcept>

#include "engine/policy.hpp"

namespace fairway {

// The build defines FAIRWAY_POLICIES as a POLICY(name, state_id) for each `fairway_policy`.
#define POLICY(name, state_id)                                   \
    namespace name {                                             \
    std::unique_ptr<Policy> make_policy(const Cluster& cluster); \
    }
FAIRWAY_POLICIES
#undef POLICY

std::span<const PolicyKind> policy_kinds() {
#define POLICY(name, state_id) {#name, (state_id), name::make_policy},
    static constexpr PolicyKind all[] = {FAIRWAY_POLICIES};
#undef POLICY
    static_assert(all[0].name == default_policy);
    return all;
}

PolicyNames policy_names() {
#define POLICY(name, state_id) #name,
    static constexpr std::string_view all[] = {FAIRWAY_POLICIES};
#undef POLICY
    return all;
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
