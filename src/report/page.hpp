// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <fmt/format.h>

#include "model/site_view.hpp"
#include "report/private_data.hpp"

namespace fairway {

/// The most points that one factor can give.
struct FactorRange {
    /// Lower case, such as "fair share" or "tres gres/gpu".
    std::string name;
    double weight = 0;
    /// The weight, unless a NO_NORMAL flag multiplies it by a raw priority or count.
    double points = 0;
};

/// What one thing is worth in terms of another.
struct ExchangeRate {
    /// Such as "day of waiting", and "ranks".
    std::string of;
    std::string in;
    double value = 0;
    /// The same as a sentence, in Markdown.
    std::string text;
};

struct PageSection {
    std::string heading;
    /// Paragraphs, lists and tables in Markdown, each without its last line end.
    std::vector<std::string> blocks;
};

/// One limit of a QOS or an association, for one TRES if it counts any.
struct PageLimit {
    /// Such as "QOS normal", "account lab1" or "ana in lab1".
    std::string owner;
    /// sacctmgr's.
    std::string_view name;
    std::string tres;
    /// A time is in minutes, and memory in MB.
    double value = 0;
    bool is_budget = false;
};

/// A site's policy, told to its users.
struct Page {
    std::string title;
    /// The policy's name; "basic" under priority/basic.
    std::string policy;
    /// Of a policy that adds Slurm's factors.
    std::vector<FactorRange> factors;
    /// The factors whose every step outweighs all the others together.
    std::vector<std::string> strict_tiers;
    std::vector<ExchangeRate> rates;
    std::vector<PageLimit> limits;
    /// The first has no heading.
    std::vector<PageSection> sections;
    /// What the source did not show, as plain sentences.
    std::vector<std::string> unseen;
};

/// Someone's name as a code span that stays text anywhere on a page, in a table too. Characters
/// that could end the span or the cell, or start a tag, are spelt out, as in `\x7c`.
[[nodiscard]] std::string literal(std::string_view name);

/// Such as "59.4%".
[[nodiscard]] std::string in_percent(double part);

using PageRow = std::vector<std::string>;

/// Adds to a page. All text is Markdown, so a name in it must be a `literal`.
class PageWriter {
public:
    PageWriter(const SiteView& view, const PrivateData& private_data)
        : site(view),
          hidden(private_data),
          cluster(view.snapshot.cluster),
          settings(cluster.settings) {}

    const SiteView& site;
    const PrivateData& hidden;
    const Cluster& cluster;
    const Settings& settings;
    Page page;
    /// What each QOS and each partition adds to a priority, if the policy fills them in.
    std::vector<double> qos_points;
    std::vector<double> partition_points;

    void section(std::string heading) { page.sections.push_back({std::move(heading), {}}); }

    template <typename... Values>
    void say(fmt::format_string<Values...> text, Values&&... values) {
        page.sections.back().blocks.push_back(fmt::format(text, std::forward<Values>(values)...));
    }

    /// It leaves out the columns that are empty in every row, and the rows past `most_rows`.
    void table(const PageRow& headings, const std::vector<PageRow>& rows,
               std::size_t most_rows = 100);

    /// Says how Slurm's usage decays and is reset.
    void describe_fading();

    /// Adds the rate "`subject` is worth `worth` (`points` points)."
    void price(ExchangeRate rate, std::string_view subject, std::string_view worth, double points);
    /// The same in `seconds` of waiting, which gives `most_points` at best.
    void price_in_waiting(std::string of, std::string_view subject, double points, double seconds,
                          double most_points);

    /// Adds a section that lists `page.rates`, if there are any.
    void list_rates();
};

}  // namespace fairway
