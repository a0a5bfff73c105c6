// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.hpp"
#include "model/site_view.hpp"
#include "sources/source.hpp"

namespace fairway {

/// Something that was read, and that Slurm would not take.
struct Flaw {
    /// The rule of lint that it breaks.
    std::string_view rule;
    InputError error;
    /// False if it has left a default or a gap in the view.
    bool is_understood = false;
};

struct SiteReading {
    SiteView view;
    std::vector<Flaw> flaws;
    /// The text of each file that has lines of its own in `view`, by the name that messages use.
    std::map<std::string, std::string> texts;
};

/// Puts together `files` and those of `source`, of any kind, going on past their flaws. With none,
/// it asks the controller and reads the slurm.conf on this host. Throws `UsageError`, and
/// `InputError` for a file that cannot be opened or is of no known kind.
[[nodiscard]] SiteReading read_site(std::vector<std::string> files, const Source& source);

}  // namespace fairway
