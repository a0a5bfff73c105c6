// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/settings.hpp"
#include "slurm/compat/slurm.hpp"

namespace fairway::slurm {

/// PriorityFlags, to which `announce_presence` may be writing in another thread.
[[nodiscard]] inline std::uint16_t priority_bits(const slurm_conf_t& conf) {
    return __atomic_load_n(&conf.priority_flags, __ATOMIC_RELAXED);
}

[[nodiscard]] inline PriorityFlags priority_flags(unsigned bits) {
    const auto has = [&](auto flag) { return (bits & flag) != 0; };
    PriorityFlags flags{.accrue_always = has(PRIORITY_FLAGS_ACCRUE_ALWAYS),
                        .calculate_running = has(PRIORITY_FLAGS_CALCULATE_RUNNING),
                        .increase_only = has(PRIORITY_FLAGS_INCR_ONLY),
                        .small_relative_to_time = has(PRIORITY_FLAGS_SIZE_RELATIVE),
                        .normalise_association = !has(PRIORITY_FLAGS_NO_NORMAL_ASSOC),
                        .normalise_partition = !has(PRIORITY_FLAGS_NO_NORMAL_PART),
                        .normalise_qos = !has(PRIORITY_FLAGS_NO_NORMAL_QOS),
                        .normalise_tres = !has(PRIORITY_FLAGS_NO_NORMAL_TRES)};
    if (!has(PRIORITY_FLAGS_FAIR_TREE)) {
        flags.algorithm =
            has(PRIORITY_FLAGS_DEPTH_OBLIVIOUS) ? Algorithm::depth_oblivious : Algorithm::classic;
    }
    if (has(PRIORITY_FLAGS_MAX_TRES)) flags.billing = BillingRule::max_tres;
#ifdef PRIORITY_FLAGS_MAX_TRES_GRES
    if (has(PRIORITY_FLAGS_MAX_TRES_GRES)) flags.billing = BillingRule::max_tres_plus_gres;
#endif
    return flags;
}

[[nodiscard]] inline ResetPeriod reset_period(unsigned code) {
    switch (code) {
        case PRIORITY_RESET_NOW: return ResetPeriod::now;
        case PRIORITY_RESET_DAILY: return ResetPeriod::daily;
        case PRIORITY_RESET_WEEKLY: return ResetPeriod::weekly;
        case PRIORITY_RESET_MONTHLY: return ResetPeriod::monthly;
        case PRIORITY_RESET_QUARTERLY: return ResetPeriod::quarterly;
        case PRIORITY_RESET_YEARLY: return ResetPeriod::yearly;
        default: return ResetPeriod::none;
    }
}

/// All but PriorityParameters and PriorityWeightTRES, which Slurm keeps as text.
[[nodiscard]] inline Settings priority_settings(const slurm_conf_t& conf) {
    return {.weights = {.age = conf.priority_weight_age,
                        .association = conf.priority_weight_assoc,
                        .fair_share = conf.priority_weight_fs,
                        .size = conf.priority_weight_js,
                        .partition = conf.priority_weight_part,
                        .qos = conf.priority_weight_qos},
            .flags = priority_flags(priority_bits(conf)),
            .half_life = Seconds{conf.priority_decay_hl},
            .max_age = Seconds{conf.priority_max_age},
            .calc_period = Seconds{conf.priority_calc_period},
            .reset_period = reset_period(conf.priority_reset_period),
            .dampening = conf.fs_dampening_factor,
            .favor_small = conf.priority_favor_small != 0};
}

}  // namespace fairway::slurm
