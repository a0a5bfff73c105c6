// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sbatch/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "formats/sbatch/moment.hpp"
#include "model/credentials.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway::sbatch {
namespace {

using Text = std::string_view;

constexpr std::uint32_t most_job_nodes = 1U << 20;
constexpr std::uint32_t most_tasks = 0x7fffffff;
/// Slurm has 16 bits for what it counts on one node.
constexpr std::uint32_t most_on_a_node = 65533;
/// The largest MaxArraySize, less one.
constexpr std::uint32_t last_array_index = 4'000'000;

[[noreturn]] void refuse(Text value, Text form) {
    throw std::invalid_argument(fmt::format("takes {}, not {}", form, excerpt(value)));
}

std::uint32_t count_of(Text text, std::uint32_t most) {
    const auto count = parse_number<std::uint32_t>(text);
    if (!count || *count == 0 || *count > most) {
        refuse(text, fmt::format("a number from 1 to {}", most));
    }
    return *count;
}

template <auto member, std::uint32_t most = most_on_a_node>
void set_count(Submission& job, Text text) {
    job.*member = count_of(text, most);
}

template <auto member>
void set_text(Submission& job, Text text) {
    job.*member = text;
}

template <auto member>
void set_flag(Submission& job, Text /*text*/) {
    job.*member = true;
}

template <auto member>
void set_names(Submission& job, Text text) {
    std::vector<std::string>& names = job.*member;
    names.clear();
    for (const Text name : list_entries(text)) {
        if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
        if (names.size() > 100) refuse(text, "at most 100 names");
    }
}

template <auto member>
void set_time(Submission& job, Text text) {
    const auto span = parse_slurm_time(text);
    if (!span) refuse(text, "MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS");
    job.*member = *span == Seconds{0} ? unlimited_time : slurm_minutes(text);
}

template <auto member>
void set_hosts(Submission& job, Text text) {
    if (text.find('/') != Text::npos) refuse(text, "the nodes' names here, in place of a file");
    try {
        static_cast<void>(expand_hostlist(text, most_job_nodes));
    } catch (const std::invalid_argument&) {
        refuse(text, "a list of nodes, such as n[1-4],gpu7");
    }
    job.*member = text;
}

void set_nodes(Submission& job, Text text) {
    const auto count = [&](Text part) {
        const auto nodes = parse_size(part, SizeUnit::one);
        if (!nodes || *nodes == 0 || *nodes > most_job_nodes || part.find('.') != Text::npos) {
            refuse(text, fmt::format("N or LEAST-MOST, from 1 to {}", most_job_nodes));
        }
        return static_cast<std::uint32_t>(*nodes);
    };
    const std::size_t dash = text.find('-');
    job.min_nodes = count(text.substr(0, dash));
    job.max_nodes = dash == Text::npos ? job.min_nodes : count(text.substr(dash + 1));
    if (job.max_nodes < job.min_nodes) refuse(text, "the smaller number first");
}

std::uint32_t megabytes_of(Text text) {
    const auto size = parse_size(text, SizeUnit::megabyte);
    if (!size || *size > 0xffffffff || text.find_first_of(".iI") != Text::npos) {
        refuse(text, "a whole number with K, M, G or T, such as 1500M, up to 4095T");
    }
    return static_cast<std::uint32_t>(*size);
}

template <MemoryPer per>
void set_memory(Submission& job, Text text) {
    const std::uint64_t mb = megabytes_of(text);
    job.memory = MemoryRequest{mb, mb > 0 ? per : MemoryPer::node};
}

/// One NAME[:TYPE][:COUNT]. A later entry for the same replaces an earlier one.
void add_gres_entry(Submission& job, Text entry, GresPer per, Text typed, Text form) {
    if (entry.starts_with("gres:") || entry.starts_with("gres/")) entry.remove_prefix(5);
    const std::vector<Text> fields = split(entry, ':');
    const auto is_odd = [](Text field) {
        return field.empty() || field.starts_with('-') || field.find_first_of("= ") != Text::npos;
    };
    if (fields.size() > 3 || std::ranges::any_of(fields, is_odd) || job.gres.size() == most_tres ||
        (fields.size() == 3 && !parse_size(fields.back(), SizeUnit::one))) {
        refuse(typed, form);
    }
    for (GresRequest& gres : parse_gres_requests(entry, per)) {
        std::erase_if(job.gres, [&](const GresRequest& other) {
            return other.name == gres.name && other.type == gres.type && other.per == per;
        });
        job.gres.push_back(std::move(gres));
    }
}

void set_gres(Submission& job, Text text) {
    for (const Text entry : list_entries(text)) {
        add_gres_entry(job, entry, GresPer::node, entry, "NAME[:TYPE][:COUNT], such as gpu:2");
    }
}

template <GresPer per>
void set_gpus(Submission& job, Text text) {
    for (const Text entry : list_entries(text)) {
        add_gres_entry(job, fmt::format("gpu:{}", entry), per, entry,
                       "[TYPE:]COUNT, such as a100:2");
    }
}

void set_tres_per_task(Submission& job, Text text) {
    for (const Text typed : list_entries(text)) {
        std::string entry{typed};
        std::ranges::replace(entry, '=', ':');
        if (entry.starts_with("cpu:")) {
            job.cpus_per_task = count_of(Text{entry}.substr(4), most_on_a_node);
        } else {
            add_gres_entry(job, entry, GresPer::task, typed, "cpu=N or gres/NAME[:TYPE]=N");
        }
    }
}

void set_exclusive(Submission& job, Text text) {
    if (!text.empty() && !list_has("exclusive,user,mcs,topo", text)) {
        refuse(text, "no value, or user, mcs or topo");
    }
    job.sharing = list_has("user", text)       ? Sharing::same_user
                  : list_has("mcs,topo", text) ? Sharing::same_class
                                               : Sharing::exclusive;
}

void set_hint(Submission& job, Text text) {
    if (!list_has("compute_bound,memory_bound,multithread,nomultithread", text)) {
        refuse(text, "compute_bound, memory_bound, multithread or nomultithread");
    }
    job.threads_per_core = equal_ignoring_case(text, "multithread") ? 0 : 1;
}

template <auto member>
void set_moment(Submission& job, Text text) {
    if (!parse_moment(text, no_time)) refuse(text, "such as now+2hours, 16:00 or 2027-01-20T12:00");
    job.*member = text;
}

void set_nice(Submission& job, Text text) {
    constexpr std::int32_t usual = 100;
    const auto nice = text.empty() ? usual : parse_number<std::int32_t>(text);
    if (!nice) refuse(text, "a whole number");
    job.nice = *nice;
}

/// Such as "0-15:4,20%2". An index that is named twice counts once.
void set_array(Submission& job, Text text) {
    const auto number = [&](Text digits) {
        const auto index = parse_number<std::uint32_t>(digits);
        if (!index || *index > last_array_index) {
            refuse(text, fmt::format("indexes up to {}, as in 0-15:4,20%2", last_array_index));
        }
        return *index;
    };
    const std::size_t percent = text.find('%');
    job.array_throttle = percent != Text::npos ? number(text.substr(percent + 1)) : 0;
    std::vector<bool> named;
    std::size_t mentions = 0;
    job.array_size = 0;
    for (Text range : split(text.substr(0, percent), ',')) {
        if (range.starts_with('[')) range.remove_prefix(1);
        if (range.ends_with(']')) range.remove_suffix(1);
        const std::size_t colon = range.find(':');
        const std::uint32_t step = colon == Text::npos ? 1 : number(range.substr(colon + 1));
        range = range.substr(0, colon);
        const std::size_t dash = range.find('-');
        const std::uint32_t first = number(range.substr(0, dash));
        const std::uint32_t last = dash == Text::npos ? first : number(range.substr(dash + 1));
        if (step == 0 || last < first) refuse(text, "rising ranges, with steps above 0");
        for (std::uint32_t index = first; index <= last; index += step) {
            if (++mentions > last_array_index + 1) refuse(text, "each index once");
            if (index >= named.size()) named.resize(index + 1);
            job.array_size += named[index] ? 0U : 1U;
            named[index] = true;
        }
    }
    job.highest_array_index = static_cast<std::uint32_t>(named.size() - 1);
}

std::vector<Option> options_that_count() {
    using enum Argument;
    using S = Submission;
    return {
        {"account", 'A', required, set_text<&S::account>, "SBATCH_ACCOUNT"},
        {"array", 'a', required, set_array, "SBATCH_ARRAY_INX"},
        {"begin", 'b', required, set_moment<&S::begin>},
        {"cluster", 0, required, set_text<&S::clusters>},
        {"clusters", 'M', required, set_text<&S::clusters>, "SBATCH_CLUSTERS"},
        {"constraint", 'C', required, set_text<&S::features>, "SBATCH_CONSTRAINT"},
        {"cpus-per-gpu", 0, required, set_count<&S::cpus_per_gpu>, "SBATCH_CPUS_PER_GPU"},
        {"cpus-per-task", 'c', required, set_count<&S::cpus_per_task>},
        {"deadline", 0, required, set_moment<&S::deadline>},
        {"dependency", 'd', required, set_text<&S::dependency>},
        {"exclude", 'x', required, set_hosts<&S::excluded_nodes>},
        {"exclusive", 0, optional, set_exclusive, "SBATCH_EXCLUSIVE"},
        {"gpus", 'G', required, set_gpus<GresPer::job>, "SBATCH_GPUS"},
        {"gpus-per-node", 0, required, set_gpus<GresPer::node>, "SBATCH_GPUS_PER_NODE"},
        {"gpus-per-socket", 0, required, set_gpus<GresPer::socket>, "SBATCH_GPUS_PER_SOCKET"},
        {"gpus-per-task", 0, required, set_gpus<GresPer::task>, "SBATCH_GPUS_PER_TASK"},
        {"gres", 0, required, set_gres, "SBATCH_GRES"},
        {"hint", 0, required, set_hint, "SBATCH_HINT"},
        {"hold", 'H', none, set_flag<&S::held>},
        {"job-name", 'J', required, set_text<&S::name>},
        {"licenses", 'L', required, set_text<&S::licences>},
        {"mem", 0, required, set_memory<MemoryPer::node>, "SBATCH_MEM_PER_NODE"},
        {"mem-per-cpu", 0, required, set_memory<MemoryPer::cpu>, "SBATCH_MEM_PER_CPU"},
        {"mem-per-gpu", 0, required, set_memory<MemoryPer::gpu>, "SBATCH_MEM_PER_GPU"},
        {"mincpus", 0, required, set_count<&S::min_cpus_per_node>},
        {"nice", 0, optional, set_nice},
        {"nodelist", 'w', required, set_hosts<&S::required_nodes>},
        {"nodes", 'N', required, set_nodes},
        {"ntasks", 'n', required, set_count<&S::tasks, most_tasks>},
        {"ntasks-per-core", 0, required, set_count<&S::tasks_per_core>},
        {"ntasks-per-gpu", 0, required, set_count<&S::tasks_per_gpu>},
        {"ntasks-per-node", 0, required, set_count<&S::tasks_per_node>},
        {"ntasks-per-tres", 0, required, set_count<&S::tasks_per_gpu>},
        {"overcommit", 'O', none, set_flag<&S::overcommit>},
        {"oversubscribe", 's', none, [](S& job, Text) { job.sharing = Sharing::oversubscribe; }},
        {"partition", 'p', required, set_names<&S::partitions>, "SBATCH_PARTITION"},
        {"qos", 'q', required, set_names<&S::qos>, "SBATCH_QOS"},
        {"reservation", 0, required, set_text<&S::reservation>, "SBATCH_RESERVATION"},
        {"sockets-per-node", 0, required, set_count<&S::sockets_per_node>},
        {"tasks-per-node", 0, required, set_count<&S::tasks_per_node>},
        {"threads-per-core", 0, required, set_count<&S::threads_per_core>,
         "SBATCH_THREADS_PER_CORE"},
        {"time", 't', required, set_time<&S::time_limit>, "SBATCH_TIMELIMIT"},
        {"time-min", 0, required, set_time<&S::least_time>},
        {"tmp", 0, required, [](S& job, Text text) { job.disk_mb = megabytes_of(text); }},
        {"tres-per-task", 0, required, set_tres_per_task, "SBATCH_TRES_PER_TASK"},
        {"use-min-nodes", 0, none, set_flag<&S::use_min_nodes>},
    };
}

/// `names` are words such as "output/o": the long form, and the letter if there is one.
void add_plain(std::vector<Option>& all, Argument argument, Text names, bool is_left_out = false) {
    for (const Text word : words_of(names)) {
        const Text name = word.substr(0, word.find('/'));
        all.push_back({.name = name,
                       .letter = name == word ? '\0' : word.back(),
                       .argument = argument,
                       .is_left_out = is_left_out});
    }
}

}  // namespace

