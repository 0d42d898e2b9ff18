// The data of the graph's page, whose types are in src/web/graph/data.ts.

#include "accuracy/report/modules/pages.h"

#include "accuracy/report/operators/answer.h"
#include "base/io/folder.h"
#include "base/report/json_text.h"

namespace ascendtool::embedded {
std::string_view graph_html();
}

namespace ascendtool::report::modules {
namespace {

using compare::modules::Jump;
using compare::modules::Status;

/// What each result adds to the list that every page has.
constexpr std::size_t kSummaryBytes = 1000;
constexpr std::size_t kMostWarnings = 100;

Json jump_json(const Jump& jump) {
  return {
      {"node", jump.node}, {"name", jump.name}, {"error", json_real(jump.error)}, {"earlier", jump.earlier}};
}

Json summary_json(const Summary& summary, const std::string& file) {
  Json json{{"step", value_or_null(summary.step)},
            {"rank", value_or_null(summary.rank)},
            {"file", file},
            {"compared", summary.compared},
            {"notCompared", summary.not_compared},
            {"tooFewMatches", summary.has_golden && summary.has_too_few_matches()},
            {"unreadable", summary.unreadable_files},
            {"verdict", verdict_word(summary.verdict)},
            {"headline", headline_of(summary)},
            {"floor", summary.floor},
            {"firstDivergence", summary.first_divergence ? jump_json(*summary.first_divergence) : Json()},
            {"suspects", Json::array()}};
  for (const Jump& suspect : summary.suspects) json["suspects"].push_back(jump_json(suspect));
  for (const Status status : {Status::kPass, Status::kWarning, Status::kError, Status::kUnmatched}) {
    json["counts"][std::string(status_name(status))] = summary.count(status);
  }
  return json;
}

Json run_json(const Run& run, const compare::modules::Request& request,
              std::span<const std::string> warnings) {
  warnings = warnings.first(std::min(warnings.size(), kMostWarnings));
  Json json{{"version", ASCENDTOOL_VERSION},
            {"mode", dump::mode_name(run.mode)},
            {"target", request.target_path},
            {"golden", request.golden_path},
            {"overflowCheck", request.checks_overflow},
            {"mapping", run.layer_mapping ? Json::array() : Json()},
            {"warnings", std::vector(warnings.begin(), warnings.end())}};
  for (const compare::modules::ReasonTraits& reason : compare::modules::reason_table())
    json["reasons"].push_back(reason.text);
  for (const mapping::Rule& rule :
       run.layer_mapping ? std::span(run.layer_mapping->rules()) : std::span<const mapping::Rule>()) {
    json["mapping"].push_back({{"class", rule.class_name}, {"key", rule.key}, {"value", rule.value}});
  }
  return json;
}

}  // namespace

Pages::Pages(const std::string& index_path, std::size_t most_bytes)
    : folder_(index_path.substr(0, index_path.rfind('/') + 1)),
      index_name_(file_name_of(index_path)),
      most_bytes_(most_bytes) {}

void Pages::add(const Result& result, Workers& workers) {
  const auto positions = page_positions(result.target);
  Summary& summary = summaries_.emplace_back(result.summary);
  if (summary.first_divergence) summary.first_divergence->node = positions[summary.first_divergence->node];
  for (Jump& suspect : summary.suspects) suspect.node = positions[suspect.node];

  const Rank rank{summary.verdict != Verdict::kDivergence, summaries_.size() - 1};
  Payload payload = payload_of(result, workers);
  // It must not push out all that would have fitted.
  if (payload.size() > most_bytes_) return give_own_page(rank, std::move(payload));
  held_bytes_ += payload.size();
  held_.emplace(rank, std::move(payload));
  while (!held_.empty() && held_bytes_ + summaries_.size() * kSummaryBytes > most_bytes_) {
    Payloads::node_type last = held_.extract(std::prev(held_.end()));
    held_bytes_ -= last.mapped().size();
    give_own_page(last.key(), std::move(last.mapped()));
  }
}

void Pages::give_own_page(Rank rank, Payload payload) {
  Payloads only;
  only.emplace(rank, std::move(payload));
  own_pages_[rank.position] = start_page(only);
}

std::unique_ptr<OutputFile> Pages::start_page(const Payloads& payloads) const {
  auto file = std::make_unique<OutputFile>(folder_);
  file->write(around_data(embedded::graph_html()).first);
  file->write(R"({"payloads":{)");
  for (const auto& [rank, payload] : payloads) {
    file->write(fmt::format(R"({}"{}":)", rank == payloads.begin()->first ? "" : ",", rank.position));
    for (const std::string& piece : payload.pieces) file->write(piece);
  }
  file->write("},");
  return file;
}

std::string Pages::name_of(const Summary& summary, std::size_t position) const {
  if (!own_pages_.contains(position)) return index_name_;
  return fmt::format("{}{}.rank{}.html", index_name_.substr(0, index_name_.rfind('.')),
                     summary.step ? fmt::format(".step{}", *summary.step) : "", summary.rank.value_or(0));
}

void Pages::publish(const Run& run, const compare::modules::Request& request,
                    const std::vector<std::string>& warnings, std::vector<std::string>& files) {
  Json rest = run_json(run, request, warnings);
  for (std::size_t i = 0; i < summaries_.size(); ++i)
    rest["results"].push_back(summary_json(summaries_[i], name_of(summaries_[i], i)));
  const std::string end = page_json(rest).substr(1).append(around_data(embedded::graph_html()).second);
  const auto finish = [&](OutputFile& file, const std::string& name) {
    file.write(end);
    files.push_back(file.publish(name));
  };
  finish(*start_page(held_), index_name_);
  for (const auto& [position, file] : own_pages_) finish(*file, name_of(summaries_[position], position));
}

}  // namespace ascendtool::report::modules
