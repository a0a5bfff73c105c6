// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "formats/import/import.hpp"

namespace fairway::cli {

/// Both print every setting, the warnings, and the paths that were written.
void print_import_report(const Import& import, const std::vector<std::string>& written);
void print_import_json(const Import& import, const std::vector<std::string>& written);

}  // namespace fairway::cli
