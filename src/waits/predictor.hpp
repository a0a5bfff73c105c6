// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/snapshot.hpp"
#include "waits/model.hpp"

namespace fairway::waits {

struct Question {
    /// A pending job of `Snapshot::jobs`, or any other record, which is then taken as submitted
    /// now. Its `tres`, time limit, user, account and `placements` count.
    const JobRecord* job = nullptr;
    /// How many of the tasks that the record stands for go before the one that is meant.
    std::uint32_t task = 0;
};

/// How much longer each waits, from `snapshot.taken`. All questions share one pass over the queue,
/// so ask them together. A job that is held, dependent, throttled or set for later is taken as
/// joining the queue now: add the time until it does. An answer is unset if the model knows none of
/// the job's partitions. The snapshot must show the whole queue.
[[nodiscard]] std::vector<std::optional<Estimate>> predict(const Model& model,
                                                           const Snapshot& snapshot,
                                                           std::span<const Question> questions);

/// Takes a position in the questions, and the inputs for one of that job's partitions.
using InputSink = std::function<void(Index question, const Inputs& inputs)>;

/// The first step of `predict`.
void for_each_inputs(const Model& model, const Snapshot& snapshot,
                     std::span<const Question> questions, const InputSink& sink);

}  // namespace fairway::waits
