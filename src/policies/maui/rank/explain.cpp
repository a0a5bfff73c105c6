// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/duration.hpp"
#include "policies/maui/rank/ranking.hpp"

namespace fairway::maui {
namespace {

/// Puts one job's working into words.
class Explainer {
public:
    Explainer(const FormulaRanking& ranking, const Cluster& cluster, const Job& job, Time now,
              bool hides_usage)
        : ranking_(ranking),
          rules_(ranking.rules()),
          job_(job),
          hides_usage_(hides_usage),
          names_(names_of(cluster, job)),
          slurm_qos_(names_[Kind::qos]),
          facts_(ranking.inputs_of(job, now)) {
        names_[Kind::qos] = facts_.entries[Kind::qos]->name;
        if (hides_usage) facts_.has_usage = false;
        steps_ = work_out(rules_, job, facts_);
        for (const ComponentName& component : components) add_component(component);
        if (job.site != 0) add({"site", 1, 1.0 * job.site, 1.0 * job.site, "set by the site"});
        if (job.nice != 0) {
            add({"nice", -1, 1.0 * job.nice, -1.0 * job.nice,
                 fmt::format("its nice value is {}", job.nice)});
        }
        standing_ = standing_of(rules_, job, steps_.sum);
        result_.priority = ranking.scale().priority(standing_);
    }

    /// Makes the terms add up to the controller's priority, which may be `period` old.
    void reconcile(std::uint32_t priority, Time now, Seconds period) {
        result_.priority = priority;
        const bool hides_bypasses = rules_.weight(Factor::bypass) != 0;
        const std::string hidden = std::string{hides_usage_ ? "fair share" : ""} +
                                   (hides_usage_ && hides_bypasses ? " and " : "") +
                                   (hides_bypasses ? "bypass" : "");
        const std::optional<double> real = ranking_.scale().standing(priority);
        const bool floored = !rules_.negatives && priority == lowest_priority;
        if (real && !(floored && standing_ < 1)) standing_ = *real;
        if (!real && priority > 0 && ranking_.scale().is_plain(standing_)) {
            standing_ = priority > negative_offset ? priority : -1e9;
        }
        if (!real || floored) {
            if (hidden.empty()) return;
            result_.notes.push_back(fmt::format(
                "Only the controller knows its {} term, and this priority does not give it away.",
                hidden));
            return;
        }
        const double whole = *real - adjustment(job_);
        if (hidden.empty()) {
            if (*real == standing_of(rules_, job_, steps_.sum)) return;
            const double rest = whole - std::trunc(steps_.sum);
            add({"last cycle", 1, rest, rest,
                 "its priority dates from the controller's last cycle"});
        } else {
            // The whole number with which the sum, cut towards zero, is the real one.
            const double rest =
                whole < 0 ? std::floor(whole - steps_.sum) : std::ceil(whole - steps_.sum);
            add({hidden, 1, rest, rest, "what remains of its real priority"});
            const double drift =
                ranking_.standing(job_, now) - ranking_.standing(job_, now - period);
            result_.notes.push_back(fmt::format(
                "Only the controller has the {}, so the {} term is what remains of the real "
                "priority. Waiting since the last cycle can put it out by up to {:.0f}.",
                hides_usage_ ? "fair-share windows" : "bypass counts", hidden,
                std::abs(drift) + 1));
        }
    }

    PriorityReading finish() {
        // Maui's order ends at a billion.
        constexpr double ceiling = 1e9;
        constexpr double lowest_integer = -9e18;
        const double bounded = std::clamp(standing_ - adjustment(job_), lowest_integer, ceiling);
        const auto own = static_cast<std::int64_t>(bounded + adjustment(job_));
        std::string text = fmt::format("Maui's own figure is {}.", own);
        if (!rules_.negatives && result_.figure - adjustment(job_) < 0) {
            text += " A sum below 1 counts as 1 unless EnableNegJobPriority is set.";
        }
        if (static_cast<double>(own) < standing_) {
            text += " Maui stops at a billion; here the whole sum decides the order.";
        } else if (rules_.negatives && ranking_.scale().is_plain(standing_)) {
            text += fmt::format(" Slurm's priority is {} higher, as it cannot be negative.",
                                negative_offset);
        }
        result_.notes.insert(result_.notes.begin(), std::move(text));
        const Index requested = requested_qos(rules_, slurm_qos_);
        if (requested != no_index && slurm_qos_ != names_[Kind::qos]) {
            result_.notes.push_back(fmt::format(
                "No QList in fairway.conf allows it QOS {}, so it is ranked under QOS {}.",
                slurm_qos_, names_[Kind::qos]));
        }
        return {std::move(result_), own};
    }

private:
    void add(Term term) {
        result_.figure += term.points;
        result_.terms.push_back(std::move(term));
    }

