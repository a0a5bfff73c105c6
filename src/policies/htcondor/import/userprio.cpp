// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <map>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/htcondor/import/translation.hpp"

namespace fairway::htcondor {
namespace {

void read_attribute(StoredSubmitter& ad, std::string_view key, std::string_view value,
                    const std::string& file, std::size_t line) {
    const auto number = [&] {
        const auto found = parse_number<double>(value);
        if (!found)
            throw InputError(file, line, excerpt(value) + " is no number; save the output again");
        // The accountant writes "none" as 0 or -1.
        return *found > 0 ? found : std::nullopt;
    };
    if (key == "name") {
        const bool quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
        ad.name = quoted ? value.substr(1, value.size() - 2) : value;
        ad.line = line;
    }
    if (key == "priorityfactor") ad.factor = number();
    if (key == "floor") ad.floor = number();
    if (key == "ceiling") ad.ceiling = number();
    if (key == "isaccountinggroup") ad.is_group = truth_word(value).value_or(value != "0");
}

}  // namespace

std::vector<StoredSubmitter> parse_userprio(std::string_view text, const std::string& file) {
    // By the attributes' number, or else by the paragraph.
    std::map<std::pair<std::string_view, std::size_t>, StoredSubmitter> ads;
    std::size_t paragraph = 0;
    for (std::size_t line = 1; !text.empty(); ++line) {
        const std::string_view whole = trimmed(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
        if (whole.empty()) ++paragraph;
        const std::size_t equals = whole.find('=');
        if (equals == std::string_view::npos) continue;
        const std::string_view key = trimmed(whole.substr(0, equals));
        const std::size_t digits = key.find_last_not_of("0123456789") + 1;
        StoredSubmitter& ad = ads[{key.substr(digits), digits < key.size() ? 0 : paragraph}];
        const std::string attribute = lower_case(key.substr(0, digits));
        if (attribute == "name" && ad.line != 0) {
            throw InputError(file, line,
                             "a second name for one submitter; keep the output as it was printed, "
                             "blank lines included");
        }
        read_attribute(ad, attribute, trimmed(whole.substr(equals + 1)), file, line);
    }
    std::vector<StoredSubmitter> submitters;
    for (auto& [key, ad] : ads) {
        if (ad.line != 0) submitters.push_back(std::move(ad));
    }
    if (submitters.empty())
        throw InputError(
            file, 0, "it names no submitter; give the output of condor_userprio -allusers -long");
    std::erase_if(submitters, [](const StoredSubmitter& one) {
        return one.is_group || one.name.find('@') == std::string::npos;
    });
    std::ranges::sort(submitters, {}, &StoredSubmitter::line);
    return submitters;
}

}  // namespace fairway::htcondor
