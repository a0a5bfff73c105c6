// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "model/policy_tables.hpp"

namespace fairway {

/// One `Key=Value` of fairway.conf. Each way to read its value throws `InputError` if it is not
/// of that form.
class Field {
public:
    Field(const std::string& file, const Assignment& assignment)
        : file_(&file), assignment_(&assignment) {}

    [[nodiscard]] std::size_t line() const { return assignment_->line; }
    [[nodiscard]] std::string_view text() const { return assignment_->value; }

    /// Whether the key is `stem` followed by `ending`, in any letter case.
    [[nodiscard]] bool is(std::string_view stem, std::string_view ending = "") const;

    /// Not empty.
    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] double whole_number() const { return static_cast<double>(integer()); }
    /// From 0 to `highest`.
    [[nodiscard]] double number(double highest) const;
    [[nodiscard]] Seconds duration(Seconds shortest) const;
    [[nodiscard]] bool yes() const;
    /// The position of the value among `words`.
    [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> words) const;

    /// Throws "KEY=VALUE: `cure`".
    [[noreturn]] void refuse(std::string_view cure) const;

private:
    const std::string* file_;
    const Assignment* assignment_;
};

}  // namespace fairway
