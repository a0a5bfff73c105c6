// SPDX-License-Identifier: GPL-2.0-or-later
#include "target.hpp"
#include "waits/model_file.hpp"
#include "waits/queue_walk.hpp"

FUZZ_TARGET(wait_model) {
    const waits::Model model = waits::parse_model(text_of(bytes), "input");
    for (const auto& [name, capacity] : model.capacities) {
        waits::QueueWalk walk{{.now = model.until, .capacity = capacity}, model.run_times};
        const waits::SeenJob job{.amounts = {4, 1, 1000}, .time_limit = Seconds{3600}};
        waits::Inputs inputs = walk.inputs_after(job, 1000);
        model.usual_waits.describe(name, job, inputs);
        const waits::Estimate estimate = model.estimate(inputs);
        require(estimate.median >= Seconds{0} && estimate.bound >= estimate.median,
                "the bound is no earlier than the median");
    }
}
