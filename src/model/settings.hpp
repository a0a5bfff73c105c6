// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "model/end_state.hpp"
#include "model/pools.hpp"

namespace fairway {

enum class Algorithm : std::uint8_t { fair_tree, classic, depth_oblivious };
enum class ResetPeriod : std::uint8_t { none, now, daily, weekly, monthly, quarterly, yearly };

/// How TRESBillingWeights combine: summed, `MAX_TRES`, or `MAX_TRES_GRES`.
enum class BillingRule : std::uint8_t { sum, max_tres, max_tres_plus_gres };

/// The `PriorityWeight…` settings.
struct Weights {
    std::uint32_t age = 0;
    std::uint32_t association = 0;
    std::uint32_t fair_share = 0;
    std::uint32_t size = 0;
    std::uint32_t partition = 0;
    std::uint32_t qos = 0;
    /// Indexed like `Cluster::tres`, or empty.
    std::vector<double> tres;
};

/// `PriorityFlags`.
struct PriorityFlags {
    Algorithm algorithm = Algorithm::fair_tree;
    BillingRule billing = BillingRule::sum;
    bool accrue_always = false;
    bool calculate_running = false;
    bool increase_only = false;
    bool small_relative_to_time = false;
    bool normalise_association = true;
    bool normalise_partition = true;
    bool normalise_qos = true;
    bool normalise_tres = true;
};

/// The policy that is Slurm's own formula, and needs no fairway.conf.
inline constexpr std::string_view default_policy = "multifactor";

/// What `policy=` may be set to.
using PolicyNames = std::span<const std::string_view>;

/// `PriorityParameters`.
struct Parameters {
    /// Replaces PriorityCalcPeriod.
    std::optional<Seconds> calc_period;
    /// In lower case.
    std::string policy{default_policy};
    bool interleave = false;
    /// Each name once. `Cluster::pools` has those that are in force.
    std::vector<PoolSetting> pools;
    /// A run that ends in one of these is refunded by itself.
    EndStates refund_states;
};

/// The `Priority…` settings of slurm.conf, with Slurm's defaults.
struct Settings {
    Weights weights;
    PriorityFlags flags;
    Parameters parameters;
    /// 0 means that usage never decays.
    Seconds half_life = std::chrono::days{7};
    Seconds max_age = std::chrono::days{7};
    Seconds calc_period = std::chrono::minutes{5};
    ResetPeriod reset_period = ResetPeriod::none;
    std::uint32_t dampening = 1;
    bool favor_small = false;

    /// The time between two cycles of Fairway's plugin.
    [[nodiscard]] Seconds period() const { return parameters.calc_period.value_or(calc_period); }
};

}  // namespace fairway
