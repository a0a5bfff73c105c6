// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/input_error.hpp"
#include "cli/command.hpp"
#include "cli/source.hpp"
#include "model/site_view.hpp"

namespace fairway::cli::review {

/// Something that was read, and cannot be used.
struct Flaw {
    /// The rule of lint that it breaks.
    std::string_view rule;
    InputError error;
};

struct SiteReading {
    SiteView view;
    /// Each has left a default or a gap in `view`.
    std::vector<Flaw> flaws;
    /// The text of each file that has lines of its own in `view`, by the name that messages use.
    std::map<std::string, std::string> texts;
};

/// Where `lint` and `policy` learn of a site: from files of any kind, told apart by content and
/// put together, or else from the controller and the slurm.conf on this host.
class SiteFiles {
public:
    void declare(CLI::App& app);

    /// Throws `UsageError`, and `InputError` for a file that cannot be opened or is of no known
    /// kind.
    [[nodiscard]] SiteReading read() const;

private:
    std::vector<std::string> files_;
    Source source_;
};

}  // namespace fairway::cli::review
