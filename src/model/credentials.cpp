// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/credentials.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "base/text.hpp"

namespace fairway {
namespace credentials {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

struct Span {
    std::size_t start = 0;
    std::size_t end = 0;
};

bool is_name_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '-';
}

std::size_t after_blanks(std::string_view text, std::size_t from) {
    return std::min(text.find_first_not_of(" \t", from), text.size());
}

/// A comma ends an address, unless it is in the password before the last @.
Span address_from(std::string_view text, std::size_t start) {
    constexpr std::size_t longest_login = 512;
    const std::size_t host = text.substr(start, longest_login).rfind('@');
    const std::size_t end = text.find_first_of(", \t", start + (host == nowhere ? 0 : host));
    return {start, std::min(end, text.size())};
}

/// What is given to `name`, which ends at `at`.
std::optional<Span> value_given(std::string_view text, std::string_view name, std::size_t at) {
    std::size_t start = after_blanks(text, at);
    if (start < text.size() && (text[start] == '=' || text[start] == ':')) {
        start = after_blanks(text, start + 1);
    } else if (start == at || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == nowhere) {
        // A blank will do after --password or DB_PASS, but not after a word of a sentence.
        return std::nullopt;
    }
    const bool quoted = start < text.size() && (text[start] == '"' || text[start] == '\'');
    const std::size_t closing = quoted ? text.find(text[start], start + 1) : start;
    return Span{start, std::min(text.find(',', closing), text.size())};
}

std::optional<Span> first_in(std::string_view text) {
    std::size_t name_start = 0;
    std::size_t colon = nowhere;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (is_name_letter(letter)) continue;
        if (text.substr(at).starts_with("://")) return address_from(text, at + 3);
        if (letter == '@' && colon != nowhere) return address_from(text, colon + 1);
        const std::string_view name = text.substr(name_start, at - name_start);
        // In "pool=keystone:big", a site's own name comes before the partitions.
        const bool is_pool = letter == ':' && name_start >= 5 &&
                             equal_ignoring_case(text.substr(name_start - 5, 5), "pool=");
        if (!is_pool && names_a_credential(name)) {
            if (const auto value = value_given(text, name, at)) return value;
        }
        name_start = at + 1;
        if (letter == ':' && colon == nowhere) colon = at;
        if (letter == ',' || letter == ' ' || letter == '\t') colon = nowhere;
    }
    return std::nullopt;
}

/// A word or a path, and after any = or : a number or a time.
bool is_plain_entry(std::string_view entry) {
    const std::string text = lower_case(entry);
    const std::size_t number = std::min(text.find_first_of("=:"), text.size());
    return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_./+-%()[]") >= number &&
           text.find_first_not_of("0123456789=:.-", number) == nowhere;
}

}  // namespace
}  // namespace credentials

bool names_a_credential(std::string_view name) {
    const std::string word = lower_case(name);
    const auto has = [&](std::string_view part) { return word.find(part) != std::string::npos; };
    const auto parts = {"pwd", "secret", "token", "key", "auth", "jwt", "bearer", "credential"};
    const auto endings = {"pw", "cred", "creds", "sig", "signature"};
    // Maui's formula has a factor called bypass.
    return (has("pass") && !word.starts_with("bypass")) || std::ranges::any_of(parts, has) ||
           std::ranges::any_of(endings, [&](const char* end) { return word.ends_with(end); });
}

std::size_t credential_start(std::string_view text) {
    const auto found = credentials::first_in(text);
    return found ? found->start : std::string_view::npos;
}

std::string without_credentials(std::string_view text) {
    std::string result;
    while (const auto found = credentials::first_in(text)) {
        result.append(text.substr(0, found->start)).append(not_shown);
        text.remove_prefix(found->end);
    }
    return result.append(text);
}

bool is_plain_setting(std::string_view key, std::string_view value) {
    for (const std::string_view unit : {" sec", " min", " usec"}) {
        if (value.ends_with(unit)) value.remove_suffix(unit.size());
    }
    return !names_a_credential(key) && credential_start(value) == credentials::nowhere &&
           std::ranges::all_of(split(value, ','), credentials::is_plain_entry);
}

std::string without_credentials(std::string_view key, std::string_view value) {
    return names_a_credential(key) ? std::string{not_shown} : without_credentials(value);
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 40;
    // The @ that makes a password of what is shown may come well after it.
    constexpr std::size_t searched = 4096;
    std::size_t length = std::min(longest, credential_start(text.substr(0, searched)));
    if (text.size() <= length) return "'" + std::string{text} + "'";
    while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xc0) == 0x80) --length;
    return "'" + std::string{text.substr(0, length)} + "...'";
}

}  // namespace fairway
