// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/slurm_values.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"

namespace fairway {
namespace {

[[noreturn]] void refuse_value(std::string_view text, const std::string& cause) {
    throw std::invalid_argument(excerpt(text) + " " + cause);
}

Measure slurm_measure(std::string_view text, SizeUnit base) {
    const auto measure = parse_measure(text, base);
    if (!measure) refuse_value(text, "is not a number; write it as in 2, .03 or 0.25G");
    return *measure;
}

}  // namespace

std::uint64_t slurm_number(std::string_view text, std::uint64_t largest) {
    const std::string lower = lower_case(text);
    if (lower == "unlimited" || lower == "infinite") return largest;
    std::string_view digits = lower;
    if (digits.starts_with('+')) digits.remove_prefix(1);
    const std::uint64_t scale = digits.ends_with('k') && largest > 0xffff ? 1024 : 1;
    if (scale > 1) digits.remove_suffix(1);
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.starts_with("0x")) {
        base = 16;
        digits.remove_prefix(2);
    }
    std::uint64_t number = 0;
    const char* const last = digits.data() + digits.size();
    const auto [end, failure] = std::from_chars(digits.data(), last, number, base);
    if (end != last || failure == std::errc::invalid_argument) {
        refuse_value(text, "is not a whole number; use digits only, with no leading zero");
    }
    if (failure != std::errc{} || number > largest / scale) {
        refuse_value(text, "is too large; the most is " + std::to_string(largest));
    }
    return number * scale;
}

std::uint64_t slurm_amount(std::string_view text, SizeUnit base) {
    if (const auto size = parse_size(text, base)) return *size;
    slurm_measure(text, base);
    refuse_value(text, "is out of range; give 0 to 2^63");
}

Seconds slurm_minutes(std::string_view text) {
    const auto span = parse_slurm_time(text);
    if (!span) refuse_value(text, "is not a time; write MINUTES, HOURS:MM:SS or DAYS-HOURS");
    return std::chrono::ceil<std::chrono::minutes>(*span);
}

bool slurm_boolean(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "yes" || word == "up" || word == "true" || word == "1") return true;
    if (word == "no" || word == "down" || word == "false" || word == "0") return false;
    refuse_value(text, "is neither YES nor NO");
}

std::vector<std::string_view> list_entries(std::string_view list) {
    std::vector<std::string_view> entries;
    for (const std::string_view piece : split(list, ',')) {
        if (!trimmed(piece).empty()) entries.push_back(trimmed(piece));
    }
    return entries;
}

bool list_has(std::string_view list, std::string_view word) {
    const auto entries = list_entries(list);
    return std::any_of(entries.begin(), entries.end(), [&](std::string_view entry) {
        return equal_ignoring_case(entry.substr(0, entry.find('=')), word);
    });
}

const std::vector<std::string>& priority_flag_names() {
    // FAIR_TREE is the default, and still common from when it was not.
    static const std::vector<std::string> names{"ACCRUE_ALWAYS",   "CALCULATE_RUNNING",
                                                "DEPTH_OBLIVIOUS", "FAIR_TREE",
                                                "INCR_ONLY",       "MAX_TRES",
                                                "MAX_TRES_GRES",   "NO_FAIR_TREE",
                                                "NO_NORMAL_ALL",   "NO_NORMAL_ASSOC",
                                                "NO_NORMAL_PART",  "NO_NORMAL_QOS",
                                                "NO_NORMAL_TRES",  "SMALL_RELATIVE_TO_TIME"};
    return names;
}

PriorityFlags parse_priority_flags(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto has = [&](std::string_view flag) { return lower.find(flag) != std::string::npos; };
    const bool raw = has("no_normal_all");
    PriorityFlags flags{.accrue_always = has("accrue_always"),
                        .calculate_running = has("calculate_running"),
                        .increase_only = has("incr_only"),
                        .small_relative_to_time = has("small_relative_to_time"),
                        .normalise_association = !raw && !has("no_normal_assoc"),
                        .normalise_partition = !raw && !has("no_normal_part"),
                        .normalise_qos = !raw && !has("no_normal_qos"),
                        .normalise_tres = !raw && !has("no_normal_tres")};
    if (has("no_fair_tree")) flags.algorithm = Algorithm::classic;
    if (has("depth_oblivious")) flags.algorithm = Algorithm::depth_oblivious;
    if (has("max_tres")) flags.billing = BillingRule::max_tres;
    if (has("max_tres_gres")) flags.billing = BillingRule::max_tres_plus_gres;
    return flags;
}

std::vector<GresEntry> parse_gres(std::string_view list) {
    std::string plain;
    bool in_brackets = false;
    for (const char letter : lower_case(list)) {
        if (!in_brackets && letter != '(') plain += letter;
        in_brackets = letter == '(' || (in_brackets && letter != ')');
    }
    std::vector<GresEntry> entries;
    for (const std::string_view text : list_entries(plain)) {
        auto fields = split(text, ':');
        GresEntry entry{{.name = std::string{fields.front()}, .count = 1}};
        const std::string_view last = fields.back();
        const auto digits = std::min(last.find_first_not_of("0123456789"), last.size());
        // A type may begin with digits too, as 2080ti and 1g.5gb do.
        if (fields.size() > 1 && digits > 0 && digits + 1 >= last.size()) {
            entry.gres.count = slurm_amount(last, SizeUnit::one);
            fields.pop_back();
        }
        entry.consumable = fields.size() == 1 || fields.back() != "no_consume";
        if (!entry.consumable) fields.pop_back();
        if (fields.size() > 1) entry.gres.type = fields[1];
        entries.push_back(std::move(entry));
    }
    return entries;
}

Index find_or_add_tres(std::vector<std::string>& tres, std::string_view name) {
    const auto found = std::find_if(tres.begin(), tres.end(), [&](const std::string& known) {
        return equal_ignoring_case(known, name);
    });
    const auto position = static_cast<Index>(found - tres.begin());
    if (found != tres.end()) return position;
    if (tres.size() >= most_tres) {
        refuse_value(name,
                     "goes past the limit of " + std::to_string(most_tres) + " kinds of TRES");
    }
    tres.push_back(lower_case(name));
    return position;
}

Index find_or_add_qos(std::vector<Qos>& all, std::string_view name) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const Qos& qos) {
        return equal_ignoring_case(qos.name, name);
    });
    const auto position = static_cast<Index>(found - all.begin());
    if (found == all.end()) all.push_back({.name = lower_case(name)});
    return position;
}

std::vector<double> parse_tres_weights(std::string_view text, std::vector<std::string>& tres) {
    std::vector<double> weights;
    for (const std::string_view entry : list_entries(text)) {
        const auto equals = entry.find('=');
        const std::string_view name = trimmed(entry.substr(0, equals));
        if (equals == std::string_view::npos || name.empty()) {
            refuse_value(entry, "is not NAME=WEIGHT; write it as in CPU=1.0,Mem=0.25G");
        }
        const Measure weight =
            slurm_measure(trimmed(entry.substr(equals + 1)), tres_base_unit(name));
        const Index position = find_or_add_tres(tres, name);
        weights.resize(tres.size());
        // Slurm only ever divides, so a weight per K of memory counts per MB.
        weights[position] = weight.number / std::max(weight.unit, 1.0);
    }
    return weights;
}

}  // namespace fairway
