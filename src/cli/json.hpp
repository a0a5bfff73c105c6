// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <nlohmann/json.hpp>

namespace fairway::cli {

/// Keeps an object's members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Prints the object `report` with `"schema": 1` first. Infinity and NaN become null, and bytes
/// that are not UTF-8 become U+FFFD.
void print_json(Json report);

}  // namespace fairway::cli
