// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/private_data.hpp"
#include "model/site_view.hpp"
#include "report/factor_ranges.hpp"

namespace fairway::page {

/// What one thing is worth in terms of another.
struct Rate {
    /// Such as "day of waiting", and "ranks".
    std::string of;
    std::string in;
    double value = 0;
    /// The same as a sentence, in Markdown.
    std::string text;
};

struct Section {
    std::string heading;
    /// Paragraphs, lists and tables in Markdown, each without its last line end.
    std::vector<std::string> blocks;
};

/// A site's policy, told to its users.
struct Page {
    std::string title;
    /// The policy's name; "basic" under priority/basic.
    std::string policy;
    /// Under the multifactor policy.
    std::vector<FactorRange> factors;
    /// The factors whose every step outweighs all the others together.
    std::vector<std::string> strict_tiers;
    std::vector<Rate> rates;
    /// The first has no heading.
    std::vector<Section> sections;
    /// What the source did not show, as plain sentences.
    std::vector<std::string> unseen;
};

/// The page tells nothing that is `hidden`. Throws `InputError` for a broken fairway.conf.
[[nodiscard]] Page describe_policy(const SiteView& site, const PrivateData& hidden = {});

[[nodiscard]] std::string as_markdown(const Page& page);

}  // namespace fairway::page
