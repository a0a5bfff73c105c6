// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "base/text.hpp"

namespace fairway::cli {
namespace {

[[noreturn]] void fail_output() {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

bool is_plain_ascii(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

/// Calls `visit(bytes, columns)` for each character, with -1 columns if it is unsafe to print.
template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
    // Our text is UTF-8 whatever the user's locale is.
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = uselocale(utf8);
    while (!text.empty()) {
        std::mbstate_t state{};
        wchar_t code = 0;
        const std::size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
        const bool valid = length > 0 && length <= text.size();
        const bool turns = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        const std::string_view bytes = text.substr(0, valid ? length : 1);
        visit(bytes, valid && !turns ? wcwidth(code) : -1);
        text.remove_prefix(bytes.size());
    }
    uselocale(before);
}

}  // namespace

void print(std::string_view text) {
    if (!text.empty() && std::fwrite(text.data(), text.size(), 1, stdout) != 1) fail_output();
}

void print_json(Json report) {
    Json whole = {{"schema", 1}};
    for (const auto& member : report.items()) whole[member.key()] = std::move(member.value());
    // Escaping all but ASCII also keeps 8-bit control characters from a terminal.
    print(whole.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
    print("\n");
}

void finish_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_output();
}

void print_message(std::string_view message) {
    std::string text = "fairway: ";
    for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
    static_cast<void>(std::fflush(stdout));
    static_cast<void>(std::fputs(text.c_str(), stderr));
}

std::string printable(std::string_view text) {
    if (is_plain_ascii(text)) return std::string{text};
    std::string result;
    for_each_character(text, [&](std::string_view bytes, int columns) {
        if (columns >= 0) {
            result += bytes;
            return;
        }
        constexpr std::string_view digits = "0123456789abcdef";
        for (const char byte : bytes) {
            const unsigned value = static_cast<unsigned char>(byte);
            result += {'\\', 'x', digits[value / 16], digits[value % 16]};
        }
    });
    return result;
}

std::string csv_cell(std::string_view text) {
    std::string cell = printable(text);
    if (cell.find_first_of("=+-@") == 0) cell.insert(cell.begin(), '\'');
    if (cell.find_first_of(",;\" ") == std::string::npos) return cell;
    std::string quoted{'"'};
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::size_t display_width(std::string_view text) {
    if (is_plain_ascii(text)) return text.size();
    std::size_t width = 0;
    for_each_character(text, [&](std::string_view /*bytes*/, int columns) {
        width += static_cast<std::size_t>(std::max(columns, 0));
    });
    return width;
}

bool colour_wanted() {
    static const bool wanted = [] {
        const char* const refusal = std::getenv("NO_COLOR");
        const char* const terminal = std::getenv("TERM");
        return isatty(STDOUT_FILENO) == 1 && (refusal == nullptr || *refusal == '\0') &&
               (terminal == nullptr || std::string_view{terminal} != "dumb");
    }();
    return wanted;
}

std::string styled(std::string_view text, Style style) {
    static constexpr std::array codes{"0", "1", "2", "31", "32", "33", "34", "35", "36"};
    if (style == Style::plain || !colour_wanted()) return std::string{text};
    return std::string{"\x1b["} + codes.at(static_cast<std::size_t>(style)) + "m" +
           std::string{text} + "\x1b[0m";
}

}  // namespace fairway::cli
