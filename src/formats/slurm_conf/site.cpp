// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/site.hpp"

#include <map>
#include <utility>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/site_lines.hpp"

namespace fairway {
namespace {

std::string_view site_setting(const Site& site, std::string_view key) {
    const Assignment* const given = find_assignment(site.config, key);
    return given == nullptr ? std::string_view{} : given->value;
}

void read_site_settings(const SlurmConf& conf, PolicyNames policies, Site& site) {
    const auto refuse = [&](std::size_t position, const std::string& message) {
        const Origin& origin = conf.settings[position].origin;
        site.errors.emplace_back(origin.file, origin.line, message);
    };
    site.cluster.name = lower_case(site_setting(site, "ClusterName"));
    try {
        site.cluster.tres = tracked_tres(site_setting(site, "AccountingStorageTRES"));
    } catch (const std::invalid_argument& failure) {
        const Assignment* const given = find_assignment(site.config, "AccountingStorageTRES");
        refuse(static_cast<std::size_t>(given - site.config.data()), failure.what());
    }
    ParsedSettings parsed = parse_settings(site.config, site.cluster.tres, policies);
    site.cluster.settings = std::move(parsed.settings);
    for (const BadSetting& bad : parsed.errors) refuse(bad.position, bad.message);
}

}  // namespace

std::vector<Licence> parse_licences(std::string_view list) {
    std::map<std::string_view, std::uint32_t> totals;
    for (const std::string_view entry : words_of(list, ",; ")) {
        const std::size_t sign = entry.find_first_of(":=");
        const auto count = sign == std::string_view::npos
                               ? 1U
                               : parse_number<std::uint32_t>(entry.substr(sign + 1));
        if (count) totals[entry.substr(0, sign)] += *count;
    }
    std::vector<Licence> licences;
    licences.reserve(totals.size());
    for (const auto& [name, total] : totals) licences.push_back({std::string{name}, total});
    return licences;
}

Site describe_site(const SlurmConf& conf, PolicyNames policies) {
    Site site{.is_whole = conf.is_whole, .moved = conf.moved};
    site.origins.settings = conf.settings;
    for (const Written& setting : conf.settings) {
        site.config.push_back({setting.key, setting.value, setting.origin.line});
    }
    read_site_settings(conf, policies, site);
    read_nodes(conf, site);
    read_partitions(conf, site);
    return site;
}

}  // namespace fairway
