// SPDX-License-Identifier: GPL-2.0-or-later
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "base/closest_name.hpp"
#include "cli/command.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"
#include "sources/controller.hpp"

namespace fairway::cli {
namespace {

std::string program_help() {
    Table table{{{"Subcommands:"}, {""}}};
    for (const Subcommand& subcommand : subcommands()) {
        table.add({"  " + std::string{subcommand.name}, std::string{subcommand.summary}});
    }
    return "Fair share and job priorities on a Slurm cluster\n"
           "Usage: fairway SUBCOMMAND [OPTIONS]\n"
           "       fairway --help | --version | --source\n\n" +
           table.text() +
           "\nExamples:\n"
           "  fairway why 1234          Why does this job wait?\n"
           "  fairway lint slurm.conf   What is wrong with this policy?\n"
           "  fairway why --help        One subcommand's options and examples\n";
}

const Subcommand& subcommand_named(std::string_view name) {
    std::vector<std::string> names;
    for (const Subcommand& subcommand : subcommands()) {
        if (subcommand.name == name) return subcommand;
        names.emplace_back(subcommand.name);
    }
    throw UsageError("unknown subcommand '" + std::string{name} + "'" + did_you_mean(name, names));
}

int run_subcommand(const Subcommand& subcommand, int argc, char** argv) {
    if (subcommand.run_raw != nullptr) return subcommand.run_raw(argc, argv);
    const std::unique_ptr<Command> command = subcommand.make();
    return parse_arguments(subcommand, *command, argc, argv) ? command->run() : exit_fine;
}

/// `called` grows into the words that chose the subcommand.
int dispatch(int argc, char** argv, std::string& called) {
    const std::string_view path = argc > 0 ? argv[0] : "";
    const std::string_view program = path.substr(path.rfind('/') + 1);
    for (const Subcommand& subcommand : subcommands()) {
        if (program.empty() || subcommand.program_name != program) continue;
        called = program;
        return run_subcommand(subcommand, argc, argv);
    }
    if (argc < 2) {
        static_cast<void>(std::fputs(program_help().c_str(), stderr));
        return exit_usage;
    }
    const std::string_view word = argv[1];
    if (word == "--version" || word == "-V") {
        print("fairway " + std::string{program_version()} + "\n");
        return exit_fine;
    }
    if (word == "--source") {
        print(printable(live_controller().description()) + "\n");
        return exit_fine;
    }
    if (word == "help" && argc > 2) {
        std::string help = "--help";
        std::vector<char*> words{argv[2], help.data(), nullptr};
        return run_subcommand(subcommand_named(argv[2]), 2, words.data());
    }
    if (word == "--help" || word == "-h" || word == "help") {
        print(program_help());
        return exit_fine;
    }
    if (word.starts_with('-')) throw UsageError("name a subcommand first, then its options");
    const Subcommand& subcommand = subcommand_named(word);
    called.append(" ").append(word);
    return run_subcommand(subcommand, argc - 1, argv + 1);
}

/// It takes no memory itself.
void report_out_of_memory() {
    static_cast<void>(
        std::fputs("fairway: out of memory; raise the limit (ulimit -v, or a job's --mem), or give "
                   "less input\n",
                   stderr));
}

/// Memory can also run out in a destructor, as that of a JSON document, where nothing can catch it.
void report_out_of_memory_at_termination() {
    static const std::terminate_handler usual = std::set_terminate([] {
        try {
            if (const auto failure = std::current_exception()) std::rethrow_exception(failure);
        } catch (const std::bad_alloc&) {
            report_out_of_memory();
            std::_Exit(exit_failure);
        } catch (...) {
            usual();
        }
        usual();
    });
}

}  // namespace
}  // namespace fairway::cli

int main(int argc, char** argv) {
    namespace cli = fairway::cli;
    cli::report_out_of_memory_at_termination();
    std::string called = "fairway";
    try {
        const int status = cli::dispatch(argc, argv, called);
        cli::finish_output();
        return status;
    } catch (const fairway::UsageError& failure) {
        cli::print_message(failure.what());
        cli::print_message("see '" + called + " --help'");
        return cli::exit_usage;
    } catch (const std::bad_alloc&) {
        cli::report_out_of_memory();
        return cli::exit_failure;
    } catch (const std::exception& failure) {
        cli::print_message(failure.what());
        return cli::exit_failure;
    }
}