    void add_component(const ComponentName& component) {
        const Weighting& outer = rules_.components[component.id];
        const bool unknown = component.id == Component::fair_share &&
                             (hides_usage_ || rules_.windows.metric == Metric::none);
        if (outer.weight == 0 || unknown) return;
        for (const FactorName& factor : factors) {
            const double weight = outer.weight * steps_.weights[factor.id];
            if (factor.component != component.id || weight == 0) continue;
            const double value = capped(steps_.values[factor.id], rules_.factors[factor.id]);
            std::string words = cause(factor.id);
            if (value != steps_.values[factor.id]) {
                words += fmt::format("; {}Cap holds it at {:.0f}", factor.key, value);
            }
            add({std::string{factor.name}, weight, value, weight * value, std::move(words)});
        }
        const double whole = steps_.components[component.id];
        if (const double cut = capped(whole, outer) - whole; cut != 0) {
            add({fmt::format("{} cap", component.name), outer.weight, cut, outer.weight * cut,
                 fmt::format("{}Cap holds the {} terms at {:.0f}", component.key, component.name,
                             outer.cap)});
        }
    }

    [[nodiscard]] std::string subject(Kind kind) const {
        const std::string_view word = kind == Kind::qos ? "QOS" : kinds[kind].name;
        if (names_[kind].empty()) return fmt::format("its {}", word);
        return fmt::format("{} {}", word, names_[kind]);
    }

    [[nodiscard]] std::string share_cause(Kind kind) const {
        const ShareTarget& target = facts_.entries[kind]->target;
        if (target.percent == 0) return subject(kind) + " has no target";
        if (!facts_.has_usage) return "no usage has been recorded yet";
        constexpr std::array<std::string_view, 3> modes{"target", "floor", "ceiling"};
        return fmt::format("{} has had {:.2f}% of recent usage; its {} is {:g}%", subject(kind),
                           facts_.used_percent[kind], modes[static_cast<std::size_t>(target.mode)],
                           target.percent);
    }

    [[nodiscard]] std::string cause(Factor factor) const {
        const double value = steps_.values[factor];
        for (const KindName& kind : kinds) {
            if (factor == share_factor(kind.id)) return share_cause(kind.id);
            if (factor != priority_factor(kind.id)) continue;
            return fmt::format("{} has priority {:.0f}", subject(kind.id), value);
        }
        const Credential& qos = *facts_.entries[Kind::qos];
        const std::string wait = in_words(facts_.wait);
        const std::string limit = in_words(facts_.limit);
        switch (factor) {
            case Factor::queue_time: return "it has waited " + wait;
            case Factor::expansion:
                return fmt::format("it has waited {} to run for {}", wait, limit);
            case Factor::bypass: return fmt::format("{:.0f} lower jobs have started first", value);
            case Factor::queue_time_target:
                if (value == 0) return subject(Kind::qos) + " has no QTTarget";
                return fmt::format("it has waited {}; {} aims at {}", wait, subject(Kind::qos),
                                   in_words(qos.queue_time_target));
            case Factor::expansion_target:
                if (value == 0) return subject(Kind::qos) + " has no XFTarget";
                return fmt::format("its expansion factor is {:.3f}; {} aims at {:g}",
                                   steps_.values[Factor::expansion], subject(Kind::qos),
                                   qos.expansion_target);
            case Factor::memory:
            case Factor::disk: return fmt::format("it asks for {:.0f} MB", value);
            case Factor::time_limit: return "its time limit is " + limit;
            case Factor::user_processors:
            case Factor::user_jobs: return fmt::format("its user has {:.0f} running", value);
            default: return fmt::format("it asks for {:.10g}", value);
        }
    }

    const FormulaRanking& ranking_;
    const Rules& rules_;
    const Job& job_;
    bool hides_usage_;
    ByKind<std::string> names_;
    std::string slurm_qos_;
    FormulaInputs facts_;
    FormulaSteps steps_;
    double standing_ = 0;
    Explanation result_;
};

}  // namespace

PriorityReading read_priority(const Ranking& ranking, const Cluster& cluster, const Job& job,
                              Time now, std::optional<ReportedPriority> reported) {
    const auto& formula = dynamic_cast<const FormulaRanking&>(ranking);
    const bool hides_usage = reported && !reported->has_windows && formula.rules().weighs_usage();
    Explainer explainer{formula, cluster, job, now, hides_usage};
    if (reported) explainer.reconcile(reported->priority, now, cluster.settings.period());
    return explainer.finish();
}

Explanation FormulaRanking::explain(const Cluster& cluster, const Job& job,
                                    const JobContext& /*context*/, Time now) const {
    return read_priority(*this, cluster, job, now).explanation;
}

}  // namespace fairway::maui
