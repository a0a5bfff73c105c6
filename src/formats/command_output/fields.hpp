// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"

// The layouts in which Slurm's commands print. Every result refers to the text that it came from.

namespace fairway::command_output {

/// The text is not what Slurm prints. The message quotes none of it, and lacks the command.
class Unreadable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Empty for the ways in which Slurm prints a null string.
[[nodiscard]] std::string_view text_in(std::string_view value);

/// Throws `Unreadable`, with the field's `name`, unless all of `value` is a number.
template <typename Number>
[[nodiscard]] Number number_in(std::string_view value, std::string_view name) {
    if (const auto number = parse_number<Number>(value)) return *number;
    throw Unreadable(std::string{name} + " is not a number");
}

/// Seconds since 1970, whatever follows them; `no_time` for "Unknown", "None" and "N/A".
[[nodiscard]] Time time_in(std::string_view value);

/// The parts of "ana(1000)". `bracketed` is empty if there are no brackets.
struct Bracketed {
    explicit Bracketed(std::string_view value);

    std::string_view plain;
    std::string_view bracketed;
};

/// The pieces of `text` that each begin with `start` at the start of a line.
[[nodiscard]] std::vector<std::string_view> records_of(std::string_view text,
                                                       std::string_view start);

/// The `Key=value` words of one of scontrol's records. A value runs to the next such word, or to
/// the end of its line. Looking keys up in the order of the text is quickest.
class Fields {
public:
    struct Field {
        std::string_view key;
        std::string_view value;
    };

    explicit Fields(std::string_view text);

    /// Through `text_in`.
    [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const;
    /// The same; throws `Unreadable` if there is none.
    [[nodiscard]] std::string_view operator[](std::string_view key) const;

    template <typename Number = std::uint32_t>
    [[nodiscard]] Number number(std::string_view key) const {
        return number_in<Number>((*this)[key], key);
    }

    [[nodiscard]] const std::vector<Field>& all() const { return fields_; }

private:
    std::vector<Field> fields_;
    mutable std::size_t next_ = 0;
};

/// Rows in which `separator` follows each of `columns` cells, and a newline the last separator. A
/// cell may hold anything but the separator.
class SeparatedRows {
public:
    SeparatedRows(std::string_view text, std::string_view separator, std::size_t columns);

    /// Moves to the first row, or the next; false at the end. Throws `Unreadable`.
    [[nodiscard]] bool next();
    [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

private:
    std::string_view rest_;
    std::string_view separator_;
    std::vector<std::string_view> cells_;
};

/// The lines of `--parsable2`. Only the last of the `columns` may hold a bar. Throws `Unreadable`.
[[nodiscard]] std::vector<std::vector<std::string_view>> parsable_rows(std::string_view text,
                                                                       std::size_t columns);

}  // namespace fairway::command_output
