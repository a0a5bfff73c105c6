// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Which entry points Slurm calls in a priority plugin, and with what. Each `priority_p_NAME` has a
// `priority_g_NAME` in Slurm's headers.

#include "slurm/compat/slurm.hpp"

extern "C" {
#define operator slurm_operator
#if __has_include("src/interfaces/priority.h")
#include "src/interfaces/priority.h"
#else
#include "src/common/slurm_priority.h"
#endif
#undef operator
}

namespace fairway::slurm {

// A name that may be undeclared can be tried only with arguments of a template's types.
template <typename... Arguments>
concept CallsThreadStart = requires(Arguments... all) {
    priority_g_thread_start(all...);
};
template <typename... Arguments>
concept CallsRecover = requires(Arguments... all) {
    priority_g_recover(all...);
};
template <typename... Arguments>
concept CallsCalcFsFactor = requires(Arguments... all) {
    priority_g_calc_fs_factor(all...);
};

enum class EntryPoint : std::uint8_t { init, recover, thread_start };

/// The first call that always comes after the jobs are loaded. From 23.02 `init` comes before them,
/// and a backup that takes over makes it without any lock. `thread_start` came with 23.11.6.
inline constexpr EntryPoint first_call_with_jobs = CallsThreadStart<> ? EntryPoint::thread_start
                                                   : CallsRecover<std::uint32_t>
                                                       ? EntryPoint::recover
                                                       : EntryPoint::init;

/// Whether sshare and slurmctld read the factor from the association under every algorithm, and do
/// not ask the plugin for it. sshare then prints it for users only.
inline constexpr bool stores_classic_factor = !CallsCalcFsFactor<long double, long double>;

template <typename Result, typename First, typename... Rest>
First first_parameter(Result (*)(First, Rest...));

/// What `get_priority_factors_list` gets first: sprio's request, which the viewer's uid follows, or
/// that uid alone.
using SprioArgument = decltype(first_parameter(priority_g_get_priority_factors_list));

}  // namespace fairway::slurm
