// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace fairway {

/// One `Key=Value`, without quotes. Keys keep their letter case, and are compared without it.
struct Assignment {
    std::string key;
    std::string value;
    std::size_t line = 0;
};

/// One logical line, never empty. The first key says what the line is about.
using Record = std::vector<Assignment>;

/// fairway.conf as written; the chosen policy gives it meaning.
struct PolicyTables {
    /// The file's name, for messages.
    std::string file;
    std::vector<Record> records;
};

}  // namespace fairway
