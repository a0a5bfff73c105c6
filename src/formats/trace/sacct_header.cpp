// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct_header.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/sacct_time.hpp"

namespace fairway::trace {
namespace {

struct FormOfHeadings {
    CellForm form;
    /// The characters that stand between the parts of such a cell.
    std::string_view joints;
    std::string_view headings;
};

constexpr auto forms_of_headings = std::to_array<FormOfHeadings>({
    {CellForm::word, "", "user account cluster qos"},
    {CellForm::text, "",
     "jobname comment admincomment systemcomment submitline workdir container extra stdin stdout "
     "stderr wckey mcslabel"},
    {CellForm::constraint, "|&,;:*", "constraints licenses"},
    {CellForm::list, " ", "group"},
    {CellForm::list, ",",
     "partition nodelist flags qosreq reqreservation tresusageinave tresusageinmax tresusageinmin "
     "tresusageintot tresusageoutave tresusageoutmax tresusageoutmin tresusageouttot"},
    {CellForm::tres, ",", "alloctres reqtres"},
    {CellForm::job_id, ",", "jobid jobidraw"},
    {CellForm::time, ":- ", "submit eligible start end"},
    {CellForm::span, ":-",
     "elapsed timelimit cputime totalcpu usercpu systemcpu suspended reserved planned exitcode "
     "derivedexitcode"},
    {CellForm::count, "",
     "elapsedraw timelimitraw alloccpus ncpus reqcpus nnodes allocnodes reqnodes ntasks reqmem uid "
     "gid associd dbindex priority qosraw cputimeraw maxrss restarts"},
    {CellForm::state, " ", "state"},
});

/// Null for a heading whose cells we know nothing of.
const FormOfHeadings* form_of(std::string_view heading) {
    static const auto by_heading = [] {
        std::map<std::string_view, const FormOfHeadings*> all;
        for (const FormOfHeadings& each : forms_of_headings) {
            for (const std::string_view name : words_of(each.headings)) all[name] = &each;
        }
        return all;
    }();
    const auto found = by_heading.find(lower_case(trimmed(heading)));
    return found == by_heading.end() ? nullptr : found->second;
}

bool is_made_of(std::string_view text, std::string_view characters) {
    return text.find_first_not_of(characters) == std::string_view::npos;
}

bool starts_with_digit(std::string_view text) {
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

/// Such as 12, 12_3, 12+0, 12_[1,4-9%2] or 12.batch.
bool is_job_id(std::string_view text) {
    text = text.substr(0, text.find('.'));
    const std::size_t tasks = text.find('[');
    return starts_with_digit(text) && is_made_of(text.substr(0, tasks), "0123456789_+") &&
           (tasks == std::string_view::npos || text.find(']') == text.size() - 1);
}

bool is_figure(std::string_view text, std::string_view characters) {
    if (starts_with_digit(text)) return is_made_of(text, characters);
    return is_unset(text) || text == "UNLIMITED" || text == "INVALID" || text == "Partition_Limit";
}

/// Such as FAILED, or CANCELLED by 1000.
bool is_job_state(std::string_view text) {
    constexpr std::string_view by = " by ";
    const std::size_t canceller = text.find(by);
    return is_made_of(text.substr(0, canceller), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") &&
           (canceller == std::string_view::npos ||
            is_made_of(text.substr(canceller + by.size()), "0123456789"));
}

bool is_tres_item(std::string_view text) {
    constexpr std::array starts{"billing=", "cpu=", "energy=", "mem=", "node=",    "pages=",
                                "vmem=",    "bb/",  "fs/",     "ic/",  "license/", "gres/"};
    const std::size_t equals = text.find('=');
    return equals != std::string_view::npos && starts_with_digit(text.substr(equals + 1)) &&
           std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); });
}

/// A spreadsheet's separator first, then each text that stands next to JobID.
std::vector<std::string> possible_separators(std::string_view line) {
    constexpr std::size_t longest = 16;
    std::vector<std::string> all;
    if (const auto usual = table_separator(line)) all.emplace_back(1, *usual);
    const std::string lower = lower_case(line);
    for (const std::string_view heading : {"jobid", "jobidraw"}) {
        const std::size_t at = lower.find(heading);
        if (at == std::string::npos) continue;
        const std::string_view after = line.substr(at + heading.size());
        for (std::size_t size = 1; size <= longest; ++size) {
            if (size <= after.size()) all.emplace_back(after.substr(0, size));
            if (size <= at) all.emplace_back(line.substr(at - size, size));
        }
    }
    return all;
}

/// The one that gives the most of sacct's headings, and then the fewest cells.
std::optional<std::string> best_separator(std::string_view line) {
    std::optional<std::string> best;
    std::pair<std::ptrdiff_t, std::ptrdiff_t> best_score{1, 0};
    TableRow row;
    for (std::string& separator : possible_separators(line)) {
        // Without -P, sacct pads its columns with spaces, and cuts what does not fit.
        if (is_made_of(separator, " ") && line.find("  ") != std::string_view::npos) continue;
        const auto& cells = row.split(line, separator);
        const std::pair score{std::ranges::count_if(cells, form_of), -std::ssize(cells)};
        if (score <= best_score) continue;
        best_score = score;
        best = std::move(separator);
    }
    return best;
}

void find_places(SacctHeader& header) {
    // `choices` are the headings that will do, best first.
    const auto place = [&](std::string_view choices) -> SacctHeader::Place {
        for (const std::string_view choice : words_of(choices)) {
            for (std::size_t at = 0; at < header.columns.size(); ++at) {
                if (!equal_ignoring_case(header.columns[at].heading, choice)) continue;
                header.columns[at].is_read = true;
                return at;
            }
        }
        return std::nullopt;
    };
    header.id = place("JobID JobIDRaw");
    header.cluster = place("Cluster");
    header.user = place("User UID");
    header.account = place("Account");
    header.group = place("Group GID");
    header.partition = place("Partition");
    header.qos = place("QOS");
    header.submit = place("Submit");
    header.eligible = place("Eligible");
    header.start = place("Start");
    header.end = place("End");
    header.elapsed = place("Elapsed");
    header.elapsed_seconds = place("ElapsedRaw");
    header.limit = place("Timelimit TimelimitRaw");
    header.tres = place("AllocTRES ReqTRES");
    header.cpus = place("AllocCPUS NCPUS ReqCPUS");
    header.nodes = place("NNodes AllocNodes ReqNodes");
    header.memory = place("ReqMem");
    header.state = place("State");

    const std::vector<SacctColumn> needed = header.columns;
    header.exit_code = place("ExitCode");
    header.constraints = place("Constraints");
    header.reservation = place("Reservation");
    header.licences = place("Licenses");
    header.job_name = place("JobName");
    header.submit_line = place("SubmitLine");
    header.asked_tres = place("ReqTRES");
    header.asked_cpus = place("ReqCPUS");
    header.asked_nodes = place("ReqNodes");
    for (std::size_t at = 0; at < needed.size(); ++at) {
        header.columns[at].is_hint = header.columns[at].is_read && !needed[at].is_read;
    }
}

}  // namespace

