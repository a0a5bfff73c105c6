// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "waits/inputs.hpp"
#include "waits/seen_job.hpp"

namespace fairway::waits {

/// CPUs, GPUs and seconds of time limit. A rough one has their octaves, as negative numbers.
using Request = std::array<std::int64_t, 3>;

/// How long the latest jobs with the same request waited. People repeat their requests, so this
/// tells much of how their jobs fare, which a snapshot has forgotten, and names none of them.
struct UsualWaits {
    /// In seconds: the mean, and the mean on the trees' scale.
    using Means = std::array<std::uint32_t, 2>;

    std::map<std::string, std::map<Request, Means>, std::less<>> by_partition;

    /// Fills in the inputs about the job's request, exact and rough.
    void describe(std::string_view partition, const SeenJob& job, Inputs& inputs) const;
};

class WaitLog {
public:
    /// Jobs must come in the order of their starts.
    void add(const std::string& partition, const SeenJob& job);
    /// Also forgets the requests that have been out of use the longest, if there are too many.
    [[nodiscard]] UsualWaits summary();

private:
    struct Entry {
        std::uint64_t jobs = 0;
        Time last_start = no_time;
        double weight = 0;
        double mean = 0;
        double mean_on_scale = 0;
    };

    std::map<std::pair<std::string, Request>, Entry> entries_;
};

}  // namespace fairway::waits
