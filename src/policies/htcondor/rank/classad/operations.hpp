// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

// The values, operators and functions of the ClassAd language, as far as sort expressions use it.

namespace fairway::htcondor {

struct Undefined {
    bool operator==(const Undefined&) const = default;
};
struct Error {
    bool operator==(const Error&) const = default;
};
using Value = std::variant<Undefined, Error, bool, std::int64_t, double, std::string>;

/// A boolean counts as 0 or 1. Empty for the other kinds.
[[nodiscard]] std::optional<double> as_number(const Value& value);

/// Whether a boolean or a number is other than 0. Empty for the other kinds.
[[nodiscard]] std::optional<bool> as_truth(const Value& value);

struct OperationCall {
    std::span<const Value> arguments;
    /// An operation that can be slow adds its number of steps.
    std::size_t& work;
};

struct Operation {
    std::string_view name;
    std::size_t least_arguments = 0;
    std::size_t most_arguments = 0;
    Value (*apply)(const OperationCall&) = nullptr;
    /// Of a binary operator: the higher binds tighter.
    int precedence = 0;
    /// Its time follows the length of a text, so it may not be repeated for every job.
    bool handles_text = false;
};

using Operations = std::span<const Operation>;
extern const Operations unary_operators;
extern const Operations binary_operators;
extern const Operations known_functions;

/// By its name in any letter case; null if there is none such.
[[nodiscard]] const Operation* find_operation(Operations among, std::string_view name);

/// `ifThenElse`, and so `c ? a : b`.
[[nodiscard]] const Operation& conditional();

/// `a ?: b`, which is `b` if `a` is undefined.
[[nodiscard]] const Operation& fallback();

}  // namespace fairway::htcondor
