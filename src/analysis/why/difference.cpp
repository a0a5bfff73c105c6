// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/wording.hpp"

namespace fairway::why {

std::vector<TermDifference> term_differences(const std::vector<Term>& first,
                                             const std::vector<Term>& second) {
    std::vector<TermDifference> all;
    const auto named = [&](const Term& term) -> TermDifference& {
        const auto found = std::ranges::find(all, term.name, &TermDifference::name);
        return found != all.end() ? *found : all.emplace_back(TermDifference{term.name, term.kind});
    };
    for (const Term& term : first) named(term).first += term.points;
    for (const Term& term : second) named(term).second += term.points;
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.lead() > b.lead(); });
    return all;
}

std::string lead_sentence(std::string_view leader, double lead,
                          const std::vector<TermDifference>& differences) {
    if (lead == 0) return {};
    std::string sentence = fmt::format("{} leads by {}", leader, grouped(lead));
    std::vector<std::string> equal;
    const char* separator = ": ";
    for (const TermDifference& term : differences) {
        if (std::abs(term.lead()) >= 0.005) {
            sentence += fmt::format("{}{} {}{}", separator, term.name, term.lead() > 0 ? "+" : "",
                                    points_in_words(term.lead()));
            separator = ", ";
        } else if (term.first != 0) {
            equal.push_back(term.name);
        }
    }
    if (equal.empty()) return sentence + ".";
    return fmt::format("{}. The {} {} nothing.", sentence, listed(equal),
                       equal.size() == 1 ? "term decides" : "terms decide");
}

}  // namespace fairway::why
