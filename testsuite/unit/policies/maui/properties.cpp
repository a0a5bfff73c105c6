// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/scale.hpp"
#include "site.hpp"
#include "support/property.hpp"

namespace fairway::maui::test {
namespace {

int between(int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

/// Whole numbers that crowd around powers of ten of either sign, and the plain range's edges.
double crowded_standing() {
    return between(-3, 3) * std::pow(10.0, 3 * between(0, 5)) + between(-3, 3);
}

PROPERTY(maui_scale_keeps_every_ranked_standing_apart_and_never_reverses_others) {
    const bool negatives = between(0, 1) == 1;
    Scale scale{negatives};
    std::vector<double> ranked;
    std::vector<double> outliers;
    for (int count = between(0, 30); count > 0; --count) {
        ranked.push_back(negatives ? crowded_standing() : std::abs(crowded_standing()) + 1);
        if (!scale.is_plain(ranked.back())) outliers.push_back(ranked.back());
    }
    scale.make_room(outliers);
    for (const double low : ranked) {
        const double unseen = crowded_standing();
        RC_ASSERT(scale.priority(std::min(low, unseen)) <= scale.priority(std::max(low, unseen)));
        RC_ASSERT(scale.priority(unseen) >= 1U && scale.priority(unseen) < 4'000'000'000U);
        RC_ASSERT(scale.standing(scale.priority(low)).value_or(low) == low);
        for (const double high : ranked) {
            RC_ASSERT((low < high) == (scale.priority(low) < scale.priority(high)));
        }
    }
}

SCENARIO(maui_a_minute_still_counts_beside_a_weight_of_a_trillion) {
    Site site{
        "UserWeight=1000000000000 EnableNegJobPriority=yes\n"
        "User=a Priority=-7\nUser=b Priority=-2\nUser=d Priority=1\nUser=e Priority=900"};
    for (const char* user : {"a", "b", "c", "d", "e"}) {
        for (const int wait : {1, 2})
            site.queue.push_back(site.job({.user = user, .wait = minutes{wait}}));
    }
    const auto ranking = site.rank();
    for (const Time now : {site.now, site.now + hours{1}}) {
        for (std::size_t at = 1; at < site.queue.size(); ++at) {
            ck_assert_uint_lt(ranking->score(site.queue[at - 1], {}, now).priority,
                              ranking->score(site.queue[at], {}, now).priority);
        }
    }
}

PROPERTY(maui_windows_do_not_depend_on_order_cuts_or_restarts) {
    const std::string conf = "FSPolicy=DedicatedPS FSInterval=01:00:00 FSDepth=6";
    Site whole{conf};
    Site pieces{conf};
    std::vector<std::tuple<Request, Time, Seconds>> later;
    for (int count = between(1, 8); count > 0; --count) {
        const Request request{.user = "u" + std::to_string(between(0, 3)),
                              .cpus = static_cast<std::uint32_t>(between(1, 64))};
        const Time from = midnight + Seconds{between(0, 20'000)};
        const Seconds span{between(0, 15'000)};
        const Seconds cut{between(0, static_cast<int>(span.count()))};
        whole.run(request, from, span);
        pieces.run(request, from + cut, span - cut);
        later.emplace(later.begin(), request, from, cut);
    }
    pieces.configure(conf);
    for (const auto& [request, from, span] : later) pieces.run(request, from, span);
    RC_ASSERT(pieces.policy->save() == whole.policy->save());
}

PROPERTY(maui_terms_add_up_to_the_priority) {
    std::string conf = three_windows + "User=alice Priority=40\nQOS=DEFAULT XFTarget=30\n";
    for (const char* key : {"User", "Cred", "FSUser", "FS", "QueueTime", "XFactor", "Service",
                            "TargetXFactor", "Proc", "PS", "Res"}) {
        conf += key + ("Weight=" + std::to_string(between(-9, 9))) + ' ';
        conf += key + ("Cap=" + std::to_string(between(-50, 50))) + '\n';
    }
    Site site{conf};
    run_three_windows(site);
    Job job = site.job({.user = "alice", .wait = Seconds{between(0, 50'000)}, .cpus = 7});
    job.nice = between(-100, 100);
    const Explanation explanation = site.read(job).explanation;
    double sum = 0;
    for (const Term& term : explanation.terms) sum += term.points;
    RC_ASSERT(explanation.priority == site.priority(job));
    RC_ASSERT(std::abs(sum + negative_offset - explanation.priority) < 1.001);
}

}  // namespace
}  // namespace fairway::maui::test
