// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/comparison.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace fairway::simulator {

std::vector<WaitChange> compare(const std::vector<Figures>& before,
                                const std::vector<Figures>& after) {
    std::map<std::string_view, double> earlier;
    for (const Figures& row : before) {
        if (row.jobs > 0) earlier[row.name] = row.waits.mean;
    }
    std::vector<WaitChange> changes;
    for (const Figures& row : after) {
        const auto found = earlier.find(row.name);
        if (found == earlier.end() || row.jobs == 0) continue;
        changes.push_back({row.name, row.jobs, found->second, row.waits.mean});
    }
    std::stable_sort(changes.begin(), changes.end(), [](const auto& left, const auto& right) {
        return left.gain() > right.gain();
    });
    return changes;
}

}  // namespace fairway::simulator
