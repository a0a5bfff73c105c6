// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/show_config.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway {
namespace {

/// The key of a line such as "PriorityMaxAge   = 7-00:00:00", else nothing.
std::string_view reported_key(std::string_view line) {
    const std::string_view key = line.substr(0, line.find_first_of(" \t="));
    const std::string_view rest = line.substr(key.size());
    return !rest.starts_with('=') && trimmed(rest).starts_with('=') ? key : std::string_view{};
}

bool is_show_config_command(std::string_view line) {
    return line.find("scontrol ") != std::string_view::npos &&
           line.find(" conf") != std::string_view::npos;
}

}  // namespace

bool looks_like_show_config(std::string_view text) {
    // scontrol pads each key to this width.
    constexpr std::size_t equals_column = 24;
    bool padded = false;
    bool commanded = false;
    for (const std::string_view whole_line : split(text, '\n')) {
        const std::string_view line = trimmed(whole_line);
        if (line.starts_with("Configuration data as of")) return true;
        if (line.find('#') == 0 && !is_show_config_command(line)) return false;
        const std::string key = lower_case(reported_key(line));
        if (key == "nodename" || key == "partitionname") return false;
        if (!key.empty()) {
            if (line.find('#') != std::string_view::npos || line.ends_with('\\')) return false;
            padded = padded || commanded || line.find('=') == equals_column;
        } else if (is_show_config_command(line)) {
            commanded = true;
        } else if (line.find('=') != std::string_view::npos ||
                   lower_case(line).starts_with("include")) {
            return false;
        }
    }
    return padded;
}

std::vector<Written> parse_show_config(std::string_view text, const std::string& file) {
    std::vector<Written> settings;
    const auto lines = split(text.substr(0, text.find_last_not_of(" \t\n") + 1), '\n');
    for (std::size_t number = 1; number <= lines.size(); ++number) {
        const std::string_view line = trimmed(lines[number - 1]);
        const std::string_view key = reported_key(line);
        if (!key.empty()) {
            const std::string_view value = trimmed(line.substr(line.find('=') + 1));
            settings.push_back(
                {std::string{key}, std::string{value == "(null)" ? "" : value}, {file, number}});
            continue;
        }
        if (settings.empty() || line.empty() || is_show_config_command(line)) continue;
        const bool is_prompt = number == lines.size() && line.find('=') == std::string_view::npos;
        if (is_prompt || line.ends_with(':') || line.starts_with("Slurmctld(")) break;
        // The line is not quoted, as it may be the rest of a password.
        throw InputError(file, number,
                         "expected 'Key = value'; if a long line was wrapped, join it again");
    }
    return settings;
}

}  // namespace fairway
