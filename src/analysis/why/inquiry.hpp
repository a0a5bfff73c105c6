// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/why/obstacles/finder.hpp"
#include "core/levels.hpp"
#include "report/policy_report.hpp"
#include "rules/queue_order.hpp"

namespace fairway::why {

/// What every answer about one snapshot starts from.
struct Inquiry : PolicyRun {
    explicit Inquiry(const Snapshot& source)
        : PolicyRun(source), levels(cluster.tree), queue(source), finder(source) {}

    const Levels levels;
    const QueueOrder queue;
    const ObstacleFinder finder;
};

/// A reply in words.
struct Answer {
    /// One sentence that settles the question.
    std::string verdict;
    /// Sentences that back it, most telling first.
    std::vector<std::string> details;

    /// An empty one adds nothing.
    void add(std::string sentence) {
        if (!sentence.empty()) details.push_back(std::move(sentence));
    }
};

}  // namespace fairway::why
