// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/page/page.hpp"

namespace fairway::page {

/// Someone's name as a code span that stays text anywhere on a page, in a table too. Characters
/// that could end the span or the cell, or start a tag, are spelt out, as in `\x7c`.
[[nodiscard]] std::string literal(std::string_view name);

/// Such as "59.4%".
[[nodiscard]] std::string percent(double part);

/// `in_words` of a count of seconds that need not be whole or small.
[[nodiscard]] std::string span_in_words(double seconds);

using Row = std::vector<std::string>;

/// Adds to a page. All text is Markdown, so a name in it must be a `literal`.
class Writer {
public:
    Writer(const SiteView& view, const PrivateData& private_data)
        : site(view),
          hidden(private_data),
          cluster(view.snapshot.cluster),
          settings(cluster.settings) {}

    const SiteView& site;
    const PrivateData& hidden;
    const Cluster& cluster;
    const Settings& settings;
    Page page;

    void section(std::string heading) { page.sections.push_back({std::move(heading), {}}); }

    template <typename... Values>
    void say(fmt::format_string<Values...> text, Values&&... values) {
        page.sections.back().blocks.push_back(fmt::format(text, std::forward<Values>(values)...));
    }

    /// It leaves out the columns that are empty in every row, and the rows past the first 100.
    void table(const Row& headings, const std::vector<Row>& rows);

    /// Adds a section that lists `page.rates`, if there are any.
    void list_rates();
};

/// The multifactor policy's factors and exchange rates.
void describe_factors(Writer& out);
void describe_fair_share(Writer& out);
/// The QOS, the partitions and what a job is billed.
void describe_resources(Writer& out);
void describe_htcondor(Writer& out);
void describe_maui(Writer& out);

/// How usage decays and is reset.
void describe_fading(Writer& out);

/// What each QOS and each partition adds to a job's priority under the multifactor policy.
struct Points {
    std::vector<double> qos;
    std::vector<double> partitions;
};
[[nodiscard]] Points points_of(const Cluster& cluster);

}  // namespace fairway::page
