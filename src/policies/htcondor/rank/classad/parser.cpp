// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/text.hpp"
#include "policies/htcondor/rank/classad/expression.hpp"

namespace fairway::htcondor {
namespace {

class ExpressionParser {
public:
    explicit ExpressionParser(std::string_view text) : tokens_(tokenise(text)) {}

    std::vector<Expression::Instruction> parse() && {
        choice(0);
        if (next().kind != Token::Kind::end) expected("an operator");
        return std::move(program_);
    }

private:
    [[nodiscard]] const Token& next() const { return tokens_[at_]; }

    /// Short enough for a message.
    static std::string_view shown(const Token& token) { return token.spelling.substr(0, 40); }

    [[noreturn]] void expected(std::string_view wanted) const {
        if (next().kind == Token::Kind::end) {
            throw ExpressionError(fmt::format("it ends too soon; add {}", wanted));
        }
        throw ExpressionError(fmt::format("expected {} at '{}'", wanted, shown(next())));
    }

    bool take(std::string_view symbol) {
        if (next().spelling != symbol) return false;
        ++at_;
        return true;
    }

    void require(std::string_view symbol) {
        if (!take(symbol)) expected(fmt::format("'{}'", symbol));
    }

    void emit(const Operation& operation, std::size_t arguments) {
        program_.push_back({.operation = &operation, .arguments = arguments});
    }

    void choice(int depth) {
        binary(1, depth);
        if (!take("?")) return;
        choice(depth + 1);
        require(":");
        choice(depth + 1);
        emit(conditional(), 3);
    }

    void binary(int least_precedence, int depth) {
        operand(depth);
        for (;;) {
            const Operation* const operation = find_operation(binary_operators, next().spelling);
            if (operation == nullptr || operation->precedence < least_precedence) return;
            ++at_;
            binary(operation->precedence + 1, depth + 1);
            emit(*operation, 2);
        }
    }

    void operand(int depth) {
        if (depth > expression_depth_limit) {
            throw ExpressionError(fmt::format("it nests deeper than {} levels; make it simpler",
                                              expression_depth_limit));
        }
        if (const Operation* const unary = find_operation(unary_operators, next().spelling)) {
            ++at_;
            operand(depth + 1);
            return emit(*unary, 1);
        }
        primary(depth);
        if (!take("?:")) return;
        operand(depth + 1);
        emit(fallback(), 2);
    }

    void primary(int depth) {
        if (take("(")) {
            choice(depth + 1);
            return require(")");
        }
        const Token& token = next();
        if (token.kind == Token::Kind::end || token.kind == Token::Kind::symbol) {
            expected("a value");
        }
        ++at_;
        if (token.kind == Token::Kind::word && take("(")) {
            call(token, depth);
        } else {
            program_.push_back(leaf(token));
        }
    }

    void call(const Token& name, int depth) {
        const Operation* const function = find_operation(known_functions, name.spelling);
        if (function == nullptr) {
            std::vector<std::string_view> names;
            for (const Operation& known : known_functions) names.push_back(known.name);
            throw ExpressionError(fmt::format("there is no function '{}'; the functions are {}",
                                              shown(name), fmt::join(names, ", ")));
        }
        std::size_t count = 0;
        if (!take(")")) {
            do {
                choice(depth + 1);
                ++count;
            } while (take(","));
            require(")");
        }
        if (count < function->least_arguments || count > function->most_arguments) {
            const bool few = count < function->least_arguments;
            throw ExpressionError(
                fmt::format("{}() has {} arguments; give it at {} {}", function->name, count,
                            few ? "least" : "most",
                            few ? function->least_arguments : function->most_arguments));
        }
        emit(*function, count);
    }

    static Expression::Instruction leaf(const Token& token) {
        if (token.kind == Token::Kind::text) return {.constant = token.contents()};
        if (token.kind == Token::Kind::number) {
            if (const auto whole = parse_number<std::int64_t>(token.spelling)) {
                return {.constant = *whole};
            }
            if (const auto real = parse_number<double>(token.spelling)) return {.constant = *real};
            throw ExpressionError(
                fmt::format("'{}' is no number; write one such as 2, 0.5 or 3.4e38", shown(token)));
        }
        if (auto constant = find_constant(token.spelling))
            return {.constant = std::move(*constant)};
        if (const auto attribute = find_attribute(token.spelling)) return {.attribute = attribute};
        throw ExpressionError(fmt::format(
            "there is no attribute '{}'; use AccountingGroup, GroupQuota, GroupResourcesInUse or "
            "GroupResourcesAllocated, and put a name in single quotes",
            shown(token)));
    }

    std::vector<Token> tokens_;
    std::size_t at_ = 0;
    std::vector<Expression::Instruction> program_;
};

}  // namespace

std::optional<Attribute> find_attribute(std::string_view word) {
    if (equal_ignoring_case(word.substr(0, 3), "MY.")) word.remove_prefix(3);
    if (equal_ignoring_case(word, "AccountingGroup")) return Attribute::group;
    if (equal_ignoring_case(word, "GroupQuota")) return Attribute::quota;
    if (equal_ignoring_case(word, "GroupResourcesInUse")) return Attribute::in_use;
    if (equal_ignoring_case(word, "GroupResourcesAllocated")) return Attribute::allocated;
    return std::nullopt;
}

std::optional<Value> find_constant(std::string_view word) {
    if (equal_ignoring_case(word, "true")) return true;
    if (equal_ignoring_case(word, "false")) return false;
    if (equal_ignoring_case(word, "undefined")) return Undefined{};
    if (equal_ignoring_case(word, "error")) return Error{};
    return std::nullopt;
}

Expression::Expression(std::string_view text) : program_(ExpressionParser{text}.parse()) {}

}  // namespace fairway::htcondor
