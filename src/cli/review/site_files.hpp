// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "sources/site_reading.hpp"

namespace fairway::cli::review {

/// The arguments by which `lint` and `policy` learn of a site.
class SiteFiles {
public:
    void declare(CLI::App& app) {
        app.add_option("FILE", files_,
                       "slurm.conf, fairway.conf, a snapshot, or saved output of 'scontrol show "
                       "config', 'sacctmgr dump' or sshare; - for standard input")
            ->type_name("");
        add_source(app, source_);
    }

    [[nodiscard]] SiteReading read() const { return read_site(files_, source_); }

private:
    std::vector<std::string> files_;
    Source source_;
};

}  // namespace fairway::cli::review
