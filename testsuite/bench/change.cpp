// SPDX-License-Identifier: GPL-2.0-or-later

// bench_change STATE_FOLDER CLUSTER: a recount that needs no jobs. It reads the usage, prints a
// line, and at the end of standard input gives every association other usage of every kind.

#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include "model/pools.hpp"
#include "state/changes/hand_in.hpp"

namespace {

using namespace fairway::state;

UsageTable other_usage(const Reading& reading) {
    std::mt19937_64 random{reading.token};
    std::uniform_real_distribution<double> draw{0, 1};
    UsageTable table{.tres_ids = reading.usage.associations.tres_ids};
    for (const Link& link : reading.tree) {
        const double usage = 1e8 * draw(random);
        table.ids.push_back(link.child);
        table.values.insert(table.values.end(), {usage, usage / 16});
        for (const NamedId& tres : reading.tres) {
            const bool is_pool = !fairway::pool_carried_by(tres.name).empty();
            table.values.push_back(usage * draw(random) / (is_pool ? 4 : 1));
        }
    }
    return table;
}

}  // namespace

int main(int count, char** words) {
    if (count != 3) return 2;
    const auto ask = [&](decltype(ChangeRequest::asks) asks) {
        Answer answer = hand_in(words[1], {.cluster = words[2], .asks = std::move(asks)});
        if (answer.outcome != Outcome::done) throw std::runtime_error{answer.problem};
        return answer;
    };
    const Reading reading = ask(Read{}).reading;
    std::cout << "read\n" << std::flush;
    std::cin.get();
    ask(Recount{.reading = reading.token, .usage = {.associations = other_usage(reading)}});
}
