// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/simulate/reports.hpp"
#include "report_page.hpp"
#include "sweep/results_json.hpp"

namespace fairway::cli::simulate {

std::string html_report(const sweep::Results& results) {
    std::string page{page_before_results};
    // With no '<', no name can end the script element that holds it.
    for (const char letter : sweep::results_json(results)) {
        if (letter == '<') {
            page += "\\u003c";
        } else {
            page += letter;
        }
    }
    return page.append(page_after_results);
}

}  // namespace fairway::cli::simulate
