// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/maui/import_maui.hpp"

#include "formats/maui/steps.hpp"

namespace fairway::maui_cfg {

Import import_maui(const std::string& file, Statements statements, const ImportOptions& options) {
    Site site = gather(file, std::move(statements), options);
    write_formula(site);
    write_history(site, options.history);
    write_credentials(site);
    write_qos_access(site);
    const bool preempts = write_qos_flags(site);
    write_limits(site);
    write_scheduler(site, preempts);
    write_partitions(site);
    return std::move(site.import);
}

}  // namespace fairway::maui_cfg
