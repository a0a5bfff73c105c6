// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/model_file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace fairway::waits {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tree, inputs, thresholds, leaves)

namespace {

using nlohmann::json;

constexpr std::string_view format_name = "fairway-waits";
constexpr int format_version = 2;
constexpr std::size_t largest_model_file = 8 * mebibyte;
constexpr std::string_view learn_again = "make a new one with 'fairway when --learn'";

json contents_of(const Model& model) {
    return {{"format", format_name},
            {"version", format_version},
            {"cluster", model.cluster},
            {"from", to_epoch(model.from)},
            {"until", to_epoch(model.until)},
            {"jobs", model.jobs},
            {"has_bound", model.has_bound},
            {"coverage", model.coverage},
            {"capacities", model.capacities},
            {"run_times", model.run_times.by_limit},
            {"usual_waits", model.usual_waits.by_partition},
            {"median", model.median},
            {"bound", model.bound},
            {"bound_shifts", model.bound_shifts}};
}

Model model_of(const json& contents) {
    Model model{.from = from_epoch(contents.at("from").get<std::uint32_t>()),
                .until = from_epoch(contents.at("until").get<std::uint32_t>())};
    contents.at("cluster").get_to(model.cluster);
    contents.at("jobs").get_to(model.jobs);
    contents.at("has_bound").get_to(model.has_bound);
    contents.at("coverage").get_to(model.coverage);
    contents.at("capacities").get_to(model.capacities);
    contents.at("run_times").get_to(model.run_times.by_limit);
    contents.at("usual_waits").get_to(model.usual_waits.by_partition);
    contents.at("median").get_to(model.median);
    contents.at("bound").get_to(model.bound);
    contents.at("bound_shifts").get_to(model.bound_shifts);
    return model;
}

std::string text_of_json(const json& contents) {
    return contents.dump(-1, ' ', false, json::error_handler_t::replace);
}

/// Of the values and not of the file, so that a change of layout or line ends does no harm.
std::uint64_t checksum_of(const json& contents) {
    const std::string text = text_of_json(contents);
    return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

bool lie_within(const auto& values, double lowest, double highest) {
    return std::ranges::all_of(values, [&](double one) { return one >= lowest && one <= highest; });
}

/// Whether it can be evaluated, whoever made its checksum.
bool is_sound(const Model& model) {
    constexpr double huge = 1e18;
    const auto is_sound_tree = [](const Tree& tree) {
        return lie_within(tree.inputs, 0, input::count - 1) && lie_within(tree.leaves, -100, 100);
    };
    const auto is_amounts = [](const auto& entry) {
        return lie_within(entry.second, 0, huge) &&
               std::ranges::all_of(entry.second, [](double one) { return one == std::floor(one); });
    };
    const auto is_quantiles = [](const auto& entry) {
        return lie_within(entry.second, 0, 1e9) && std::ranges::is_sorted(entry.second);
    };
    return std::ranges::all_of(model.median, is_sound_tree) &&
           std::ranges::all_of(model.bound, is_sound_tree) &&
           std::ranges::all_of(model.capacities, is_amounts) &&
           std::ranges::all_of(model.run_times.by_limit, is_quantiles) &&
           lie_within(model.bound_shifts, -100, 100);
}

/// Empty if the model may be used.
std::string objection_to(const Model& model, const Snapshot& snapshot) {
    const std::string& cluster = snapshot.cluster.name;
    if (!model.cluster.empty() && !cluster.empty() &&
        !equal_ignoring_case(model.cluster, cluster)) {
        return fmt::format("it is for cluster {}, not {}; {}", model.cluster, cluster, learn_again);
    }
    if (snapshot.taken - model.until > model_lifetime) {
        return fmt::format("it is stale, as its history ends {} ago; {}",
                           in_words(snapshot.taken - model.until), learn_again);
    }
    if (!model.median.empty()) return "";
    return fmt::format("its history had too few jobs ({}); when more have run, {}", model.jobs,
                       learn_again);
}

}  // namespace

std::string model_text(const Model& model) {
    // Read back, since a name that is not UTF-8 changes in the writing.
    json contents = json::parse(text_of_json(contents_of(model)));
    contents["checksum"] = checksum_of(contents);
    return text_of_json(contents) + '\n';
}

Model parse_model(std::string_view text, const std::string& file) {
    const auto refusal = [&](std::string_view cause) {
        return InputError(file, 0, fmt::format("{}; {}", cause, learn_again));
    };
    try {
        const json contents = json::parse(text);
        if (!contents.contains("format") || contents["format"] != format_name) {
            throw refusal("it is not a model of waits");
        }
        if (const auto version = contents.at("version").get<double>(); version != format_version) {
            throw refusal(fmt::format("it has version {} of the format, and this release reads {}",
                                      version, format_version));
        }
        Model model = model_of(contents);
        if (is_sound(model) && contents.at("checksum") == checksum_of(contents_of(model))) {
            return model;
        }
        throw refusal("it is damaged, as its checksum or a value is wrong");
    } catch (const json::exception&) {
        throw refusal("it is damaged or cut short, or is not a model of waits");
    }
}

std::string default_model_path(const Snapshot& snapshot) {
    const char* const chosen = std::getenv("SLURM_CONF");
    std::filesystem::path conf{chosen != nullptr ? chosen : snapshot.setting("SLURM_CONF")};
    return conf.empty() ? "" : conf.replace_filename("fairway-waits.json").string();
}

LoadedModel load_model(const std::string& path, const Snapshot& snapshot) {
    if (access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
        return {.trouble = fmt::format("There is no model of this site's waits{}; an administrator "
                                       "can make one with 'fairway when --learn'.",
                                       path.empty() ? "" : " at " + path),
                .missing = true};
    }
    std::string objection = "it is not a plain file";
    try {
        if (const auto text = read_regular_file(path, largest_model_file)) {
            Model model = parse_model(*text, path);
            objection = objection_to(model, snapshot);
            if (objection.empty()) return {.model = std::move(model)};
        }
    } catch (const InputError& failure) {
        objection = failure.cause();
    }
    return {.trouble = fmt::format("The model {} is not used: {}.", path, objection)};
}

}  // namespace fairway::waits
