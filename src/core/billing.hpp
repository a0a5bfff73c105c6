// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>

#include "model/cluster.hpp"

namespace fairway {

/// What a job with these TRES is billed each second, before UsageFactor: its CPUs, unless the
/// partition has TRESBillingWeights. `tres` is indexed like `cluster.tres`.
[[nodiscard]] BillingRate billing_rate(const Cluster& cluster, Index partition,
                                       std::span<const std::uint64_t> tres);

/// The same with the UsageFactor of `qos`, which may be `no_index`.
[[nodiscard]] BillingRate billing_rate(const Cluster& cluster, Index partition, Index qos,
                                       std::span<const std::uint64_t> tres);

}  // namespace fairway
