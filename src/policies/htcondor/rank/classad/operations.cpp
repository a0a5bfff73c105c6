// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/classad/operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "base/text.hpp"
#include "policies/htcondor/rank/pattern.hpp"

namespace fairway::htcondor {
namespace {

using Integer = std::int64_t;

template <typename Kind>
bool is(const Value& value) {
    return std::holds_alternative<Kind>(value);
}

/// What an operation gives for arguments of the wrong kind.
Value refused(const OperationCall& call) {
    const auto any = [&](auto test) { return std::ranges::any_of(call.arguments, test); };
    if (!any(is<Error>) && any(is<Undefined>)) return Undefined{};
    return Error{};
}

std::optional<Integer> as_integer(const Value& value) {
    if (const auto* truth = std::get_if<bool>(&value)) return *truth ? 1 : 0;
    if (const auto* integer = std::get_if<Integer>(&value)) return *integer;
    return std::nullopt;
}

/// Integers wrap around, as ClassAds' do.
template <typename Operator>
Value on_integers(Integer left, Integer right) {
    if constexpr (std::is_same_v<Operator, std::divides<>> ||
                  std::is_same_v<Operator, std::modulus<>>) {
        if (right == 0 || (right == -1 && left == std::numeric_limits<Integer>::min())) {
            return Error{};
        }
        return Operator{}(left, right);
    } else {
        return static_cast<Integer>(
            Operator{}(static_cast<std::uint64_t>(left), static_cast<std::uint64_t>(right)));
    }
}

template <typename Operator>
Value arithmetic(const OperationCall& call) {
    const auto left = as_number(call.arguments[0]);
    const auto right = as_number(call.arguments[1]);
    if (!left || !right) return refused(call);
    const auto whole_left = as_integer(call.arguments[0]);
    const auto whole_right = as_integer(call.arguments[1]);
    if (whole_left && whole_right) return on_integers<Operator>(*whole_left, *whole_right);
    if constexpr (!std::is_same_v<Operator, std::modulus<>>) {
        // ClassAds let minus infinity and NaN pass, but not infinity.
        const double result = Operator{}(*left, *right);
        if (result != std::numeric_limits<double>::infinity()) return result;
    }
    return Error{};
}

template <typename Operator>
Value comparison(const OperationCall& call) {
    const Value& left = call.arguments[0];
    const Value& right = call.arguments[1];
    if (is<std::string>(left) && is<std::string>(right)) {
        return Operator{}(lower_case(std::get<std::string>(left)),
                          lower_case(std::get<std::string>(right)));
    }
    if (is<Integer>(left) && is<Integer>(right)) {
        return Operator{}(std::get<Integer>(left), std::get<Integer>(right));
    }
    const auto left_number = as_number(left);
    const auto right_number = as_number(right);
    if (left_number && right_number) return Operator{}(*left_number, *right_number);
    return refused(call);
}

template <bool Same>
Value identity(const OperationCall& call) {
    return (call.arguments[0] == call.arguments[1]) == Same;
}

/// `||` is settled by a true operand, and `&&` by a false one.
template <bool Settling>
Value logic(const OperationCall& call) {
    for (const Value& operand : call.arguments) {
        const auto truth = as_truth(operand);
        if (truth == Settling) return Settling;
        if (!truth && !is<Undefined>(operand)) return Error{};
    }
    if (is<Undefined>(call.arguments[0]) || is<Undefined>(call.arguments[1])) return Undefined{};
    return !Settling;
}

Value negation(const OperationCall& call) {
    const auto truth = as_truth(call.arguments[0]);
    return truth ? Value{!*truth} : refused(call);
}

template <int Sign>
Value with_sign(const OperationCall& call) {
    const Value& operand = call.arguments[0];
    if (is<double>(operand)) return Sign * std::get<double>(operand);
    if (is<Integer>(operand))
        return on_integers<std::multiplies<>>(Sign, std::get<Integer>(operand));
    return refused(call);
}

Value if_then_else(const OperationCall& call) {
    if (const auto truth = as_truth(call.arguments[0])) return call.arguments[*truth ? 1 : 2];
    return refused({call.arguments.first(1), call.work});
}

Value unless_undefined(const OperationCall& call) {
    return call.arguments[is<Undefined>(call.arguments[0]) ? 1 : 0];
}

template <typename Kind>
Value is_kind(const OperationCall& call) {
    return is<Kind>(call.arguments[0]);
}

Value to_real(const OperationCall& call) {
    const auto* text = std::get_if<std::string>(call.arguments.data());
    const auto number = text ? parse_number<double>(trimmed(*text)) : as_number(call.arguments[0]);
    return number ? Value{*number} : refused(call);
}

enum class Rounding : std::uint8_t { towards_zero, down, up, nearest };

template <Rounding Way>
Value to_integer(const OperationCall& call) {
    if (is<Integer>(call.arguments[0])) return call.arguments[0];
    Value real = to_real(call);
    if (!is<double>(real)) return Way == Rounding::towards_zero ? real : Error{};
    double number = std::get<double>(real);
    if (Way == Rounding::down) number = std::floor(number);
    if (Way == Rounding::up) number = std::ceil(number);
    if (Way == Rounding::nearest) number = std::nearbyint(number);
    return std::abs(number) < 0x1p63 ? Value{static_cast<Integer>(number)} : Error{};
}

Value joined(const OperationCall& call) {
    std::string text;
    for (const Value& part : call.arguments) {
        if (is<Undefined>(part) || is<Error>(part)) return part;
        if (is<std::string>(part)) text += std::get<std::string>(part);
        if (is<bool>(part)) text += std::get<bool>(part) ? "true" : "false";
        if (is<Integer>(part)) text += std::to_string(std::get<Integer>(part));
        if (const auto* const real = std::get_if<double>(&part)) {
            text += *real == 0 ? "0.0" : fmt::format("{:.15E}", *real);
        }
    }
    call.work += text.size();
    return text;
}

Value to_lower(const OperationCall& call) {
    const Value text = joined(call);
    return is<std::string>(text) ? lower_case(std::get<std::string>(text)) : text;
}

/// A negative offset counts from the end, and a negative length leaves that much off the end.
Value substring(const OperationCall& call) {
    const auto given = call.arguments;
    if (!is<std::string>(given[0]) || !is<Integer>(given[1]) || !is<Integer>(given.back())) {
        return refused(call);
    }
    std::string_view text = std::get<std::string>(given[0]);
    const auto within_text = [&](const Value& value) {
        const Integer count = std::get<Integer>(value);
        const Integer size = std::ssize(text);
        return static_cast<std::size_t>(
            std::clamp<Integer>(count < 0 ? size + count : count, 0, size));
    };
    call.work += text.size();
    text.remove_prefix(within_text(given[1]));
    return std::string{given.size() > 2 ? text.substr(0, within_text(given[2])) : text};
}

bool all_text(const OperationCall& call) {
    return std::ranges::all_of(call.arguments, is<std::string>);
}

std::string_view text_at(const OperationCall& call, std::size_t at,
                         std::string_view otherwise = {}) {
    return at < call.arguments.size() ? std::get<std::string>(call.arguments[at]) : otherwise;
}

Value search_pattern(const OperationCall& call) {
    if (!all_text(call)) return refused(call);
    const std::string options = lower_case(text_at(call, 2));
    if (!options.empty() && options != "i") throw ExpressionError("regexp()'s only option is 'i'");
    return pattern_found(text_at(call, 0), text_at(call, 1), !options.empty(), call.work);
}

template <bool IgnoreCase>
Value list_member(const OperationCall& call) {
    if (!all_text(call)) return refused(call);
    const std::string_view wanted = text_at(call, 0);
    const std::string_view separators = text_at(call, 2, ", ");
    std::string_view rest = text_at(call, 1);
    call.work += rest.size() * (separators.size() + 1);
    while (!rest.empty()) {
        const std::size_t end = std::min(rest.find_first_of(separators), rest.size());
        const std::string_view item = trimmed(rest.substr(0, end));
        if (!item.empty() && (IgnoreCase ? equal_ignoring_case(item, wanted) : item == wanted)) {
            return true;
        }
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return false;
}

constexpr std::array unary_table{
    Operation{"!", 1, 1, negation},
    Operation{"-", 1, 1, with_sign<-1>},
    Operation{"+", 1, 1, with_sign<1>},
};

constexpr std::array binary_table{
    Operation{"||", 2, 2, logic<true>, 1},
    Operation{"&&", 2, 2, logic<false>, 2},
    Operation{"==", 2, 2, comparison<std::equal_to<>>, 3},
    Operation{"!=", 2, 2, comparison<std::not_equal_to<>>, 3},
    Operation{"=?=", 2, 2, identity<true>, 3},
    Operation{"is", 2, 2, identity<true>, 3},
    Operation{"=!=", 2, 2, identity<false>, 3},
    Operation{"isnt", 2, 2, identity<false>, 3},
    Operation{"<", 2, 2, comparison<std::less<>>, 4},
    Operation{"<=", 2, 2, comparison<std::less_equal<>>, 4},
    Operation{">", 2, 2, comparison<std::greater<>>, 4},
    Operation{">=", 2, 2, comparison<std::greater_equal<>>, 4},
    Operation{"+", 2, 2, arithmetic<std::plus<>>, 5},
    Operation{"-", 2, 2, arithmetic<std::minus<>>, 5},
    Operation{"*", 2, 2, arithmetic<std::multiplies<>>, 6},
    Operation{"/", 2, 2, arithmetic<std::divides<>>, 6},
    Operation{"%", 2, 2, arithmetic<std::modulus<>>, 6},
};

constexpr std::array function_table{
    Operation{"ifThenElse", 3, 3, if_then_else},
    Operation{"isUndefined", 1, 1, is_kind<Undefined>},
    Operation{"isError", 1, 1, is_kind<Error>},
    Operation{"real", 1, 1, to_real},
    Operation{"int", 1, 1, to_integer<Rounding::towards_zero>},
    Operation{"floor", 1, 1, to_integer<Rounding::down>},
    Operation{"ceiling", 1, 1, to_integer<Rounding::up>},
    Operation{"round", 1, 1, to_integer<Rounding::nearest>},
    Operation{"regexp", 2, 3, search_pattern, 0, true},
    Operation{"strcat", 0, 100, joined, 0, true},
    Operation{"substr", 2, 3, substring, 0, true},
    Operation{"toLower", 1, 1, to_lower, 0, true},
    Operation{"stringListMember", 2, 3, list_member<false>, 0, true},
    Operation{"stringListIMember", 2, 3, list_member<true>, 0, true},
};

}  // namespace

std::optional<double> as_number(const Value& value) {
    if (const auto* real = std::get_if<double>(&value)) return *real;
    if (const auto integer = as_integer(value)) return static_cast<double>(*integer);
    return std::nullopt;
}

std::optional<bool> as_truth(const Value& value) {
    if (const auto number = as_number(value)) return *number != 0;
    return std::nullopt;
}

constexpr Operations unary_operators = unary_table;
constexpr Operations binary_operators = binary_table;
constexpr Operations known_functions = function_table;

const Operation* find_operation(Operations among, std::string_view name) {
    for (const Operation& operation : among) {
        if (equal_ignoring_case(operation.name, name)) return &operation;
    }
    return nullptr;
}

const Operation& conditional() {
    return known_functions.front();
}

const Operation& fallback() {
    static constexpr Operation operation{"?:", 2, 2, unless_undefined};
    return operation;
}

}  // namespace fairway::htcondor
