// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/maui/import/steps.hpp"

// Each of Maui's stats/FS.START files has lines of "TYPE NAME USAGE".

namespace fairway::maui {
namespace {

void write_window(MauiSite& site, Time start, const SourceFile& file) {
    constexpr double largest_usage = 1e18;
    const Assignment window{"Window", std::to_string(to_epoch(start))};
    std::optional<double> total;
    std::vector<ConfLine> lines;
    std::size_t number = 0;
    for (const std::string_view line : split(file.text, '\n')) {
        ++number;
        const auto words = words_of(line.substr(0, line.find('#')));
        if (words.empty()) continue;
        const double usage = words.size() == 3 ? parse_number<double>(words[2]).value_or(-1) : -1;
        const std::string type = lower_case(words[0]);
        const auto* const kind =
            std::ranges::find(kinds, type == "acct" ? "account" : type, &KindName::name);
        const bool is_total = type == "sched" || type == "total";
        if (usage < 0 || usage > largest_usage || (kind == kinds.end() && !is_total)) {
            throw InputError(file.name, number,
                             "expected a line such as 'user alice 600.0' at " + excerpt(line));
        }
        if (is_total) total = usage;
        if (is_total || usage == 0 || !is_slurm_name(words[1])) continue;
        lines.push_back({{window,
                          {std::string{kind->key}, slurm_name(kind->id, std::string{words[1]})},
                          {"Usage", fmt::format("{}", usage)}}});
    }
    if (!total && !lines.empty()) {
        throw InputError(file.name, 0, "it has no 'sched' line with the total; copy it again");
    }
    std::vector<ConfLine>& policy = site.policy;
    policy.push_back({{window, {"Total", fmt::format("{}", total.value_or(0))}},
                      "Usage under Maui. It stops counting when it is FSDepth windows old."});
    policy.insert(policy.end(), lines.begin(), lines.end());
    site.list({file.name, 0, "fair-share history", "", Fate::mapped, "Window=" + window.value});
}

}  // namespace

void write_history(MauiSite& site, const std::map<Time, SourceFile>& history) {
    for (const auto& [start, file] : history) write_window(site, start, file);
    const Item* const metric = site.parameter("FSPOLICY");
    if (!history.empty() || metric == nullptr) return;
    if (site.setting(metric->id).fate == Fate::no_effect) return;
    site.warn("history-missing", metric->id,
              "Everybody starts with no usage. To keep Maui's, import with --history and its "
              "stats folder.");
}

}  // namespace fairway::maui
