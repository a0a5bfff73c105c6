// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "formats/import/import.hpp"

// An importer is one file in this folder that derives from `Importer` and registers itself:
//
//     const ImporterRegistration pbs_registration{"pbs", make_importer<PbsImporter>};

namespace fairway::cli {

class Importer {
public:
    virtual ~Importer() = default;

    /// Options of its own, which the other importers refuse.
    virtual void declare(CLI::App& /*app*/) {}

    /// `path` may be "-". Throws `InputError`.
    [[nodiscard]] virtual Import read(const std::string& path) const = 0;
};

using MakeImporter = std::unique_ptr<Importer> (*)();

template <typename Derived>
std::unique_ptr<Importer> make_importer() {
    return std::make_unique<Derived>();
}

/// By the word that chooses each.
[[nodiscard]] inline std::map<std::string_view, MakeImporter>& importers() {
    static std::map<std::string_view, MakeImporter> all;
    return all;
}

struct ImporterRegistration {
    ImporterRegistration(std::string_view name, MakeImporter make) noexcept {
        importers().emplace(name, make);
    }
};

}  // namespace fairway::cli
