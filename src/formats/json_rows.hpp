// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace fairway {

/// A kind of JSON file that is mostly a few long arrays.
struct JsonTables {
    /// The arrays' keys, and how many objects enclose them.
    std::vector<std::string_view> keys;
    std::size_t depth = 1;
    /// The bytes of keys and values that such a file has for each object, at the least. An absent
    /// member has its default, so `{}` could otherwise stand for hundreds of bytes of memory.
    std::ptrdiff_t bytes_for_an_object = 0;
    /// How to get a good file, to end a message with.
    std::string_view cure;
};

/// Gets the document so far, an array's key, and its next element.
using TakeJsonRow =
    std::function<void(const nlohmann::json&, const std::string&, const nlohmann::json&)>;

/// Parses clean text, and gives the document with its long arrays empty: their rows go to `take`
/// one at a time, since a whole document takes ten times its file's size. Lines around the JSON,
/// such as prompts, are passed over. Throws `InputError`.
[[nodiscard]] nlohmann::json parse_json_rows(std::string_view text, const std::string& file,
                                             const JsonTables& tables, const TakeJsonRow& take);

}  // namespace fairway
