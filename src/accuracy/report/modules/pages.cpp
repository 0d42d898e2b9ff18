// This file writes the data of the graph page. Its types are in src/web/graph/data.ts.

#include "accuracy/report/modules/pages.h"

#include "accuracy/compare/modules/ignored_items.h"
#include "accuracy/compare/modules/status.h"
#include "accuracy/report/answer.h"
#include "accuracy/report/explanation.h"
#include "accuracy/report/modules/documents.h"
#include "accuracy/report/modules/origins.h"
#include "base/io/folder.h"
#include "base/report/json_text.h"

namespace ascendtool::embedded {
std::string_view graph_html();
}

namespace ascendtool::report::modules {
namespace {

/// Every page lists all results, and each adds about this much to that list.
constexpr std::size_t kSummaryBytes = 1000;
constexpr std::size_t kMaxWarnings = 100;

Json finding_json(const diagnosis::Finding& finding) {
  return {
      {"node", finding.id},
      {"name", finding.name},
      {"error", json_real(finding.replay && !finding.has_error ? finding.replay->residual : finding.error)},
      {"failsReplay", finding.replay.has_value()},
      {"earlier", finding.earlier}};
}

Json summary_json(const Summary& summary, const std::string& file,
                  const std::vector<std::string>& origin_notes) {
  const diagnosis::Diagnosis& diagnosis = summary.diagnosis;
  Answer answer = summary_answer(summary);
  answer.notes.insert(answer.notes.begin(), origin_notes.begin(), origin_notes.end());
  if (diagnosis.replays) answer.notes.push_back(describe_replays(*diagnosis.replays));
  return {
      {"step", value_or_null(summary.step)},
      {"rank", value_or_null(summary.rank)},
      {"file", file},
      {"compared", summary.compared()},
      {"notCompared", summary.not_compared()},
      {"tooFewMatches", summary.has_golden && summary.has_too_few_matches()},
      {"inconclusive", answer.inconclusive},
      {"unreadable", summary.unreadable_files},
      {"verdict", verdict_word(diagnosis.verdict)},
      {"headline", answer.headline},
      {"explanation", answer.explanation},
      {"source", diagnosis.explanation.source},
      {"notes", answer.notes},
      {"isReplayed", diagnosis.replays.has_value()},
      {"floor", diagnosis.floor},
      {"firstDivergence", diagnosis.first_divergence ? finding_json(*diagnosis.first_divergence) : Json()},
      {"suspects", list_of(diagnosis.suspects, finding_json)},
      {"counts", counts_json(summary)}};
}

int claim_of(const Summary& summary) {
  const std::optional<compare::modules::Onset>& onset =
      summary.error_onset ? summary.error_onset : summary.overflow_onset;
  return !onset ? 2 : onset->is_received ? 1 : 0;
}

/// The page judges a hand-made pair with these constants.
Json status_rules_json() {
  const auto reason_json = [](const compare::modules::ReasonTraits& reason) {
    return Json{{"name", reason.name},
                {"status", std::string(1, status_letter(reason.status))},
                {"text", reason.text}};
  };
  const compare::modules::NormLimits& limits = compare::modules::kNormLimits;
  return {{"alwaysPassing", compare::modules::kAlwaysPassing},
          {"bufferApis", compare::modules::kBufferApis},
          {"copyingApis", compare::modules::kCopyingApis},
          {"maxCopiedError", compare::modules::kMaxCopiedError},
          {"normLimits",
           {{"goodInput", limits.good_input},
            {"badOutput", limits.bad_output},
            {"growth", limits.growth},
            {"noise", limits.noise},
            {"afterExact", limits.after_exact}}},
          {"reasons", list_of(compare::modules::reason_table(), reason_json)}};
}

Json run_json(const Run& run, const compare::modules::Request& request,
              std::span<const std::string> warnings) {
  warnings = warnings.first(std::min(warnings.size(), kMaxWarnings));
  Json json{{"version", ASCENDTOOL_VERSION},
            {"mode", dump::mode_name(run.mode)},
            {"target", request.target_path},
            {"golden", request.golden_path},
            {"rules", status_rules_json()},
            {"overflowCheck", run.results.front().is_overflow_checked},
            {"leading", &run.leading() - run.results.data()},
            {"mapping", run.layer_mapping ? Json::array() : Json()},
            {"warnings", std::vector(warnings.begin(), warnings.end())}};

  for (const mapping::Rule& rule :
       run.layer_mapping ? std::span(run.layer_mapping->rules()) : std::span<const mapping::Rule>()) {
    json["mapping"].push_back({{"class", rule.class_name}, {"key", rule.key}, {"value", rule.value}});
  }
  return json;
}

}  // namespace

Pages::Pages(const std::string& index_path, std::size_t max_bytes)
    : folder_(index_path.substr(0, index_path.rfind('/') + 1)),
      index_name_(file_name_of(index_path)),
      max_bytes_(max_bytes) {}

void Pages::add(const Result& result, Workers& workers) {
  const auto positions = page_positions(result.target);
  Summary& summary = summaries_.emplace_back(result.summary);
  const auto renumber = [&](diagnosis::Finding& finding) {
    finding.id = static_cast<std::size_t>(positions[static_cast<mapping::NodeId>(finding.id)]);
  };
  if (summary.diagnosis.first_divergence) renumber(*summary.diagnosis.first_divergence);
  std::ranges::for_each(summary.diagnosis.suspects, renumber);

  const Priority priority{claim_of(summary), summaries_.size() - 1};
  Payload payload = payload_of(result, workers);
  // A result that is too large for the index must not push the others out of it.
  if (payload.size() > max_bytes_) return give_own_page(priority, std::move(payload));
  held_bytes_ += payload.size();
  held_.emplace(priority, std::move(payload));
  while (!held_.empty() && held_bytes_ + summaries_.size() * kSummaryBytes > max_bytes_) {
    Payloads::node_type last = held_.extract(std::prev(held_.end()));
    held_bytes_ -= last.mapped().size();
    give_own_page(last.key(), std::move(last.mapped()));
  }
}

void Pages::give_own_page(Priority priority, Payload payload) {
  Payloads only;
  only.emplace(priority, std::move(payload));
  own_pages_[priority.position] = start_page(only);
}

std::unique_ptr<OutputFile> Pages::start_page(const Payloads& payloads) const {
  auto file = std::make_unique<OutputFile>(folder_);
  file->write(around_data(embedded::graph_html()).first);
  file->write(R"({"payloads":{)");
  for (const auto& [priority, payload] : payloads) {
    file->write(fmt::format(R"({}"{}":)", priority == payloads.begin()->first ? "" : ",", priority.position));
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
  const Origins origins(run);
  for (std::size_t i = 0; i < summaries_.size(); ++i)
    rest["results"].push_back(
        summary_json(summaries_[i], name_of(summaries_[i], i), origins.notes_for(run.results[i])));
  const std::string end = page_json(rest).substr(1).append(around_data(embedded::graph_html()).second);
  const auto finish = [&](OutputFile& file, const std::string& name) {
    file.write(end);
    files.push_back(file.publish(name));
  };
  finish(*start_page(held_), index_name_);
  for (const auto& [position, file] : own_pages_) finish(*file, name_of(summaries_[position], position));
}

}  // namespace ascendtool::report::modules
