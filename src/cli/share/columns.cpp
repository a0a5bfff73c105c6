// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/share/columns.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "cli/share/names.hpp"
#include "core/algorithms/classic.hpp"

namespace fairway::cli::share {
namespace {

std::string default_format(const TableStyle& style, bool fair_tree) {
    std::string format = style.partitions ? "Account,User,Partition" : "Account,User";
    format += ",RawShares,NormShares,RawUsage";
    if (!style.long_form) return format + ",EffectvUsage,FairShare";
    return format + ",NormUsage,EffectvUsage,FairShare" + (fair_tree ? ",LevelFS" : "") +
           ",GrpTRESMins,TRESRunMins";
}

/// 0 unless `word` has a number after its percent sign.
int width_asked(const std::string& word) {
    const std::size_t mark = word.find('%');
    const long width = mark == std::string::npos ? 0 : std::strtol(&word[mark + 1], nullptr, 10);
    if (width < -widest_column || width > widest_column) {
        throw std::runtime_error("'" + word + "' is too wide; the limit is " +
                                 std::to_string(widest_column) + " characters");
    }
    return static_cast<int>(width);
}

}  // namespace

std::vector<ShareColumn> chosen_columns(const TableStyle& style, bool fair_tree) {
    std::vector<std::string> words;
    add_names(words, style.format.empty() ? default_format(style, fair_tree) : style.format,
              style.trims_names);

    // A field that is chosen twice has one width, the last that was given.
    auto known = share_columns;
    std::vector<const ShareColumn*> chosen;
    for (const std::string& word : words) {
        const std::string name = word.substr(0, word.find('%'));
        auto* const column = std::find_if(known.begin(), known.end(), [&](const auto& candidate) {
            return equal_ignoring_case(candidate.heading.substr(0, name.size()), name);
        });
        if (column == known.end()) throw UnknownColumn(name);
        if (const int width = width_asked(word); width != 0) column->width = width;
        chosen.push_back(column);
    }
    std::vector<ShareColumn> columns;
    columns.reserve(chosen.size());
    for (const ShareColumn* const column : chosen) columns.push_back(*column);
    return columns;
}

std::optional<double> shown_factor(const ShareRow& row, const ShareHeading& heading) {
    if (heading.factor != FactorSource::formula) {
        return row.is_user || heading.factor == FactorSource::all_rows ? row.fair_share
                                                                       : std::nullopt;
    }
    if (!row.effective_usage || !row.norm_shares) return 0;
    return classic_factor(*row.effective_usage, *row.norm_shares, heading.dampening);
}

}  // namespace fairway::cli::share