const std::vector<Option>& options() {
    static const std::vector<Option> table = [] {
        std::vector<Option> all = options_that_count();
        add_plain(all, Argument::required,
                  "bb bbf core-spec/S cores-per-socket extra-node-info/B nodefile/F "
                  "ntasks-per-socket prefer resources segment thread-spec uid",
                  /*is_left_out=*/true);
        add_plain(all, Argument::none, "spread-job", /*is_left_out=*/true);
        add_plain(all, Argument::required,
                  "acctg-freq batch chdir/D cluster-constraint comment container "
                  "container-id container-type context cpu-freq delay-boot "
                  "distribution/m error/e export export-file extra gid gpu-bind gpu-freq "
                  "gres-flags input/i kill-on-invalid-dep mail-type mail-user mcs-label "
                  "mem-bind mem-update network open-mode output/o power priority profile signal "
                  "switches tres-bind wait-all-nodes wckey wrap");
        add_plain(all, Argument::none,
                  "consolidate-segments contiguous external ignore-pbs no-requeue parsable "
                  "quiet/Q reboot requeue spread-segments stepmgr test-only verbose/v wait/W");
        add_plain(all, Argument::optional,
                  "get-user-env no-kill/k oom-kill-step propagate resv-ports");
        return all;
    }();
    return table;
}

}  // namespace fairway::sbatch
