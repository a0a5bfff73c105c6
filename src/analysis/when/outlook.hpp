// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/when/nearby.hpp"

namespace fairway::when {

/// When a job would start if it were submitted now. It points into itself, and so stays in place.
struct Outlook {
    /// Throws as `Submitter::job_of` does.
    Outlook(Estimator& estimator, const Request& request);
    Outlook(const Outlook&) = delete;
    Outlook& operator=(const Outlook&) = delete;

    NewJob job;
    Row row;
    why::Answer answer;
    Nearby nearby;
    /// What had to be assumed of the job and in its plan, as sentences.
    std::vector<std::string> notes;
};

}  // namespace fairway::when
