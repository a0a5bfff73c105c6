// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/snapshot/allowance.hpp"

namespace fairway::snapshot_layout {

/// Builds a JSON document, but hands over each element of the top-level arrays "associations" and
/// "jobs" instead of keeping it. The library's own filtering parser is quadratic in long arrays.
class RowParser final : public nlohmann::json::json_sax_t {
public:
    using Json = nlohmann::json;
    /// Gets the document so far, the array's key, and the element.
    using TakeRow = std::function<void(const Json&, const std::string&, const Json&)>;

    /// The document without its rows. Throws `InputError` and `Allowance::Exceeded`.
    static Json parse(std::string_view text, const std::string& file, Allowance& allowance,
                      TakeRow take_row) {
        RowParser parser{text, file, allowance, std::move(take_row)};
        Json::sax_parse(parser.text_, &parser);
        return std::move(parser.document_);
    }

    bool null() override { return scalar(nullptr); }
    bool boolean(bool value) override { return scalar(value); }
    bool number_integer(number_integer_t value) override { return scalar(value); }
    bool number_unsigned(number_unsigned_t value) override { return scalar(value); }
    bool number_float(number_float_t value, const string_t& /*typed*/) override {
        return scalar(value);
    }
    bool string(string_t& value) override { return scalar(value); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        key_ = name;
        if (open_.size() > 1) return true;
        if (document_.contains(name)) refuse(0, "has a top-level key twice; remove one");
        section_ = name;
        return true;
    }

    bool parse_error(std::size_t byte, const std::string& /*token*/,
                     const Json::exception& /*failure*/) override {
        const auto skipped = static_cast<std::size_t>(text_.data() - whole_.data());
        const std::string_view before =
            whole_.substr(0, skipped + std::max<std::size_t>(byte, 1) - 1);
        refuse(1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n')),
               byte > text_.size()
                   ? "the snapshot is cut short; copy the whole file again"
                   : "this is not valid JSON; correct it, or take the snapshot again");
    }

private:
    static constexpr std::size_t deepest_nesting = 16;
    /// In one row and all that is outside the rows.
    static constexpr std::size_t most_values_held = 4'000'000;
    static constexpr std::size_t longest_short_table = 100'000;

    RowParser(std::string_view text, const std::string& file, Allowance& allowance,
              TakeRow take_row)
        : whole_(text),
          text_(without_prompts(text)),
          file_(file),
          allowance_(allowance),
          take_row_(std::move(take_row)) {}

    /// A paste from a terminal or a bug report has lines before the first brace and after the last.
    static std::string_view without_prompts(std::string_view text) {
        const std::size_t first = text.find("\n{");
        if (!trimmed(text).starts_with('{') && first != std::string_view::npos)
            text.remove_prefix(first);
        constexpr std::string_view line_end = "}\n";
        const std::size_t last = text.rfind(line_end);
        if (last == std::string_view::npos || text.find('"', last) != std::string_view::npos)
            return text;
        return text.substr(0, last + line_end.size());
    }

    [[noreturn]] void refuse(std::size_t line, const std::string& cause) const {
        throw InputError(file_, line, cause);
    }

    [[nodiscard]] bool between_rows() const {
        return open_.size() == 2 && open_.back()->is_array() &&
               (section_ == "jobs" || section_ == "associations");
    }

    [[nodiscard]] bool in_short_table() const {
        return section_ == "qos" || section_ == "partitions" || section_ == "tres" ||
               section_ == "config" || section_ == "unseen";
    }

    /// Text counts at its shortest spelling, so padding earns nothing.
    void pay_for(const Json& value) {
        // About what a node of a map, or a string or container of its own, takes on the heap.
        constexpr std::size_t member = 80;
        constexpr std::size_t block = 48;
        const bool has_key = !open_.empty() && open_.back()->is_object();
        const bool has_block = value.is_structured() || value.is_string();
        const std::size_t letters =
            (has_key ? key_.size() : 0) +
            (value.is_string() ? value.get_ref<const std::string&>().size() : 0);
        allowance_.earn(letters + (has_key ? 3 : 0) + (has_block ? 3 : 2));
        const std::size_t memory =
            letters + (has_key ? member : sizeof(Json)) + (has_block ? block : 0);
        allowance_.spend(memory);
        held_.memory += memory;
    }

    Json& place(Json value) {
        if (between_rows()) before_row_ = held_;
        pay_for(value);
        if (++held_.values > most_values_held) {
            refuse(0, fmt::format("has more than the limit of {} values outside its rows or in one",
                                  most_values_held));
        }
        if (open_.empty()) return document_ = std::move(value);
        Json& owner = *open_.back();
        if (open_.size() == 2 && owner.size() == longest_short_table && in_short_table()) {
            refuse(0, fmt::format("has more than the limit of {} entries in '{}'",
                                  longest_short_table, section_));
        }
        return owner.is_array() ? owner.emplace_back(std::move(value))
                                : owner[key_] = std::move(value);
    }

    bool finish_value() {
        if (!between_rows()) return true;
        take_row_(document_, section_, open_.back()->back());
        open_.back()->clear();
        allowance_.give_back(held_.memory - before_row_.memory);
        held_ = before_row_;
        return true;
    }

    bool scalar(Json value) {
        place(std::move(value));
        return finish_value();
    }

    bool open(Json container) {
        if (open_.size() == deepest_nesting) refuse(0, "is nested too deeply to be a snapshot");
        open_.push_back(&place(std::move(container)));
        return true;
    }

    bool close() {
        open_.pop_back();
        return finish_value();
    }

    std::string_view whole_;
    std::string_view text_;
    const std::string& file_;
    Allowance& allowance_;
    TakeRow take_row_;
    Json document_;
    /// The containers that are being filled, outermost first.
    std::vector<Json*> open_;
    std::string key_;
    /// The top-level key whose value is being parsed.
    std::string section_;
    struct Held {
        std::size_t values = 0;
        std::size_t memory = 0;
    };
    Held held_;
    Held before_row_;
};

}  // namespace fairway::snapshot_layout
