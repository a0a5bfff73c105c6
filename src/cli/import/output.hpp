// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "formats/import/import.hpp"

namespace fairway::cli {

/// Writes the three files into `folder`, which is made if need be, and returns their paths.
/// Unless `replace` is set, it throws before writing any if one exists with other contents. A
/// link is replaced, never followed.
std::vector<std::string> write_import(const Import& import, const std::string& folder,
                                      bool replace);

}  // namespace fairway::cli
