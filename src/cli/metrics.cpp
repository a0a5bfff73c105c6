// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "analysis/metrics/gauges.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "sources/source.hpp"

namespace fairway::cli {
namespace {

/// `printable` leaves only UTF-8 and no line end, and the format escapes two more characters.
std::string quoted_label(std::string_view value) {
    std::string text = "\"";
    for (const char letter : printable(value)) {
        if (letter == '"' || letter == '\\') text += '\\';
        text += letter;
    }
    return text + '"';
}

void print_prometheus(const Gauges& gauges, const std::string& cluster) {
    std::vector<std::string> labels;
    labels.reserve(gauges.label_sets.size());
    for (const GaugeLabels& set : gauges.label_sets) {
        std::string& text = labels.emplace_back("cluster=" + quoted_label(cluster));
        for (const auto& [name, value] : set)
            text += fmt::format(",{}={}", name, quoted_label(value));
    }

    for (const Gauge& gauge : gauges.all) {
        print(fmt::format("# HELP fairway_{0} {1}\n# TYPE fairway_{0} gauge\n", gauge.name,
                          gauge.help));
        // Saved output can have rows that look alike, and Prometheus refuses a series twice.
        std::unordered_map<std::string_view, int> seen;
        for (const auto& [set, value] : gauge.samples) {
            const int repeats = seen[labels[set]]++;
            print(fmt::format("fairway_{}{{{}{}}} {}\n", gauge.name, labels[set],
                              repeats > 0 ? fmt::format(",repeat=\"{}\"", repeats) : "",
                              std::isinf(value) ? "+Inf" : fmt::to_string(value)));
        }
    }
}

void print_gauges_json(const Gauges& gauges, const Snapshot& snapshot) {
    Json all = Json::object();
    for (const Gauge& gauge : gauges.all) {
        Json samples = Json::array();
        for (const auto& [set, value] : gauge.samples) {
            Json labels = Json::object();
            for (const auto& [name, text] : gauges.label_sets[set])
                labels[std::string{name}] = text;
            samples.push_back({{"labels", std::move(labels)}, {"value", value}});
        }
        all["fairway_" + std::string{gauge.name}] = {{"help", gauge.help},
                                                     {"samples", std::move(samples)}};
    }
    print_json({{"cluster", snapshot.cluster.name},
                {"metrics", std::move(all)},
                {"unseen", snapshot.unseen}});
}

class MetricsCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_flag("--no-users", no_users_, "Leave out every series that names a user");
        app.add_flag("--no-jobs", no_jobs_, "Do not ask the controller for its jobs");
        app.add_flag("--include-private", include_private_, "Include what PrivateData hides");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        Snapshot snapshot = load_snapshot(source_, {.jobs = !no_jobs_});
        if (no_jobs_) {
            snapshot.jobs.clear();
            snapshot.has_jobs = false;
        }
        const PrivateData hidden = include_private_ ? PrivateData{} : private_data_of(snapshot);
        for (std::string& gap : hidden.sentences()) snapshot.unseen.push_back(std::move(gap));
        const Gauges gauges = metrics::gather(snapshot, !no_users_, hidden);
        if (json_) {
            print_gauges_json(gauges, snapshot);
            return exit_fine;
        }
        for (const std::string& gap : snapshot.unseen) print("# Unseen: " + printable(gap) + "\n");
        print_prometheus(gauges, snapshot.cluster.name);
        return exit_fine;
    }

private:
    Source source_;
    bool no_users_ = false;
    bool no_jobs_ = false;
    bool include_private_ = false;
    bool json_ = false;
};

const Registration registration{{
    .name = "metrics",
    .summary = "Print fair share and the queue for Prometheus",
    .examples =
        "fairway metrics | promtool check metrics\n"
        "fairway metrics --no-users --no-jobs    Few series, and little work for slurmctld\n",
    .make = make_command<MetricsCommand>,
}};

}  // namespace
}  // namespace fairway::cli
