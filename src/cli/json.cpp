// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/json.hpp"

#include <utility>

#include "cli/terminal.hpp"

namespace fairway::cli {

void print_json(Json report) {
    Json whole = {{"schema", 1}};
    for (const auto& member : report.items()) whole[member.key()] = std::move(member.value());
    // Escaping all but ASCII also keeps 8-bit control characters from a terminal.
    print(whole.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
    print("\n");
}

}  // namespace fairway::cli
