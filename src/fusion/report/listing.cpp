#include <fmt/ranges.h>

#include "base/report/markup.h"
#include "fusion/report/outputs.h"
#include "fusion/report/wording.h"

namespace ascendtool::fusion::report {
namespace {

std::string row_html(const fusion::Advice& advice, std::size_t rank) {
  const fusion::Recommendation& one = advice.recommendations[rank];
  std::vector<std::string> names;
  names.reserve(one.names.size());
  for (const std::string_view name : one.names) names.push_back(escape_markup(name));
  const std::string time_cell =
      advice.request.profile_path.empty()
          ? ""
          : fmt::format(R"(<td class="number">{}</td>)", time_text(one.gain.saved_us));
  return fmt::format(
      R"(<tr><td class="number">{}</td>{}<td class="number">{}</td><td>{}</td><td>{}</td></tr>)"
      "\n",
      rank + 1, time_cell, bytes_text(one.gain.saved_bytes),
      escape_markup(advice.graphs[one.graph].flow.name), fmt::join(names, "<br>"));
}

}  // namespace

std::string listing_html(const fusion::Advice& advice, Totals totals) {
  const std::string header = fmt::format(
      R"(<thead><tr><th class="number">Rank</th>{}<th class="number">Traffic saved (estimate)</th>)"
      "<th>Graph</th><th>Operators</th></tr></thead>",
      advice.request.profile_path.empty() ? "" : R"(<th class="number">Time saved (estimate)</th>)");
  std::string html =
      fmt::format("<section id=\"listing\"><h2>{}</h2>\n", escape_markup(headline(advice, totals)));
  for (const std::string& caveat : caveats(advice)) html += "<p>" + escape_markup(caveat) + "</p>\n";
  for (const fusion::Total& total : totals) {
    html += fmt::format("<details><summary>{}</summary><table>{}<tbody>\n", escape_markup(total_text(total)),
                        header);
    for (const std::size_t rank : total.ranks) html += row_html(advice, rank);
    html += "</tbody></table></details>\n";
  }
  return html + "</section>";
}

}  // namespace ascendtool::fusion::report
