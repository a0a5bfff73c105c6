// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/show_config.hpp"

#include <algorithm>
#include <vector>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway {
namespace {

/// Each without its indent, or the marks with which a mailer quotes it.
std::vector<std::string_view> pasted_lines(std::string_view text) {
    auto lines = split(text.substr(0, text.find_last_not_of(" \t\n") + 1), '\n');
    for (std::string_view& line : lines) {
        line = trimmed(line.substr(std::min(line.find_first_not_of("> \t"), line.size())));
    }
    return lines;
}

/// The key of a line such as "PriorityMaxAge   = 7-00:00:00", else nothing.
std::string_view reported_key(std::string_view line) {
    const std::string_view key = line.substr(0, line.find_first_of(" \t=#"));
    const std::string_view rest = line.substr(key.size());
    return !rest.starts_with('=') && trimmed(rest).starts_with('=') ? key : std::string_view{};
}

std::string_view reported_value(std::string_view line) {
    return trimmed(line.substr(line.find('=') + 1));
}

bool is_report_heading(std::string_view line) {
    return line.starts_with("Configuration data as of");
}

bool is_show_config_command(std::string_view line) {
    return line.find("scontrol ") != std::string_view::npos &&
           line.find(" conf") != std::string_view::npos;
}

/// scontrol pads each key to a width, which a web page loses. It also has spellings of its own.
bool is_spelt_by_scontrol(std::string_view line) {
    constexpr std::size_t equals_column = 24;
    const std::string_view key = reported_key(line);
    const std::string_view value = reported_value(line);
    return line.find('=') == equals_column || value.empty() || value == "(null)" ||
           value.ends_with("-00:00:00") || key == "PriorityWeightFairShare" ||
           key.find_first_of("_[") != std::string_view::npos;
}

/// A report lists every setting, in the order of the alphabet, but under priority/basic no weight.
bool reports_every_part(const std::vector<Written>& settings) {
    const auto has = [&](std::string_view key, std::string_view value = {}) {
        return std::ranges::any_of(settings, [&](const Written& one) {
            return equal_ignoring_case(one.key, key) && one.value.starts_with(value);
        });
    };
    return has("AccountingStorageEnforce") && has("ClusterName") &&
           (has("PriorityType", "priority/basic") ||
            (has("PriorityMaxAge") && has("PriorityWeightAge") && has("PriorityWeightFairShare")));
}

}  // namespace

bool frames_a_paste(std::string_view line) {
    line = trimmed(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    if (word.empty() || word.find('=') != std::string_view::npos) return false;
    if (word.starts_with("```") ||
        line.find_first_not_of("-.[]\u2026 ") == std::string_view::npos) {
        return true;
    }
    // Such as "$", "bash-5.1$", "[ana@login ~]$", "(base) root@head:~#" and "head:~ #".
    const std::size_t sign = line.find_first_of("$%#>");
    return sign != std::string_view::npos && line.find('=') > sign &&
           (sign + 1 == line.size() || line[sign + 1] == ' ') &&
           (sign < word.size() || line.find('@') < sign ||
            std::min(word.find(":~"), word.find(":/")) < word.size());
}

bool looks_like_show_config(std::string_view text) {
    const auto lines = pasted_lines(text);
    if (std::ranges::any_of(lines, is_report_heading)) return true;
    bool reported = false;
    bool commanded = false;
    for (const std::string_view line : lines) {
        const std::string key = lower_case(reported_key(line));
        if (key == "nodename" || key == "partitionname") return false;
        if (!key.empty()) {
            if (line.find_first_of("#\"") != std::string_view::npos || line.ends_with('\\')) {
                return false;
            }
            reported = reported || commanded || is_spelt_by_scontrol(line);
        } else if (is_show_config_command(line)) {
            commanded = true;
        } else if (!line.starts_with('#') && !frames_a_paste(line) &&
                   (line.find('=') != std::string_view::npos ||
                    lower_case(line).starts_with("include"))) {
            return false;
        }
    }
    return reported;
}

SlurmConf parse_show_config(std::string_view text, const std::string& file) {
    SlurmConf conf{.file = file, .is_report = true};
    const auto lines = pasted_lines(text);
    const auto heading = std::ranges::find_if(lines, is_report_heading);
    const auto first =
        static_cast<std::size_t>(heading == lines.end() ? 0 : heading - lines.begin());
    bool has_gap = false;
    for (std::size_t number = first + 1; number <= lines.size(); ++number) {
        const std::string_view line = lines[number - 1];
        if (const std::string_view key = reported_key(line); !key.empty()) {
            const std::string_view value = reported_value(line);
            conf.settings.push_back(
                {std::string{key}, std::string{value == "(null)" ? "" : value}, {file, number}});
            continue;
        }
        if (conf.settings.empty() || line.empty() || line.starts_with('#')) continue;
        if (frames_a_paste(line) || is_show_config_command(line)) {
            has_gap = true;
            continue;
        }
        if (line.ends_with(':') || line.starts_with("Slurmctld(")) {
            conf.is_whole = !has_gap && reports_every_part(conf.settings);
            break;
        }
        // The rest of a wrapped line stands right below a setting, unlike the words of a ticket.
        const bool is_prose = number == lines.size() || reported_key(lines[number - 2]).empty();
        if (is_prose && line.find('=') == std::string_view::npos) {
            has_gap = true;
            continue;
        }
        // The line is not quoted, as it may be the rest of a password.
        throw InputError(file, number,
                         "expected 'Key = value'; if a long line was wrapped, join it again");
    }
    return conf;
}

}  // namespace fairway
