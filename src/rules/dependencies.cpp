// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/dependencies.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fairway {
namespace {

/// afterburstbuffer is afterany where no files are staged, and so is an id alone.
DependencyType dependency_type(std::string_view word) {
    const std::string type = lower_case(word);
    if (type == "after" || type == "expand") return DependencyType::after;
    if (type == "afterok") return DependencyType::after_ok;
    if (type == "afternotok") return DependencyType::after_not_ok;
    if (type == "aftercorr") return DependencyType::after_corresponding;
    return type == "singleton" ? DependencyType::singleton : DependencyType::after_any;
}

void read_target(std::string_view name, Dependency& term) {
    // "+5" is a delay in minutes here, and no part of a heterogeneous job.
    const std::size_t plus = std::min(name.find('+'), name.size());
    term.delay = std::chrono::minutes{parse_number<std::uint32_t>(name.substr(plus)).value_or(0)};
    name = name.substr(0, plus);
    if (name.ends_with("_*")) name.remove_suffix(2);
    term.job = JobName::parse(name);
}

}  // namespace

std::vector<Dependency> parse_dependencies(std::string_view list) {
    std::vector<Dependency> terms;
    for (const std::string_view entry : split(list, has_alternatives(list) ? '?' : ',')) {
        const std::vector<std::string_view> fields = split(entry.substr(0, entry.find('(')), ':');
        const std::string prefix = fields.size() > 1 ? std::string{fields.front()} + ':' : "";
        for (std::size_t at = prefix.empty() ? 0 : 1; at < fields.size(); ++at) {
            Dependency& term = terms.emplace_back();
            term.text = prefix + std::string{fields[at]};
            term.type = dependency_type(fields.front());
            term.failed = entry.ends_with("(failed)");
            read_target(fields[at], term);
        }
    }
    return terms;
}

}  // namespace fairway
