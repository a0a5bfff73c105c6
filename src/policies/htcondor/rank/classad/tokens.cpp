// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "base/text.hpp"
#include "policies/htcondor/rank/classad/expression.hpp"

namespace fairway::htcondor {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_word_letter(char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z') || letter == '_' || letter == '.';
}

Token text_token(std::string_view rest) {
    for (std::size_t at = 1; at < rest.size(); ++at) {
        if (rest[at] == rest[0] && rest[at - 1] != '\\') {
            return {Token::Kind::text, rest.substr(0, at + 1)};
        }
    }
    throw ExpressionError(fmt::format("a text has no closing {}; add it", rest[0]));
}

Token first_token(std::string_view rest) {
    if (rest[0] == '"' || rest[0] == '\'') return text_token(rest);
    if (is_word_letter(rest[0])) {
        const bool number = is_digit(rest[0]) || rest[0] == '.';
        const auto signs_exponent = [&](std::size_t at) {
            return number && (rest[at] == '+' || rest[at] == '-') &&
                   (rest[at - 1] == 'e' || rest[at - 1] == 'E');
        };
        std::size_t end = 1;
        while (end < rest.size() && (is_word_letter(rest[end]) || signs_exponent(end))) ++end;
        return {number ? Token::Kind::number : Token::Kind::word, rest.substr(0, end)};
    }
    for (const std::string_view symbol : {"=?=", "=!=", "==", "!=", "<=", ">=", "&&", "||", "?:"}) {
        if (rest.starts_with(symbol)) return {Token::Kind::symbol, rest.substr(0, symbol.size())};
    }
    // The parser refuses what is no operator, and quotes it: keep a UTF-8 character whole.
    std::size_t end = 1;
    while (end < rest.size() && (static_cast<unsigned char>(rest[end]) & 0xc0) == 0x80) ++end;
    return {Token::Kind::symbol, rest.substr(0, end)};
}

/// Without the white space and the comments at its start.
std::string_view from_next_token(std::string_view rest) {
    for (rest = trimmed(rest); rest.starts_with("//") || rest.starts_with("/*");) {
        const std::string_view closing = rest[1] == '/' ? "\n" : "*/";
        const std::size_t end = rest.find(closing, 2);
        if (end == std::string_view::npos && rest[1] == '*') {
            throw ExpressionError("a comment has no closing */; add it");
        }
        rest = end == std::string_view::npos ? "" : trimmed(rest.substr(end + closing.size()));
    }
    return rest;
}

}  // namespace

std::string Token::contents() const {
    std::string result;
    for (const char letter : spelling.substr(1, spelling.size() - 2)) {
        if (letter == spelling.front()) result.pop_back();
        result += letter;
    }
    return result;
}

std::vector<Token> tokenise(std::string_view expression) {
    if (expression.size() > expression_size_limit) {
        throw ExpressionError(
            fmt::format("it is longer than {} characters; make it shorter", expression_size_limit));
    }
    std::vector<Token> tokens;
    for (std::string_view rest = from_next_token(expression); !rest.empty();) {
        tokens.push_back(first_token(rest));
        rest = from_next_token(rest.substr(tokens.back().spelling.size()));
    }
    tokens.emplace_back();
    return tokens;
}

}  // namespace fairway::htcondor
