// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduler_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "rules/in_force.hpp"

namespace fairway::simulator {
namespace {

struct SchedulerParameter {
    std::string_view name;
    std::int64_t least;
    std::int64_t most;
    void (*apply)(SchedulerSettings&, std::int64_t);
};

template <std::uint32_t SchedulerSettings::*Member>
void set_count(SchedulerSettings& settings, std::int64_t value) {
    settings.*Member = static_cast<std::uint32_t>(value);
}

template <Seconds SchedulerSettings::*Member, int Unit = 1>
void set_span(SchedulerSettings& settings, std::int64_t value) {
    settings.*Member = Seconds{value * Unit};
}

void set_bf_interval(SchedulerSettings& settings, std::int64_t value) {
    if (value < 0) settings.backfill = false;
    settings.bf_interval = Seconds{std::max<std::int64_t>(value, 1)};
}

void set_sched_interval(SchedulerSettings& settings, std::int64_t value) {
    settings.sched_interval = Seconds{std::max<std::int64_t>(value, 1)};
}

using Knobs = SchedulerSettings;
constexpr std::int64_t month = 30 * 24 * 3600;
constexpr std::int64_t million = 1'000'000;

/// The ranges are Slurm's, where it has one.
constexpr std::array<SchedulerParameter, 20> scheduler_parameters{{
    {"sched_interval", 0, month, set_sched_interval},
    {"default_queue_depth", 0, 0x7fffffff, set_count<&Knobs::default_queue_depth>},
    {"partition_job_depth", 0, 0x7fffffff, set_count<&Knobs::partition_job_depth>},
    {"bf_interval", -1, 10800, set_bf_interval},
    {"bf_resolution", 1, 3600, set_span<&Knobs::bf_resolution>},
    {"bf_window", 1, month / 60, set_span<&Knobs::bf_window, 60>},
    {"bf_window_linear", 0, month, set_span<&Knobs::bf_window_linear>},
    {"bf_max_job_test", 1, million, set_count<&Knobs::bf_max_job_test>},
    {"bf_max_job_start", 0, 10000, set_count<&Knobs::bf_max_job_start>},
    {"bf_max_job_user", 0, million, set_count<&Knobs::bf_max_job_user>},
    {"bf_max_job_assoc", 0, million, set_count<&Knobs::bf_max_job_assoc>},
    {"bf_max_job_part", 0, million, set_count<&Knobs::bf_max_job_part>},
    {"bf_min_age_reserve", 0, month, set_span<&Knobs::bf_min_age_reserve>},
    {"bf_min_prio_reserve", 0, 0xffffffff, set_count<&Knobs::bf_min_prio_reserve>},
    {"bf_max_job_user_part", 0, million, set_count<&Knobs::bf_max_job_user_part>},
    {"bf_job_part_count_reserve", 0, 100'000, set_count<&Knobs::bf_job_part_count_reserve>},
    {"bf_max_job_array_resv", 0, 1000, set_count<&Knobs::bf_max_job_array_resv>},
    {"sched_max_job_start", 0, 0x7fffffff, set_count<&Knobs::sched_max_job_start>},
    {"preempt_reorder_count", 0, million, set_count<&Knobs::preempt_reorder_count>},
    {"requeue_delay", 0, month, set_span<&Knobs::requeue_delay>},
}};

struct SchedulerSwitch {
    std::string_view name;
    bool SchedulerSettings::*member;
};

constexpr std::array<SchedulerSwitch, 4> scheduler_switches{{
    {"bf_licenses", &Knobs::bf_licenses},
    {"bf_one_resv_per_job", &Knobs::bf_one_resv_per_job},
    {"preempt_strict_order", &Knobs::preempt_strict_order},
    {"preempt_youngest_first", &Knobs::preempt_youngest_first},
}};

const SchedulerParameter* parameter_named(std::string_view name) {
    for (const SchedulerParameter& parameter : scheduler_parameters) {
        if (equal_ignoring_case(parameter.name, name)) return &parameter;
    }
    return nullptr;
}

constexpr std::string_view modelled_keys =
    "PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare PriorityWeightJobSize "
    "PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES PriorityDecayHalfLife "
    "PriorityCalcPeriod PriorityFavorSmall PriorityFlags PriorityMaxAge PriorityParameters "
    "PriorityType PriorityUsageResetPeriod FairShareDampeningFactor SchedulerType "
    "SchedulerParameters SelectType SelectTypeParameters AccountingStorageEnforce "
    "AccountingStorageTRES AccountingStorageType Licenses PreemptType PreemptMode "
    "PreemptExemptTime PreemptParameters JobRequeue ResvOverRun";

/// Addresses, paths, logging and the like. Any key that is in neither list is named to the user.
constexpr std::string_view plumbing_keys =
    "accountingstor* acctgather* auth* backup* cluster* communication* control* cred* debug* "
    "jobacct* jobcomp* jobcontainer* log* mail* messagetimeout minjobage mpi* plugindir "
    "privatedata proctrack* propagate* returntoservice slurmctld* slurmd* slurmsched* slurmuser "
    "srun* statesavelocation switchtype task* tcptimeout tmpfs trackwckey treewidth usepam "
    "firstjobid maxjobid launch* grestypes killwait inactivelimit waittime accountingstore* "
    "batchstarttimeout bcast* boot_time cert* corespecplugin cpufreq* dataparser* defruntime* "
    "disablerootjobs eiotimeout epilogmsgtime epilogtimeout extsensors* getenvtimeout gpufreq* "
    "groupupdate* hash* healthchecknodestate healthchecktimeout http* interactivestep* "
    "jobfileappend killonbadexit maxdbdmsgs maxnodecount maxstepcount maxtaskspernode metrics* "
    "multiple_slurmd namespace* next_job_id prep* prologepilogtimeout prologtimeout prologflags "
    "reconfigflags resumerate resumetimeout routeplugin schedulertimeslice serializer* slurm_* "
    "slurmrestd* slurmstepd* suspendrate suspendtimeout switchparameters tls* unkillable* "
    "urlparser* vsizefactor x11*";

/// Slurm's defaults, which `scontrol show config` lists as if the site had chosen them.
constexpr std::string_view default_settings =
    "maxarraysize=1001 maxbatchrequeue=5 maxjobcount=10000 topologyplugin=topology/default "
    "topologyplugin=topology/flat defmempernode=unlimited maxmempernode=unlimited "
    "suspendtime=infinite";

/// What to do about a value that Slurm would not use.
enum class BadValue : std::uint8_t { refuse, name };

class SchedulerParser {
public:
    SchedulerParser(const std::vector<Written>& settings, BadValue bad_value)
        : bad_value_(bad_value) {
        std::map<std::string, const Written*> last;
        for (const Written& setting : settings) last[lower_case(setting.key)] = &setting;
        for (const auto& [key, setting] : last) read(key, *setting);
    }

    ParsedScheduler result;

private:
    void read(const std::string& key, const Written& setting) {
        const std::string value = lower_case(without_credentials(setting.value));
        SchedulerSettings& settings = result.settings;
        if (key == "schedulerparameters" || key == "preemptparameters") {
            const std::string prefix = key == "preemptparameters" ? "preempt_" : "";
            for (const auto entry : words_of(value, ", ")) read_parameter(setting, prefix, entry);
        } else if (among(key, "preempt* jobrequeue resvoverrun authinfo")) {
            read_interruptions(key, value, setting);
        } else if (key == "selecttypeparameters") {
            read_select_parameters(setting, value);
        } else if (key == "accountingstorageenforce") {
            settings.enforcement = enforcement_of(value);
        } else if (key == "schedulertype") {
            if (value == "sched/builtin") settings.backfill = false;
            if (!among(value, "sched/builtin sched/backfill")) ignore(setting, setting.value);
        } else if (key == "selecttype") {
            settings.whole_nodes = value == "select/linear";
            if (!among(value, "select/linear select/cons_*")) ignore(setting, setting.value);
        } else if (!among(key, lower_case(modelled_keys)) && !is_plumbing(key) &&
                   !is_switched_off(value) && !among(key + '=' + value, default_settings)) {
            ignore(setting, setting.value);
        }
    }

    void ignore(const Written& setting, std::string_view value) {
        result.not_modelled.push_back(named_setting(setting.key, value));
    }

    void refuse(const Written& setting, std::string_view value, const std::string& cause) {
        if (bad_value_ == BadValue::name) return ignore(setting, value);
        throw InputError(setting.origin.file, setting.origin.line, cause);
    }

    /// scontrol adds a unit to some, and prints NONE for others.
    void read_span(const Written& setting, std::string_view value, Seconds& span) {
        if (is_switched_off(value)) return;
        if (const auto parsed = parse_slurm_time(value.substr(0, value.find(' ')))) {
            span = *parsed;
            return;
        }
        refuse(setting, value, setting.key + " is not a time; write MINUTES or HOURS:MM:SS");
    }

    /// What ends a job early, and what becomes of it then.
    void read_interruptions(std::string_view key, std::string_view value, const Written& setting) {
        SchedulerSettings& settings = result.settings;
        if (key == "preemptmode") {
            settings.preempt_mode = preempt_mode_of(value).value_or(PreemptMode::off);
        } else if (key == "preemptexempttime") {
            read_span(setting, value, settings.preempt_exempt_time);
            if (settings.preempt_exempt_time >= unlimited_time) settings.preempt_exempt_time = {};
        } else if (key == "resvoverrun") {
            read_span(setting, value, settings.reservation_overrun);
        } else if (key == "jobrequeue") {
            settings.job_requeue = value.empty() || !is_switched_off(value);
        } else if (key == "authinfo") {
            constexpr std::string_view name = "cred_expire=";
            for (const std::string_view entry : words_of(value, ",")) {
                if (!entry.starts_with(name)) continue;
                const auto expiry = parse_number<std::uint16_t>(entry.substr(name.size()));
                if (expiry) settings.requeue_delay = Seconds{*expiry + 1};
            }
        } else if (!among(value, " preempt/none preempt/qos preempt/partition_prio")) {
            ignore(setting, setting.value);
        }
    }

    void read_select_parameters(const Written& setting, std::string_view value) {
        result.settings.counts_memory = value.find("memory") != std::string_view::npos;
        for (const auto entry : split(value, ',')) {
            if (!among(trimmed(entry), " cr_cpu cr_cpu_memory cr_core cr_core_memory")) {
                ignore(setting, entry);
            }
        }
    }

    void read_parameter(const Written& setting, const std::string& prefix, std::string_view entry) {
        const std::size_t equals = std::min(entry.find('='), entry.size());
        const std::string name = prefix + std::string{entry.substr(0, equals)};
        const auto* const known =
            std::ranges::find(scheduler_switches, name, &SchedulerSwitch::name);
        if (known != scheduler_switches.end()) {
            result.settings.*known->member = true;
            return;
        }
        const SchedulerParameter* const parameter = parameter_named(name);
        if (parameter == nullptr) return ignore(setting, entry);
        const auto value =
            parse_number<std::int64_t>(entry.substr(std::min(equals + 1, entry.size())));
        if (!value || *value < parameter->least || *value > parameter->most) {
            return refuse(
                setting, entry,
                fmt::format("{} has '{}'; give {} a whole number from {} to {}", setting.key, entry,
                            entry.substr(0, equals), parameter->least, parameter->most));
        }
        parameter->apply(result.settings, *value);
    }

    BadValue bad_value_;
};

ParsedScheduler parse_settings_of(const Snapshot& site) {
    std::vector<Written> settings;
    settings.reserve(site.config.size());
    for (const Assignment& each : site.config) settings.push_back({each.key, each.value, {}});
    return SchedulerParser{settings, BadValue::name}.result;
}

}  // namespace

bool among(std::string_view word, std::string_view words) {
    const auto patterns = split(words, ' ');
    return std::any_of(patterns.begin(), patterns.end(), [&](std::string_view pattern) {
        if (!pattern.ends_with('*')) return word == pattern;
        pattern.remove_suffix(1);
        return word.starts_with(pattern);
    });
}

bool is_switched_off(std::string_view value) {
    return among(value, " 0 no off none false n/a 00:00:00") || value.starts_with("0 ") ||
           value.ends_with("/none");
}

std::string named_setting(std::string_view key, std::string_view value) {
    const bool is_shown =
        equal_ignoring_case(key, "SchedulerParameters") || is_plain_setting(key, value);
    return fmt::format("{}={}", key,
                       is_shown ? without_credentials(value) : std::string{not_shown});
}

ParsedScheduler parse_scheduler(const std::vector<Written>& settings) {
    return SchedulerParser{settings, BadValue::refuse}.result;
}

SchedulerSettings scheduler_of(const Snapshot& site) {
    SchedulerSettings settings = parse_settings_of(site).settings;
    settings.enforcement = enforcement_in_force(site);
    return settings;
}

std::vector<std::string> settings_left_out(const Snapshot& site) {
    return parse_settings_of(site).not_modelled;
}

std::vector<std::string> modelled_scheduler_parameters() {
    std::vector<std::string> names;
    names.reserve(scheduler_parameters.size() + scheduler_switches.size());
    for (const auto& each : scheduler_switches) names.emplace_back(each.name);
    for (const auto& parameter : scheduler_parameters) names.emplace_back(parameter.name);
    return names;
}

bool is_scheduler_switch(std::string_view name) {
    return std::ranges::count(scheduler_switches, name, &SchedulerSwitch::name) > 0;
}

bool is_plumbing(std::string_view key) {
    return among(lower_case(key), plumbing_keys);
}

std::vector<std::string> modelled_settings() {
    const auto names = split(modelled_keys, ' ');
    return {names.begin(), names.end()};
}

}  // namespace fairway::simulator
