# SPDX-License-Identifier: GPL-2.0-or-later

# The report's page, with its scripts and Chart.js, becomes two strings in the program.
find_file(CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
          PATHS /usr/share/javascript/chart.js /usr/share/nodejs/chart.js/dist
          DOC "Chart.js 3 or 4 as one script, which is embedded in simulate's reports")
if(NOT EXISTS "${CHART_JS}")
  message(FATAL_ERROR "Chart.js is missing. Install libjs-chart.js (scripts/setup does), "
                      "or name its chart.min.js with -DCHART_JS=FILE.")
endif()

set(scripts text.js charts.js run.js overview.js)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_LIST_DIR}/page/)
set(page_file ${CMAKE_CURRENT_LIST_DIR}/page/report.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CHART_JS} ${page_file} ${scripts})
file(READ ${CHART_JS} chart_script)
file(READ ${page_file} page)
set(report_script "")
foreach(script IN LISTS scripts)
  file(READ ${script} script_text)
  string(APPEND report_script "${script_text}")
endforeach()
set(results [[)page";
inline constexpr char page_after_results[] = R"page(]])
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/cli/report_page.hpp @ONLY CONTENT [[
#pragma once
namespace fairway::cli::simulate {
inline constexpr char page_before_results[] = R"page(@page@)page";
}
]])
