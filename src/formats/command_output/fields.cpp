// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/command_output/fields.hpp"

#include <algorithm>
#include <charconv>

namespace fairway::command_output {

std::string_view text_in(std::string_view value) {
    return value == "(null)" ? std::string_view{} : value;
}

Time time_in(std::string_view value) {
    std::uint32_t seconds = 0;
    std::from_chars(value.data(), value.data() + value.size(), seconds);
    return from_epoch(seconds);
}

Bracketed::Bracketed(std::string_view value) : plain(value) {
    const std::size_t open = value.rfind('(');
    if (open == std::string_view::npos || !value.ends_with(')')) return;
    plain = value.substr(0, open);
    bracketed = value.substr(open + 1, value.size() - open - 2);
}

std::vector<std::string_view> records_of(std::string_view text, std::string_view start) {
    const std::string later = "\n" + std::string{start};
    std::vector<std::string_view> records;
    std::size_t first = text.starts_with(start) ? 0 : text.find(later);
    while (first != std::string_view::npos) {
        if (text[first] == '\n') ++first;
        const std::size_t end = text.find(later, first);
        records.push_back(text.substr(first, end - first));
        first = end;
    }
    return records;
}

Fields::Fields(std::string_view text) {
    constexpr std::size_t usual_count = 96;
    fields_.reserve(usual_count);
    const char* const end = text.data() + text.size();
    bool continues = false;
    for (const char* at = text.data(); at != end;) {
        if (*at == ' ' || *at == '\n') {
            continues = continues && *at == ' ';
            ++at;
            continue;
        }
        const char* const word = at;
        while (at != end && *at != '=' && *at != ' ' && *at != '\n') ++at;
        const char* const equals = at;
        while (at != end && *at != ' ' && *at != '\n') ++at;
        if (equals != at) {
            fields_.push_back({{word, equals}, {equals + 1, at}});
            continues = true;
        } else if (continues) {
            fields_.back().value = {fields_.back().value.data(), at};
        }
    }
}

std::optional<std::string_view> Fields::find(std::string_view key) const {
    std::size_t at = next_;
    for (std::size_t left = fields_.size(); left > 0; --left, ++at) {
        if (at == fields_.size()) at = 0;
        if (fields_[at].key != key) continue;
        next_ = at;
        return text_in(fields_[at].value);
    }
    return std::nullopt;
}

std::string_view Fields::operator[](std::string_view key) const {
    if (const auto value = find(key)) return *value;
    throw Unreadable("a record has no " + std::string{key});
}

SeparatedRows::SeparatedRows(std::string_view text, std::string_view separator, std::size_t columns)
    : rest_(text), separator_(separator), cells_(columns) {}

bool SeparatedRows::next() {
    if (rest_.empty()) return false;
    for (std::string_view& cell : cells_) {
        const std::size_t end = rest_.find(separator_);
        if (end == std::string_view::npos) throw Unreadable("a row has too few fields");
        cell = rest_.substr(0, end);
        rest_.remove_prefix(end + separator_.size());
    }
    if (!rest_.starts_with('\n')) throw Unreadable("a row does not end after its last field");
    rest_.remove_prefix(1);
    return true;
}

std::vector<std::vector<std::string_view>> parsable_rows(std::string_view text,
                                                         std::size_t columns) {
    std::vector<std::vector<std::string_view>> rows;
    for (const std::string_view line : words_of(text, "\n")) {
        std::vector<std::string_view>& cells = rows.emplace_back(split(line, '|'));
        if (cells.size() < columns) throw Unreadable("a row has too few fields");
        cells.resize(columns);
        cells.back() = {cells.back().data(), line.data() + line.size()};
    }
    return rows;
}

}  // namespace fairway::command_output
