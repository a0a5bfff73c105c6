// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/finder.hpp"

#include "analysis/why/limit.hpp"

namespace fairway::why {

class ObstacleFinder::Checks {
public:
    explicit Checks(const Snapshot& source) : snapshot(source), find_limit(source) {}

    const Snapshot& snapshot;
    LimitFinder find_limit;
};

ObstacleFinder::ObstacleFinder(const Snapshot& snapshot)
    : checks_(std::make_unique<Checks>(snapshot)) {}

ObstacleFinder::~ObstacleFinder() = default;

std::vector<Obstacle> ObstacleFinder::obstacles(const JobRecord& job,
                                                const Placement& placement) const {
    const auto breach =
        checks_->find_limit({.job = &job, .placement = &placement, .wait = WaitKind::limit});
    if (!breach) return {};
    return {{.kind = ObstacleKind::limit,
             .never = breach->permanent,
             .text = describe(checks_->snapshot.cluster, *breach),
             .job = &job,
             .partition = placement.partition,
             .limit = breach}};
}

bool ObstacleFinder::is_stuck(const JobRecord& job, const Placement& placement) const {
    return wait_kind(job, checks_->snapshot.taken) != WaitKind::turn ||
           !obstacles(job, placement).empty();
}

}  // namespace fairway::why