bool has_form(std::string_view cell, CellForm form) {
    switch (form) {
        case CellForm::blank: return cell.empty();
        case CellForm::tres: return cell.empty() || is_tres_item(cell);
        case CellForm::job_id: return is_job_id(cell);
        case CellForm::time: return !cell.empty() && (is_unset(cell) || parse_written_time(cell));
        case CellForm::span: return is_figure(cell, "0123456789.:-");
        case CellForm::count: return is_figure(cell, "0123456789.KMGTPcn?");
        case CellForm::state: return is_job_state(cell);
        default: return true;
    }
}

std::string_view SacctHeader::missing() const {
    if (!id) return "JobID";
    if (!user) return "User";
    if (!submit) return "Submit";
    if (!(start && end) && !elapsed && !elapsed_seconds) return "Start and End";
    return tres || cpus ? "" : "AllocTRES";
}

std::optional<SacctHeader> parse_sacct_header(std::string_view line) {
    constexpr std::size_t longest_header = 8192;
    // The command in a prompt line has the headings too.
    if (line.size() > longest_header || line.find("sacct ") != std::string_view::npos) {
        return std::nullopt;
    }
    auto separator = best_separator(line);
    if (!separator) return std::nullopt;
    SacctHeader header{.separator = std::move(*separator)};
    TableRow row;
    for (const std::string_view cell : row.split(line, header.separator)) {
        SacctColumn& column = header.columns.emplace_back(SacctColumn{std::string{trimmed(cell)}});
        const FormOfHeadings* const known = form_of(cell);
        if (known == nullptr) continue;
        column.form = known->form;
        column.holds_separator =
            known->form == CellForm::text ||
            (header.separator.size() == 1 && is_made_of(header.separator, known->joints));
    }
    if (header.columns.back().heading.empty()) header.columns.back().form = CellForm::blank;
    find_places(header);
    return header;
}

}  // namespace fairway::trace
