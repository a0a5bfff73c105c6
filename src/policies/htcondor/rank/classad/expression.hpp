// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policies/htcondor/rank/classad/operations.hpp"
#include "policies/htcondor/rank/pattern.hpp"

namespace fairway::htcondor {

inline constexpr std::size_t expression_size_limit = 16'384;

struct Token {
    enum class Kind : std::uint8_t { number, text, word, symbol, end };
    Kind kind = Kind::end;
    /// As written, with any quotes: a part of the expression.
    std::string_view spelling;

    /// Of a text, what stands between its quotes. A backslash is special only before a quote.
    [[nodiscard]] std::string contents() const;
};

/// The tokens of a ClassAd expression, and then an `end`. A text may also stand in single quotes,
/// which need no escape inside a quoted value of fairway.conf. Throws `ExpressionError`.
[[nodiscard]] std::vector<Token> tokenise(std::string_view expression);

/// Of parentheses, calls and operators inside one another.
inline constexpr int expression_depth_limit = 200;

/// All that a sort expression can read.
enum class Attribute : std::uint8_t { group, quota, in_use, allocated };

/// The attribute that `word` names, in any letter case and with or without `MY.`.
[[nodiscard]] std::optional<Attribute> find_attribute(std::string_view word);

/// `true`, `false`, `undefined` or `error`, in any letter case.
[[nodiscard]] std::optional<Value> find_constant(std::string_view word);

/// GroupQuota, GroupResourcesInUse and GroupResourcesAllocated, in CPUs.
struct SortFigures {
    double quota = 0;
    double in_use = 0;
    double allocated = 0;
};

/// A ClassAd expression in postfix order, so that working it out needs no recursion.
class Expression {
public:
    struct Instruction {
        /// If set, it replaces the last `arguments` values with its result.
        const Operation* operation = nullptr;
        std::size_t arguments = 0;
        /// Otherwise this is pushed, or else `constant`.
        std::optional<Attribute> attribute;
        Value constant;

        bool operator==(const Instruction&) const = default;
    };

    Expression() : program_(1) {}

    /// Throws `ExpressionError`, also for an unknown attribute or function.
    explicit Expression(std::string_view text);

    /// The same with AccountingGroup filled in, and all that follows from it worked out, every
    /// pattern included. It adds its steps to `work`, and throws `ExpressionError` when that
    /// passes about a second's worth, or for a pattern that cannot be used.
    [[nodiscard]] Expression for_group(std::string_view name, std::size_t& work) const;

    /// Of a result of `for_group`. It does not throw `ExpressionError`.
    [[nodiscard]] Value evaluate(const SortFigures& figures) const;

    /// `evaluate` as a key: what is no number sorts last.
    [[nodiscard]] double sort_key(const SortFigures& figures) const;

    bool operator==(const Expression&) const = default;

private:
    std::vector<Instruction> program_;
};

}  // namespace fairway::htcondor
