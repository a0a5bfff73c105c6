// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/account_dump/line.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "model/limit_kinds.hpp"

namespace fairway {
namespace {

/// An abbreviation means the first of these that it begins.
constexpr std::string_view dump_option_names =
    "fairshare,shares,partition,priority,description,organization,defaultaccount,defaultqos,"
    "defaultwckey,adminlevel,coordinator,classification,comment,wckeys,qoslevel,flags,gracetime,"
    "grpjobs,grpjobsaccrue,grpsubmitjobs,grptres,grptresmins,grptresrunmins,grpwall,grpcpus,"
    "grpcpumins,grpcpurunmins,grpmemory,grpnodes,limitfactor,maxjobs,maxjobspu,maxjobsperuser,"
    "maxjobspa,maxjobsperaccount,maxjobsaccrue,maxjobsaccruepa,maxjobsaccruepu,"
    "maxjobsaccrueperaccount,maxjobsaccrueperuser,maxsubmitjobs,maxsubmitjobspa,maxsubmitjobspu,"
    "maxsubmitjobsperaccount,maxsubmitjobsperuser,maxtresperjob,maxtrespj,maxtrespernode,maxtrespn,"
    "maxtresperuser,maxtrespu,maxtresperaccount,maxtrespa,maxtresminsperjob,maxtresminspj,"
    "maxtresrunmins,maxtresrunminsperaccount,maxtresrunminsperuser,maxtresrunminspa,"
    "maxtresrunminspu,maxwalldurationperjob,maxcpusperjob,maxcpuminsperjob,maxcpurunmins,"
    "maxnodesperjob,minpriothreshold,mintresperjob,preempt,preemptmode,preemptexempttime,"
    "usagefactor,usagethreshold";

/// Takes a name or value, and the colon after it, from the front of `rest`.
std::string_view take_dump_value(std::string_view& rest) {
    rest = trimmed(rest);
    if (rest.starts_with("\u2018") || rest.starts_with("\u201c")) {
        throw std::invalid_argument(excerpt(rest) + " has typographic quotes; use plain ones (')");
    }
    if (rest.starts_with('\'') || rest.starts_with('"')) {
        // sacctmgr does not escape a quote inside a description, so only a last one closes it.
        for (auto close = rest.find(rest.front(), 1); close != std::string_view::npos;
             close = rest.find(rest.front(), close + 1)) {
            const auto next = std::min(rest.find_first_not_of(" \t", close + 1), rest.size());
            if (next < rest.size() && rest[next] != ':' && rest[next] != '#') continue;
            const std::string_view value = rest.substr(1, close - 1);
            rest = rest.substr(next).starts_with(':') ? rest.substr(next + 1) : "";
            return value;
        }
        throw std::invalid_argument(excerpt(rest) + " has no closing quote; add it");
    }
    // Nor does it quote the colon of gres/gpu:a100=4, and people leave those of a time bare.
    std::size_t end = 0;
    std::size_t entry = 0;
    for (; end < rest.size() && rest[end] != '#'; ++end) {
        if (rest[end] == ',' || rest[end] == '=') entry = end + 1;
        if (rest[end] != ':') continue;
        const bool in_time = end + 1 < rest.size() && rest[end + 1] >= '0' && rest[end + 1] <= '9';
        if (!in_time && !equal_ignoring_case(rest.substr(entry, 5), "gres/")) break;
    }
    const std::string_view value = trimmed(rest.substr(0, end));
    rest = rest.substr(end).starts_with(':') ? rest.substr(end + 1) : "";
    return value;
}

void set_tres_limit(std::string_view name, std::string_view amount, TresLimits& limits) {
    constexpr std::size_t most_limits = 64;
    if (amount == "-1") {
        limits.erase(lower_case(name));
        return;
    }
    limits[lower_case(name)] = slurm_amount(amount, tres_base_unit(name));
    if (limits.size() > most_limits || name.size() > longest_dumped_name) {
        throw std::invalid_argument("past the limit of 64 TRES, with names of 255 bytes");
    }
}

void read_limit(const DumpOption& option, TresLimits& limits) {
    for (const std::string_view entry : list_entries(option.value)) {
        const auto equals = entry.find('=');
        if (equals == std::string_view::npos) {
            throw std::invalid_argument(excerpt(entry) + " is not NAME=AMOUNT, as in cpu=100");
        }
        set_tres_limit(trimmed(entry.substr(0, equals)), trimmed(entry.substr(equals + 1)), limits);
    }
}

/// The options from before TRES, which limit one.
struct SingleTresOption {
    std::string_view key;
    TresLimits Limits::*limits;
    std::string_view tres;
};

constexpr std::array<SingleTresOption, 8> single_tres_options{{
    {"grpcpus", &Limits::grp_tres, "cpu"},
    {"grpmemory", &Limits::grp_tres, "mem"},
    {"grpnodes", &Limits::grp_tres, "node"},
    {"grpcpumins", &Limits::grp_tres_mins, "cpu"},
    {"grpcpurunmins", &Limits::grp_tres_run_mins, "cpu"},
    {"maxcpusperjob", &Limits::max_tres_per_job, "cpu"},
    {"maxcpuminsperjob", &Limits::max_tres_mins_per_job, "cpu"},
    {"maxnodesperjob", &Limits::max_tres_per_job, "node"},
}};

void read_limit(const DumpOption& option, std::optional<std::uint32_t>& count) {
    count = dump_number(option);
}

void read_limit(const DumpOption& option, std::optional<Seconds>& time) {
    time = slurm_minutes(option.value);
    if (time == unlimited_time) time.reset();
}

std::uint32_t dumped_shares(const DumpOption& option) {
    if (equal_ignoring_case(option.value, "parent")) return parent_shares;
    return dump_number(option).value_or(1);
}

std::optional<double> dumped_factor(const DumpOption& option) {
    const auto factor = parse_number<double>(option.value);
    if (!factor) throw std::invalid_argument(excerpt(option.value) + " is not a number, as 0.5 is");
    return *factor < 0 ? std::nullopt : factor;
}

/// A dump has these in seconds, and people write them as times.
std::optional<Seconds> dumped_seconds(const DumpOption& option) {
    if (option.value.find(':') == std::string::npos) {
        const auto seconds = dump_number(option);
        return seconds ? std::optional{Seconds{*seconds}} : std::nullopt;
    }
    if (const auto time = parse_slurm_time(option.value)) return time;
    throw std::invalid_argument(excerpt(option.value) + " is not a time, as 01:30:00 is");
}

}  // namespace

DumpOption dump_option(std::string_view key, std::string_view value) {
    static const std::vector<std::string_view> names = split(dump_option_names, ',');
    const std::string lower = lower_case(key);
    const auto found = std::find_if(names.begin(), names.end(),
                                    [&](std::string_view name) { return name.starts_with(lower); });
    if (lower.empty() || found == names.end()) return {std::string{key}, std::string{value}, false};
    return {std::string{*found}, std::string{value}};
}

std::optional<DumpObject> dump_object(std::string_view line) {
    static constexpr std::array<std::pair<std::string_view, DumpObject>, 7> words{{
        {"qos", DumpObject::qos},
        {"cluster", DumpObject::cluster},
        {"machine", DumpObject::cluster},
        {"parent", DumpObject::parent},
        {"account", DumpObject::account},
        {"project", DumpObject::account},
        {"user", DumpObject::user},
    }};
    const auto dash = line.find('-');
    if (dash == std::string_view::npos) return std::nullopt;
    for (const auto& [word, object] : words) {
        if (equal_ignoring_case(trimmed(line.substr(0, dash)), word)) return object;
    }
    return std::nullopt;
}

DumpLine parse_dump_line(std::string_view line) {
    if (line.starts_with('"')) throw std::invalid_argument(std::string{quoted_line});
    const auto object = dump_object(line);
    if (!object) {
        throw std::invalid_argument(
            "expected 'QOS -', 'Cluster -', 'Parent -', 'Account -' or "
            "'User -' at " +
            excerpt(line) + "; start a comment with #");
    }
    std::string_view rest = line.substr(line.find('-') + 1);
    DumpLine result{*object, std::string{take_dump_value(rest)}, {}};
    if (result.name.empty() || result.name.size() > longest_dumped_name) {
        throw std::invalid_argument("give a name of 1 to 255 bytes after the dash");
    }
    while (!(rest = trimmed(rest)).empty() && !rest.starts_with('#')) {
        const auto end = rest.find_first_of("=:");
        if (end == 0 && rest.front() == ':') {
            rest.remove_prefix(1);
            continue;
        }
        if (end == std::string_view::npos || rest[end] != '=') {
            throw std::invalid_argument("expected Option=value at " + excerpt(rest));
        }
        std::string_view key = trimmed(rest.substr(0, end));
        if (key.ends_with('+') || key.ends_with('-')) key.remove_suffix(1);
        rest.remove_prefix(end + 1);
        const std::string_view value = take_dump_value(rest);
        if (!value.empty()) result.options.push_back(dump_option(key, value));
    }
    return result;
}

std::optional<std::uint32_t> dump_number(const DumpOption& option) {
    if (option.value == "-1") return std::nullopt;
    const auto number = parse_number<std::uint32_t>(option.value);
    if (!number) {
        throw std::invalid_argument(excerpt(option.value) +
                                    " is not a whole number from 0 to 4294967295; use digits only");
    }
    return number;
}

std::string limit_name(const std::string& key) {
    if (key == "maxwalldurationperjob") return "maxwall";
    for (const std::string_view unit : {"user", "account", "job", "node"}) {
        if (key.ends_with(std::string{'p', unit.front()}))
            return key.substr(0, key.size() - 1).append("er").append(unit);
    }
    return key;
}

void add_limited_tres(const Limits& limits, std::vector<std::string>& tres) {
    for (const LimitKind& kind : limit_kinds()) {
        const auto* const member = std::get_if<TresLimits Limits::*>(&kind.member);
        if (member == nullptr) continue;
        for (const auto& [name, amount] : limits.**member) find_or_add_tres(tres, name);
    }
}

void apply_dump_limit(const DumpOption& option, Limits& limits) {
    const std::string name = limit_name(option.key);
    for (const LimitKind& kind : limit_kinds()) {
        if (equal_ignoring_case(name, kind.association_name) ||
            equal_ignoring_case(name, kind.qos_name)) {
            std::visit([&](auto member) { read_limit(option, limits.*member); }, kind.member);
        }
    }
    for (const auto& [key, table, tres] : single_tres_options) {
        if (key == option.key) set_tres_limit(tres, option.value, limits.*table);
    }
}

void apply_association_option(const DumpOption& option, Association& figures) {
    const std::string& key = option.key;
    if (key == "fairshare" || key == "shares") figures.shares = dumped_shares(option);
    if (key == "priority") figures.priority = dump_number(option).value_or(figures.priority);
}

void apply_qos_option(const DumpOption& option, Qos& qos) {
    const std::string& key = option.key;
    if (key == "priority") qos.priority = dump_number(option).value_or(0);
    if (key == "usagefactor") qos.usage_factor = dumped_factor(option).value_or(1);
    if (key == "usagethreshold") qos.usage_threshold = dumped_factor(option);
    if (key == "limitfactor") qos.limit_factor = dumped_factor(option);
    if (key == "flags") {
        for (const QosFlag& flag : qos_flags())
            qos.*flag.member = list_has(option.value, flag.name);
    }
    if (key == "preemptmode") qos.set_preempt_mode(option.value);
    if (key == "preempt") {
        for (const auto other : list_entries(option.value)) {
            qos.preempts.push_back(lower_case(other));
        }
    }
    if (key == "gracetime") qos.grace_time = dumped_seconds(option).value_or(Seconds{0});
    if (key == "preemptexempttime") qos.preempt_exempt_time = dumped_seconds(option);
    apply_dump_limit(option, qos.limits);
}

}  // namespace fairway
