// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>

#include "cli/command.hpp"
#include "model/snapshot.hpp"

namespace fairway::cli {

/// Where a report gets its data.
struct Source {
    /// `--from`: a file, or "-" for standard input. Empty for the live cluster.
    std::string from;
    /// `-M`: another cluster of the same slurmdbd.
    std::string cluster;
    /// `--config`: a slurm.conf, for a file that has no settings.
    std::string config;

    /// Offers the three options.
    void declare(CLI::App& app);
};

/// Leaving out the jobs spares the controller its two largest replies.
enum class Jobs : std::uint8_t { left_out, wanted };

/// Asks the controller, or reads a snapshot, saved sshare output, slurm.conf or `sacctmgr dump`,
/// told apart by content. The `has_…` members of the result say what the source held.
/// Throws `InputError` or `std::runtime_error` with a message for the user.
[[nodiscard]] Snapshot load_snapshot(const Source& source, Jobs jobs);

}  // namespace fairway::cli
