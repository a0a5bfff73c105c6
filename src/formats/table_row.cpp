// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/table_row.hpp"

#include <algorithm>

namespace fairway {

std::optional<char> table_separator(std::string_view header) {
    const std::size_t at = header.find_first_of("|\t;,");
    return at == std::string_view::npos ? std::nullopt : std::optional{header[at]};
}

std::vector<std::string_view>& TableRow::split(std::string_view line, std::string_view separator) {
    cells_.clear();
    unquoted_.clear();
    // Cells point into it, so it must not move as it grows.
    unquoted_.reserve(line.size());
    for (;; line.remove_prefix(separator.size())) {
        if (const auto quoted = take_quoted(line, separator)) {
            cells_.push_back(*quoted);
        } else {
            line.remove_prefix(cells_.emplace_back(line.substr(0, line.find(separator))).size());
        }
        if (line.empty()) return cells_;
    }
}

std::optional<std::string_view> TableRow::take_quoted(std::string_view& line,
                                                      std::string_view separator) {
    const std::size_t opening = separator.starts_with(' ') ? 0 : line.find_first_not_of(' ');
    if (opening >= line.size() || line[opening] != '"') return std::nullopt;
    const std::size_t start = unquoted_.size();
    std::size_t at = opening + 1;
    for (; at < line.size(); ++at) {
        if (line[at] == '"' && !line.substr(at).starts_with("\"\"")) break;
        unquoted_ += line[at];
        if (line[at] == '"') ++at;
    }
    const std::size_t end = std::min(line.find_first_not_of(' ', at + 1), line.size());
    if (at == line.size() || (end < line.size() && !line.substr(end).starts_with(separator))) {
        unquoted_.resize(start);
        return std::nullopt;
    }
    line.remove_prefix(end);
    return std::string_view{unquoted_}.substr(start);
}

}  // namespace fairway
