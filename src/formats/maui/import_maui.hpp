// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "formats/import/import.hpp"
#include "formats/maui/statements.hpp"
#include "model/maui_terms.hpp"

namespace fairway::maui_cfg {

struct ImportOptions {
    /// Takes a line that begins with a credential's attribute as part of the line before it.
    bool rejoin = false;
    /// Maui's `FS.START` files, by their start.
    std::map<Time, SourceFile> history;
    /// Words that end a message with the nearest of some names; may be empty.
    std::function<std::string(std::string_view, const std::vector<std::string>&)> suggest;
};

/// Throws `InputError` past a limit, or if `file` holds nothing of Maui's.
///
/// The `line` of each assignment in `Import::policy` is the position, plus 1, of the setting that
/// it came from; 0 if there is none.
[[nodiscard]] Import import_maui(const std::string& file, Statements statements,
                                 const ImportOptions& options);

}  // namespace fairway::maui_cfg
