// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "engine/cycle.hpp"
#include "report/policy_report.hpp"

namespace fairway::forecast {
namespace {

std::string others_in_words(Conduct others, bool has_jobs) {
    if (others == Conduct::stop) return "Everyone else runs nothing from now on.";
    if (others == Conduct::running) {
        return has_jobs ? "Everyone else keeps as much running as they have running now."
                        : "Everyone else runs nothing: the source shows no running jobs.";
    }
    return std::string{"Everyone else goes on at their recent average, as their usage shows it"} +
           (has_jobs ? ", or at the rate of their running jobs while that is higher." : ".");
}

std::string decay_in_words(const Snapshot& snapshot) {
    const Seconds half_life = snapshot.cluster.settings.half_life;
    if (half_life == Seconds{0}) return "Usage does not decay.";
    return fmt::format("Usage counts half after {}{}", in_words(half_life),
                       snapshot.knows("PriorityDecayHalfLife")
                           ? "."
                           : ". The source does not give the half-life; "
                             "--half-life or --config does.");
}

/// Empty if FairShare is what jobs get.
std::string policy_in_words(const Snapshot& snapshot) {
    const Settings& settings = snapshot.cluster.settings;
    if (const ReportTraits traits = report_traits(settings); !traits.adds_factors) {
        return fmt::format("Under policy={}, jobs go by {}, not by FairShare{}.",
                           settings.parameters.policy, traits.instead_of_fair_share,
                           traits.groups != nullptr ? "; see 'fairway groups'" : "");
    }
    if (snapshot.knows("PriorityWeightFairshare") && settings.weights.fair_share == 0) {
        return "PriorityWeightFairshare is 0, so FairShare moves no job.";
    }
    return settings.parameters.interleave
               ? "Under interleave, FairShare places your first job; later ones go further back."
               : "";
}

}  // namespace

std::string amount_in_words(double amount) {
    return amount >= 100 ? fmt::format("{:.0f}", amount) : fmt::format("{:.3g}", amount);
}

std::string stopping_in_words(BillingRate running) {
    return running > 0 ? "your running jobs go on to their time limits; no other starts"
                       : "you run nothing";
}

std::string going_in_words(BillingRate running, BillingRate average) {
    return fmt::format("you are billed {} a second, {}",
                       amount_in_words(std::max(running, average)),
                       running > average ? "as for your running jobs" : "your recent average");
}

std::string shares_in_words(const Snapshot& snapshot, const Question& question) {
    std::string words = "you keep going, with RawShares";
    if (question.shares) words += fmt::format(" {} for you", *question.shares);
    if (question.account_shares) {
        words +=
            fmt::format("{} {} for {}", question.shares ? " and" : "", *question.account_shares,
                        snapshot.cluster.names[question.association].account);
    }
    return words;
}

std::string verdict_in_words(const Question& question, const Forecast& forecast) {
    const Course& stop = forecast.courses.front();
    const Point& now = forecast.now;
    const Point& last = stop.points.back();
    const std::string span = in_words(question.span);
    const char* const cause =
        "Decay scales everyone's usage alike, so recovery comes only from others' new usage.";
    if (std::isnan(now.fair_share)) {
        return fmt::format(
            "FairShare depends on associations that are out of sight, and cannot be forecast. If "
            "you stop, your usage goes from {:.0f} to {:.0f} in {}. {}",
            now.usage, last.usage, span, cause);
    }
    if (stop.first_gain) {
        return fmt::format(
            "If you stop, your FairShare first rises within {}, and goes from {:.6f} to {:.6f} in "
            "{}. {}",
            in_words(*stop.first_gain), now.fair_share, last.fair_share, span, cause);
    }
    if (now.fair_share == 1) return "Your FairShare is 1, the highest that there is.";
    if (forecast.others == Conduct::stop) {
        return fmt::format("If everybody stops, waiting never raises your FairShare. {}", cause);
    }
    return fmt::format("Even if you stop, your FairShare does not rise within {}. {}", span, cause);
}

std::vector<std::string> assumptions_in_words(const Snapshot& snapshot, const Question& question,
                                              const FutureUsage& future, const Forecast& forecast) {
    std::vector<std::string> sentences{others_in_words(forecast.others, snapshot.has_jobs),
                                       decay_in_words(snapshot)};
    if (!future.has_average()) {
        sentences.emplace_back("Usage that never fades shows no recent average; it counts as 0.");
    }
    if (reset_boundary(snapshot.cluster.settings.reset_period, question.now + question.span) >
        question.now) {
        sentences.emplace_back("PriorityUsageResetPeriod clears all usage within this time.");
    }
    sentences.emplace_back("No association is added, removed or changed.");
    if (std::string policy = policy_in_words(snapshot); !policy.empty()) {
        sentences.push_back(std::move(policy));
    }
    return sentences;
}

std::string bill_in_words(const Bill& bill) {
    std::string place;
    if (!bill.partition.empty()) place += " in partition " + bill.partition;
    if (!bill.qos.empty()) place += " under QOS " + bill.qos;
    if (bill.never()) {
        return fmt::format("The job can never run{}: {}.", place,
                           fmt::join(bill.obstacles, "; also, "));
    }
    if (bill.usage_factor != 1) {
        place += fmt::format(", whose UsageFactor is {:g},", bill.usage_factor);
    }
    const Usage total = bill.total(bill.price);
    std::string text = fmt::format(
        "{} ({}){} is billed {:g} a second: {} billing-seconds ({} billing-hours) in {}{}, before "
        "decay.",
        bill.tasks > 1 ? "Each task" : "The job", bill.price.tres, place, bill.price.rate,
        grouped(total), in_figures(total / 3600), in_words(bill.time),
        bill.tasks > 1 ? " for all " + counted(bill.tasks, "task") : "");
    if (!bill.doubt.empty()) {
        text += fmt::format(
            " That is an estimate: for {}, Slurm may give more or fewer CPUs, GPUs or nodes, or "
            "refuse the job.",
            bill.doubt);
    }
    if (bill.cheapest.rate == bill.dearest.rate) return text;
    const auto end = [&](const Price& price) {
        return fmt::format("{} ({}, as on {})", grouped(bill.total(price)), price.tres, price.node);
    };
    return fmt::format("{} That depends on the nodes that it gets: from {} to {} billing-seconds.",
                       text, end(bill.cheapest), end(bill.dearest));
}

}  // namespace fairway::forecast
