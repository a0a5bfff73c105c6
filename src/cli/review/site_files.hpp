// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"

namespace fairway::cli::review {

/// The arguments by which `lint` and `policy` learn of a site.
inline void add_site_files(CLI::App& app, std::vector<std::string>& files, Source& source) {
    app.add_option("FILE", files,
                   "slurm.conf, fairway.conf, a snapshot, or saved output of 'scontrol show "
                   "config', 'sacctmgr dump' or sshare; - for standard input")
        ->type_name("");
    add_source(app, source);
}

}  // namespace fairway::cli::review
