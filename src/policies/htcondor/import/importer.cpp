// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/usage_error.hpp"
#include "model/credentials.hpp"
#include "policies/htcondor/import/translation.hpp"

namespace fairway::htcondor {
namespace {

[[noreturn]] void refuse_value(const Macros& macros, const Given<std::string>& given,
                               std::string_view wanted) {
    macros.refuse_lacking(given.id);
    macros.fail(
        given.id,
        given.value.find('#') != std::string::npos
            ? "HTCondor takes a # after a value as part of it; give the comment its own line"
            : fmt::format("give {}, not {}", wanted, excerpt(given.value)));
}

Import read_pool(const std::string& path, const ImportArguments& arguments) {
    PoolFacts facts;
    if (const auto cpus = arguments.find("--cpus"); cpus != arguments.end()) {
        facts.cpus = parse_number<std::uint32_t>(cpus->second);
        if (facts.cpus.value_or(0) == 0) throw UsageError("--cpus needs a number above 0");
    }
    if (const auto userprio = arguments.find("--userprio"); userprio != arguments.end()) {
        if (path == "-" && userprio->second == "-")
            throw UsageError("only one of the two files can be standard input");
        facts.userprio_file = input_name(userprio->second);
        facts.submitters = parse_userprio(read_text_file(userprio->second, userprio_size_limit),
                                          facts.userprio_file);
    }
    return translate(path, ConfigFiles{}, facts);
}

}  // namespace

std::string number_text(double number) {
    // Fewer digits than a double has, so that 0.1*3 is written as 0.3.
    return fmt::format("{:.14g}", number);
}

std::optional<Given<double>> Translation::number(std::string_view name, double most) {
    const auto given = macros.find(name);
    if (!given) return std::nullopt;
    // "$(DETECTED_CPUS) + 4" would pass for 4.
    if (comes_from_host(macros.lacking(given->id))) macros.refuse_lacking(given->id);
    const auto value = classad_number(given->value);
    if (!value || *value < 0 || *value > most) {
        refuse_value(macros, *given, "a number from 0 to " + number_text(most));
    }
    return Given<double>{given->id, std::abs(*value)};
}

std::optional<Given<bool>> Translation::boolean(std::string_view name) {
    const auto given = macros.find(name);
    if (!given) return std::nullopt;
    if (const auto truth = truth_word(given->value)) return Given<bool>{given->id, *truth};
    const auto value = classad_number(given->value);
    if (!value) refuse_value(macros, *given, "True or False");
    return Given<bool>{given->id, *value != 0};
}

std::optional<Given<double>> Translation::factor(std::string_view name) {
    auto given = number(name, highest_factor);
    if (given && given->value == 0) {
        macros.settle(given->id, Fate::no_effect, "a factor of 0 is the same as none");
        return std::nullopt;
    }
    if (given) given->value = std::max(given->value, 1.0);
    return given;
}

void Translation::add_pool_settings() {
    if (const auto given = factor("DEFAULT_PRIO_FACTOR")) {
        macros.put(given->id, import.policy.emplace_back().assignments, "DefaultFactor",
                   number_text(given->value));
    }
    if (const auto given = boolean("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION")) {
        macros.put(given->id, import.policy.emplace_back().assignments, "Oversubscription",
                   given->value ? "yes" : "no");
    }
}

void Translation::add_slurm_settings() {
    constexpr double day = 86400;
    const auto interval = number("NEGOTIATOR_INTERVAL", 7 * day);
    const std::string period =
        fmt::format("calc_period={:.0f}", interval ? std::max(interval->value, 1.0) : 60);
    if (interval) {
        macros.carry_over(interval->id, period,
                          "jobs are also ranked within seconds of a submission or a job's end");
    }
    const auto half_life = number("PRIORITY_HALFLIFE", 20'000 * day);
    const double seconds = half_life ? half_life->value : day;
    const auto minutes = std::max(std::lround(seconds / 60), 1L);
    const std::string span =
        fmt::format("{}-{:02}:{:02}:00", minutes / 1440, minutes / 60 % 24, minutes % 60);
    if (half_life) {
        const bool exact = static_cast<double>(minutes * 60) == seconds;
        macros.carry_over(half_life->id, "PriorityDecayHalfLife=" + span,
                          exact ? "" : "Slurm counts whole minutes");
    }
    import.set_in_slurm("PriorityType", "priority/fairway");
    import.set_in_slurm("PriorityParameters", "policy=htcondor," + period);
    import.set_in_slurm(
        "PriorityDecayHalfLife", span,
        half_life ? "" : "HTCondor's default: no file read sets PRIORITY_HALFLIFE.");
    import.set_in_slurm(
        "AccountingStorageEnforce", "associations,limits",
        sets_limits
            ? "The limits of accounts.sh need this. Users then need an association to submit."
            : "This keeps users to their own groups. They then need an association to submit.",
        !sets_limits);
    import.set_in_slurm(
        "SchedulerParameters", "bf_continue",
        "Add this to your own SchedulerParameters, or each new ranking ends a backfill pass.",
        true);
}

Import translate(const std::string& path, const ConfigFiles& files, const PoolFacts& facts) {
    Translation work{read_configuration(path, files), facts};
    work.import.scheduler = "HTCondor";
    work.add_pool_settings();
    work.add_groups();
    work.add_sort_expression();
    work.add_accounts();
    const std::vector<ImportedSetting> stored = work.add_submitters();
    work.add_slurm_settings();
    work.settle_other_negotiators();
    work.settle_the_rest();
    static_cast<ImportReport&>(work.import) = std::move(work.macros).finish();
    work.drop_unrelated_values();
    work.import.settings.insert(work.import.settings.end(), stored.begin(), stored.end());
    if (work.import.settings.empty()) {
        throw InputError(input_name(path), 0, "it has no settings; is it the right file?");
    }
    return std::move(work.import);
}

Importer importer() {
    return {
        {{"--userprio", "FILE", "Users and their factors, from condor_userprio -allusers -long"},
         {"--cpus", "N", "The pool's CPUs, to turn quotas into limits"}},
        read_pool};
}

}  // namespace fairway::htcondor
