// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/json_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway {
namespace {

/// The library can drop rows by a callback too, but then takes quadratic time on other arrays.
struct JsonRowParser {
    using Json = nlohmann::json;

    bool null() { return scalar(nullptr); }
    bool boolean(bool value) { return scalar(value); }
    bool number_integer(Json::number_integer_t value) { return scalar(value); }
    bool number_unsigned(Json::number_unsigned_t value) { return scalar(value); }
    bool number_float(double value, const std::string& /*typed*/) { return scalar(value); }
    bool binary(Json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(Json::object(), 1); }
    bool start_array(std::size_t /*size*/) { return open(Json::array(), 4); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool string(std::string& value) {
        allowance += value.empty() ? -3 : std::ssize(value) + 1;
        return scalar(value);
    }

    bool key(std::string& name) {
        if (containers.size() == 1 && document.contains(name)) refuse("has a top-level key twice");
        allowance += std::ssize(name) + 3;
        last_key = name;
        return true;
    }

    bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception&) {
        failed_at = byte;
        return false;
    }

    [[noreturn]] void refuse(std::string_view cause, std::size_t line = 0) const {
        throw InputError(file, line, fmt::format("{}; {}", cause, tables.cure));
    }

    Json& place(Json value) {
        if (allowance < 0) refuse("has too many entries that are all but empty");
        if (containers.empty()) return document = std::move(value);
        Json& owner = *containers.back();
        return owner.is_array() ? owner.emplace_back(std::move(value))
                                : owner[last_key] = std::move(value);
    }

    bool scalar(Json value) {
        allowance += 2;
        place(std::move(value));
        return hand_over_row();
    }

    /// `to_an_object` of this kind of container are worth one object.
    bool open(Json container, std::ptrdiff_t to_an_object) {
        constexpr std::size_t deepest = 16;
        if (containers.size() == deepest) refuse("is nested too deeply");
        allowance -= tables.bytes_for_an_object / to_an_object;
        if (containers.size() == tables.depth) {
            const bool listed = std::ranges::find(tables.keys, last_key) != tables.keys.end();
            table = listed && container.is_array() ? last_key : "";
        }
        containers.push_back(&place(std::move(container)));
        return true;
    }

    bool close() {
        containers.pop_back();
        return hand_over_row();
    }

    bool hand_over_row() {
        if (containers.size() != tables.depth + 1 || table.empty()) return true;
        take(document, table, containers.back()->back());
        containers.back()->clear();
        return true;
    }

    const std::string& file;
    const JsonTables& tables;
    const TakeJsonRow& take;
    Json document{};
    /// Those that are being filled, outermost first.
    std::vector<Json*> containers{};
    std::string last_key{};
    /// The key of the long array that is being read, if any.
    std::string table{};
    /// Bytes of content, at their shortest spelling, that objects and arrays have not yet claimed.
    std::ptrdiff_t allowance = 250'000;
    std::size_t failed_at = 0;
};

/// A paste from a terminal or a bug report has lines before the first brace and after the last.
std::string_view without_prompts(std::string_view text) {
    const std::size_t first = text.find("\n{");
    if (!trimmed(text).starts_with('{') && first != std::string_view::npos) {
        text.remove_prefix(first);
    }
    const std::size_t last = text.rfind("}\n");
    const bool ends_there =
        last != std::string_view::npos && text.find('"', last) == std::string_view::npos;
    return ends_there ? text.substr(0, last + 2) : text;
}

}  // namespace

nlohmann::json parse_json_rows(std::string_view text, const std::string& file,
                               const JsonTables& tables, const TakeJsonRow& take) {
    using Json = nlohmann::json;
    // The parser refuses a byte that is not UTF-8, even in a name. The writer makes it U+FFFD.
    std::string mended;
    if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 0x7f; })) {
        Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).swap(mended);
        text = mended;
    }
    const std::string_view json = without_prompts(text);
    JsonRowParser parser{file, tables, take};
    if (Json::sax_parse(json, &parser)) return std::move(parser.document);
    const char* const place = json.data() + std::min(parser.failed_at - 1, json.size());
    parser.refuse(
        parser.failed_at > json.size() ? "the JSON is cut short" : "this is not valid JSON",
        1 + static_cast<std::size_t>(std::count(text.data(), place, '\n')));
}

}  // namespace fairway
