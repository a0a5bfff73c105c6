// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What Slurm's library offers its own commands, where that differs between releases.

#include <getopt.h>

#include "slurm/compat/list.hpp"

extern "C" {
#define operator slurm_operator  // NOLINT(clang-diagnostic-keyword-macro)
// From 26.05 a function has a parameter of this name.
#define template slurm_template  // NOLINT(clang-diagnostic-keyword-macro)
#include "src/common/proc_args.h"
#include "src/common/slurm_protocol_pack.h"
#if FAIRWAY_SLURM_SINCE(23, 11)
#include "src/interfaces/data_parser.h"
#include "src/interfaces/serializer.h"
#endif
#if FAIRWAY_SLURM_SINCE(26, 5)
#include "src/common/sercli.h"
#endif
#undef template
#undef operator

#if FAIRWAY_SLURM_SINCE(23, 2)
// Its header, slurm_opt.h, brings in most of srun.
void suggest_completion(option* options, const char* query);
#endif
}

namespace fairway::slurm {

/// The `slurmdb_cluster_rec_t` that `-M NAMES` means; null if there is none.
[[nodiscard]] inline OwnedList find_clusters(char* names) {
#if FAIRWAY_SLURM_SINCE(24, 5)
    RawList* found = nullptr;
    const bool failed = slurm_get_cluster_info(&found, names, 0) != SLURM_SUCCESS;
    OwnedList clusters{found};
    return failed ? nullptr : std::move(clusters);
#else
    return OwnedList{slurmdb_get_info_cluster(names)};
#endif
}

/// For what `slurm_load_ctl_conf` gave.
#if FAIRWAY_SLURM_SINCE(26, 5)
inline constexpr auto free_configuration = slurm_free_conf;
#else
inline constexpr auto free_configuration = slurm_free_ctl_conf;
#endif

/// False if this release has no `--autocomplete`.
[[nodiscard]] inline bool complete_option([[maybe_unused]] option* options,
                                          [[maybe_unused]] const char* word) {
#if FAIRWAY_SLURM_SINCE(23, 2)
    suggest_completion(options, word);
#endif
    return FAIRWAY_SLURM_SINCE(23, 2);
}

/// Whether sshare prints the controller's factor under every algorithm, and for users only.
inline constexpr bool controller_stores_factor = FAIRWAY_SLURM_SINCE(25, 11);

/// Whether the names of `-A` and `-o` may have spaces around them.
inline constexpr bool trims_names = FAIRWAY_SLURM_SINCE(25, 5);

inline constexpr bool serialises_shares = FAIRWAY_SLURM_SINCE(23, 11);

#if FAIRWAY_SLURM_SINCE(23, 11)
/// Prints `shares` as `sshare --json` or `--yaml` does. Returns Slurm's error number, or 0.
[[nodiscard]] inline int print_serialised(shares_response_msg_t* shares, bool yaml,
                                          const char* parser, int argc, char** argv) {
    const char* const type = yaml ? MIME_TYPE_YAML : MIME_TYPE_JSON;
#if FAIRWAY_SLURM_SINCE(25, 5)
    serializer_required(type);
#else
    if (serializer_g_init(yaml ? MIME_TYPE_YAML_PLUGIN : MIME_TYPE_JSON_PLUGIN, nullptr) != 0) {
        fatal("Slurm's serializer plugin for %s is not installed", type);
    }
#endif
    int result = SLURM_SUCCESS;
    DATA_DUMP_CLI_SINGLE(OPENAPI_SHARES_RESP, shares, argc, argv, nullptr, type, parser, result);
    return result;
}
#else
[[nodiscard]] inline int print_serialised(shares_response_msg_t* /*shares*/, bool /*yaml*/,
                                          const char* /*parser*/, int /*argc*/, char** /*argv*/) {
    return ESLURM_NOT_SUPPORTED;
}
#endif

}  // namespace fairway::slurm
