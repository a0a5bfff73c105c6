// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/inquiry.hpp"

#include "config/parameters.hpp"
#include "core/standings.hpp"

namespace fairway::why {

Inquiry::Inquiry(const Snapshot& source)
    : snapshot(source),
      cluster(source.cluster),
      settings(source.cluster.settings),
      standings(completed_standings(source)),
      levels(source.cluster.tree),
      policy(source, standings),
      queue(source) {}

std::string Inquiry::policy_name() const {
    const Parameters& parameters = settings.parameters;
    const bool interleaves = parameters.interleave && parameters.policy == default_policy;
    return parameters.policy + (interleaves ? "+interleave" : "");
}

}  // namespace fairway::why
