// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <map>

#include "report/import/import.hpp"

namespace fairway {

/// An option of `fairway import` that only one importer takes.
struct ImportOption {
    const char* name;
    /// Such as "FILE"; null for a flag.
    const char* value_name;
    const char* help;
};

/// The options that were given, by name.
using ImportArguments = std::map<std::string, std::string, std::less<>>;

struct Importer {
    std::vector<ImportOption> options;
    /// `path` may be "-". Throws `InputError`, or `std::invalid_argument` for a bad argument.
    Import (*read)(const std::string& path, const ImportArguments& arguments) = nullptr;
};

/// By the name of the policy. src/policies defines it.
[[nodiscard]] const std::map<std::string_view, Importer>& importers();

}  // namespace fairway
