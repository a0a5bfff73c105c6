// SPDX-License-Identifier: GPL-2.0-or-later
#include <array>

#include "report/import/import.hpp"
#include "report/policy_report.hpp"

namespace fairway {

// FAIRWAY_IMPORTERS is like FAIRWAY_POLICIES, for the policies that have an import folder.
#define POLICY(name, state_id)        \
    namespace name {                  \
    extern const PolicyReport report; \
    Importer importer();              \
    }
FAIRWAY_POLICIES
#undef POLICY

std::span<const PolicyReport* const> policy_reports() {
#define POLICY(name, state_id) &name::report,
    static constexpr std::array all{FAIRWAY_POLICIES};
#undef POLICY
    return all;
}

const std::map<std::string_view, Importer>& importers() {
#define POLICY(name, state_id) {#name, name::importer()},
    static const std::map<std::string_view, Importer> all{FAIRWAY_IMPORTERS};
#undef POLICY
    return all;
}

}  // namespace fairway
