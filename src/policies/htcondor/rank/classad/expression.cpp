// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/classad/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace fairway::htcondor {
namespace {

/// An operand: one constant, or the instructions that will give it.
using Piece = std::vector<Expression::Instruction>;

bool is_constant(const Piece& piece) {
    return piece.size() == 1 && piece[0].operation == nullptr && !piece[0].attribute;
}

/// `instruction` on `operands`, worked out as far as they allow.
Piece folded(const Expression::Instruction& instruction, std::span<Piece> operands,
             std::size_t& work) {
    const Operation& operation = *instruction.operation;
    if (std::ranges::all_of(operands, is_constant)) {
        std::vector<Value> values;
        for (Piece& operand : operands) values.push_back(std::move(operand[0].constant));
        return {{.constant = operation.apply({values, work})}};
    }
    if (operation.handles_text) {
        throw ExpressionError(fmt::format(
            "{}() is given a group's figures; give it AccountingGroup and constants only",
            operation.name));
    }
    if (&operation == &conditional() && is_constant(operands[0])) {
        if (const auto truth = as_truth(operands[0][0].constant)) {
            return std::move(operands[*truth ? 1 : 2]);
        }
    }
    Piece whole = std::move(operands[0]);
    for (Piece& operand : operands.subspan(1)) {
        work += operand.size();
        std::move(operand.begin(), operand.end(), std::back_inserter(whole));
    }
    whole.push_back(instruction);
    return whole;
}

}  // namespace

Expression Expression::for_group(std::string_view name, std::size_t& work) const {
    // A step is a few nanoseconds, or a byte that is kept.
    constexpr std::size_t work_limit = 200'000'000;
    std::vector<Piece> stack;
    for (const Instruction& instruction : program_) {
        Piece piece{instruction};
        if (instruction.operation != nullptr) {
            piece = folded(instruction, std::span{stack}.last(instruction.arguments), work);
            stack.resize(stack.size() - instruction.arguments);
        } else if (instruction.attribute == Attribute::group) {
            piece = {{.constant = std::string{name}}};
        }
        const auto* const text = std::get_if<std::string>(&piece.back().constant);
        work += sizeof(Instruction) + (text != nullptr ? text->size() : 0);
        if (work > work_limit) {
            throw ExpressionError("it takes too long for this many groups; make it simpler");
        }
        stack.push_back(std::move(piece));
    }
    Expression result;
    result.program_ = std::move(stack.back());
    return result;
}

Value Expression::evaluate(const SortFigures& figures) const {
    std::vector<Value> stack;
    stack.reserve(program_.size());
    std::size_t work = 0;
    for (const Instruction& instruction : program_) {
        if (instruction.operation != nullptr) {
            Value result =
                instruction.operation->apply({std::span{stack}.last(instruction.arguments), work});
            stack.resize(stack.size() - instruction.arguments);
            stack.push_back(std::move(result));
        } else if (!instruction.attribute) {
            stack.push_back(instruction.constant);
        } else if (instruction.attribute == Attribute::quota) {
            stack.emplace_back(figures.quota);
        } else {
            stack.emplace_back(instruction.attribute == Attribute::in_use ? figures.in_use
                                                                          : figures.allocated);
        }
    }
    return std::move(stack.back());
}

double Expression::sort_key(const SortFigures& figures) const {
    const std::optional<double> key = as_number(evaluate(figures));
    return key && !std::isnan(*key) ? *key : std::numeric_limits<float>::max();
}

}  // namespace fairway::htcondor
