// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What Slurm's library offers its own commands, where that differs between releases.

#include <getopt.h>

#include "slurm/compat/list.hpp"
#include "slurm/compat/priority_interface.hpp"

extern "C" {
#define operator slurm_operator
// From 26.05 a function has a parameter of this name.
#define template slurm_template
#include "src/common/proc_args.h"
#include "src/common/slurm_protocol_pack.h"
#if __has_include("src/interfaces/data_parser.h")
#include "src/interfaces/data_parser.h"
#include "src/interfaces/serializer.h"
#endif
#if __has_include("src/common/sercli.h")
#include "src/common/sercli.h"
#endif
#undef template
#undef operator

// Null in a release that lacks it. Its header, slurm_opt.h, brings in most of srun.
[[gnu::weak]] void suggest_completion(option* options, const char* query);
}

namespace fairway::slurm {

/// The `slurmdb_cluster_rec_t` that `-M NAMES` means; null if there is none.
[[nodiscard]] OwnedList find_clusters(auto* names) {
    if constexpr (requires(RawList * found) { slurm_get_cluster_info(&found, names, 0); }) {
        RawList* found = nullptr;
        const bool failed = slurm_get_cluster_info(&found, names, 0) != SLURM_SUCCESS;
        OwnedList clusters{found};
        return failed ? nullptr : std::move(clusters);
    } else {
        return OwnedList{slurmdb_get_info_cluster(names)};
    }
}

/// For what `slurm_load_ctl_conf` gave.
template <typename Configuration>
void free_configuration(Configuration* configuration) {
    if constexpr (requires { slurm_free_ctl_conf(configuration); }) {
        slurm_free_ctl_conf(configuration);
    } else {
        slurm_free_conf(configuration);
    }
}

/// False if this release has no `--autocomplete`.
[[nodiscard]] inline bool complete_option(option* options, const char* word) {
    if (suggest_completion == nullptr) return false;
    suggest_completion(options, word);
    return true;
}

/// Whether the names of `-A` and `-o` may have spaces around them.
inline constexpr bool trims_names = FAIRWAY_SLURM_SINCE(25, 5);

#ifdef DATA_DUMP_CLI_SINGLE
inline constexpr bool serialises_shares = true;

void load_serialiser(const auto* type, [[maybe_unused]] const auto* plugin) {
    if constexpr (requires { serializer_required(type); }) {
        serializer_required(type);
    } else if (serializer_g_init(plugin, nullptr) != SLURM_SUCCESS) {
        fatal("Slurm's serializer plugin for %s is not installed", type);
    }
}

/// Prints `shares` as `sshare --json` or `--yaml` does. Returns Slurm's error number, or 0.
[[nodiscard]] inline int print_serialised(shares_response_msg_t* shares, bool yaml,
                                          const char* parser, int argc, char** argv) {
    const char* const type = yaml ? MIME_TYPE_YAML : MIME_TYPE_JSON;
    load_serialiser(type, yaml ? MIME_TYPE_YAML_PLUGIN : MIME_TYPE_JSON_PLUGIN);
    int result = SLURM_SUCCESS;
    DATA_DUMP_CLI_SINGLE(OPENAPI_SHARES_RESP, shares, argc, argv, nullptr, type, parser, result);
    return result;
}
#else
inline constexpr bool serialises_shares = false;

[[nodiscard]] inline int print_serialised(shares_response_msg_t* /*shares*/, bool /*yaml*/,
                                          const char* /*parser*/, int /*argc*/, char** /*argv*/) {
    return ESLURM_NOT_SUPPORTED;
}
#endif

}  // namespace fairway::slurm
