// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/when/estimator.hpp"
#include "analysis/why/compare.hpp"
#include "analysis/why/listing.hpp"
#include "cli/terminal.hpp"
#include "sources/source.hpp"

// What `fairway why` and `fairway queue` share: each kind of answer in text and in JSON.

namespace fairway::cli {

/// Throws `InputError` if the source is a file without jobs.
[[nodiscard]] Snapshot load_with_jobs(const Source& source);

/// Throws `UsageError` unless `typed` is a job's id in one of squeue's forms.
[[nodiscard]] JobName typed_job_name(const std::string& typed);

/// The user who runs the program, or who took the snapshot. Throws `UsageError` if unknown.
[[nodiscard]] const std::string& caller_of(const Snapshot& snapshot);

void print_as_text(const why::Inquiry& inquiry, const why::JobAnswer& answer);
void print_as_text(const why::Inquiry& inquiry, const why::ComparisonAnswer& answer);

void print_as_json(const when::Estimator& estimator, const why::JobAnswer& answer);
void print_as_json(const when::Estimator& estimator, const why::ComparisonAnswer& answer);
/// `estimator` is null unless the rows have their starts.
void print_as_json(const why::Inquiry& inquiry, const why::QueueListing& listing,
                   const when::Estimator* estimator);

/// A person's pending jobs, to follow their standing.
void print_pending(const std::string& user, const std::vector<why::PendingGroup>& groups);
[[nodiscard]] Json pending_json(const std::vector<why::PendingGroup>& groups);

/// The cause as a table shows it.
[[nodiscard]] std::string cause_cell(const why::Cause& cause);

}  // namespace fairway::cli
