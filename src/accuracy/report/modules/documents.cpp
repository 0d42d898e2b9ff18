#include "accuracy/report/modules/documents.h"

#include <algorithm>

#include "accuracy/report/answer.h"
#include "accuracy/report/gate_output.h"
#include "accuracy/report/modules/origins.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::ItemPair;
using compare::modules::ModuleTree;
using compare::modules::NodeId;
using compare::modules::OverflowLevel;
using compare::modules::Status;

constexpr std::size_t kNodesPerPart = 4096;

Json result_json(const Summary& summary) {
  Json json{{"step", value_or_null(summary.step)}, {"rank", value_or_null(summary.rank)}};
  json.update(verdict_json(summary.diagnosis));
  const diagnosis::Diagnosis& diagnosis = summary.diagnosis;
  json["module"] = summary.diverging_path.empty() ? Json() : Json(summary.diverging_path);
  json["source"] = diagnosis.explanation.source.empty() ? Json() : Json(diagnosis.explanation.source);
  if (diagnosis.replays)
    json["replay"] = {{"replayed", diagnosis.replays->replayed},
                      {"not_replayed", diagnosis.replays->not_replayed}};
  if (Json config = tensor_dump_config(summary); !config.is_null())
    json["tensor_dump_config"] = std::move(config);
  json["inconclusive"] = summary_answer(summary).inconclusive;
  json["compared"] = summary.compared();
  json["not_compared"] = summary.not_compared();
  json["counts"] = counts_json(summary);
  if (summary.overflow_onset) json["first_overflow"] = summary.overflow_onset->node;
  if (summary.shapes.estimated > 0) json["compared_by_statistics"] = summary.shapes.estimated;
  return json;
}

void add_run_members(const Run& run, const Written& written, Json& json) {
  json.update(Origins(run).json());
  std::vector<std::string> names;
  names.reserve(run.results.size());
  for (const Summary& summary : run.results) names.push_back(summary.label());
  if (run.gate) json["gate"] = gate_json(*run.gate, names);
  json["warnings"] = written.warnings;
  json["unreadable"] = paths_of(run.unreadable);
}

/// Returns the members of an object without its braces, so that more can be added as text.
std::string members_of(const Json& object) {
  const std::string text = object.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.substr(1, text.size() - 2);
}

struct Side {
  const ModuleTree& tree;
  const ModuleTree& other;
  const mapping::Partners& partners;
  const mapping::NodeValues<OverflowLevel>& overflow;
  const Result* judged;  ///< null for the golden
};

void append_name(const ModuleTree& tree, NodeId id, std::string& out) {
  if (id == mapping::kNoNode) {
    out += "null";
  } else {
    append_json_string(tree[id].name, out);
  }
}

/// Returns the parts of a fused layer in the other tree, or the fused layer that a node is a part of.
std::vector<NodeId> fused_partners(const Side& side, NodeId id) {
  const NodeId partner = side.partners[id];
  if (partner == mapping::kNoNode) return {};
  return side.tree[id].joined_into != mapping::kNoNode ? std::vector{partner} : side.other[partner].members;
}

void append_node(const Side& side, NodeId id, std::string& out) {
  constexpr auto kKinds = std::to_array<std::string_view>({"module", "api", "collection"});
  constexpr auto kLevels =
      std::to_array<std::string_view>({"null", R"("medium")", R"("high")", R"("critical")"});
  const mapping::Node& node = side.tree[id];
  append_name(side.tree, id, out += "\n{\"id\":");
  append_name(side.tree, node.parent, out += R"(,"parent":)");
  out.append(R"(,"kind":")").append(kKinds[static_cast<std::size_t>(node.kind)]);
  const std::vector<NodeId> fused = fused_partners(side, id);
  append_name(side.other, fused.empty() ? side.partners[id] : mapping::kNoNode, out += R"(","matched":)");
  for (std::size_t i = 0; i < fused.size(); ++i)
    append_name(side.other, fused[i], out += i == 0 ? R"(,"fused_with":[)" : ",");
  if (!fused.empty()) out += ']';
  out.append(R"(,"overflow":)").append(kLevels[static_cast<std::size_t>(side.overflow[id])]);
  if (side.judged != nullptr) {
    out += R"(,"status":)";
    out += side.judged->summary.has_golden ? fmt::format("\"{}\"", status_name((*side.judged)[id].status))
                                           : "null";
    out.append(R"(,"micro_step":)").append(std::to_string(node.micro_step));
  }
  out += '}';
}

void write_nodes(const Side& side, OutputFile& file, Workers& workers) {
  std::vector<NodeId> order = side.tree.depth_first();
  std::erase_if(order, [&](NodeId id) { return side.tree[id].is_joined(); });
  // Each worker gets only a few parts at a time, because the text of all nodes would take more memory than
  // the trees.
  const std::size_t batch = kNodesPerPart * 2 * workers.jobs();
  for (std::size_t start = 0; start < order.size(); start += batch) {
    const std::size_t end = std::min(order.size(), start + batch);
    const auto text_of_part = [&](std::size_t part) {
      std::string text;
      for (std::size_t i = start + part * kNodesPerPart;
           i < std::min(end, start + (part + 1) * kNodesPerPart); ++i) {
        append_node(side, order[i], text += i == 0 ? "" : ",");
      }
      return text;
    };
    for (const std::string& text :
         workers.map((end - start + kNodesPerPart - 1) / kNodesPerPart, text_of_part))
      file.write(text);
  }
}

std::optional<std::string> skip_reason(Status status, std::span<const ItemPair> pairs, bool has_golden) {
  using compare::modules::Reason;
  if (status == Status::kUnmatched) return has_golden ? "no partner" : "not checked, as there is no golden";
  for (const ItemPair& pair : pairs) {
    for (const Reason reason : {Reason::kUnreadable, Reason::kNoValues}) {
      if (pair.has(reason))
        return std::string(compare::modules::reason_table()[static_cast<std::size_t>(reason)].text);
    }
  }
  return std::nullopt;
}

}  // namespace

Json counts_json(const Summary& summary) {
  Json counts;
  for (const Status status : {Status::kPass, Status::kWarning, Status::kError, Status::kUnmatched})
    counts[std::string(status_name(status))] = summary.count(status);
  return counts;
}

std::string summary_json(const Run& run, const Written& written) {
  Json json{{"mode", dump::mode_name(run.mode)}, {"results", Json::array()}};
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    Json& result = json["results"].emplace_back(result_json(run.results[i]));
    if (written.tables.empty()) continue;
    result["csv"] = written.tables[i].csv;
    if (!written.tables[i].xlsx.empty()) result["xlsx"] = written.tables[i].xlsx;
  }
  add_run_members(run, written, json);
  json["files"] = written.files;
  return json_document(json);
}

void GraphFile::add(const Result& result, Workers& workers) {
  file_.write(std::exchange(is_empty_, false)
                  ? fmt::format(R"({{"mode":"{}","results":[)", dump::mode_name(result.mode()))
                  : ",");
  file_.write("\n{" + members_of(result_json(result.summary)) + R"(,"target":[)");
  write_nodes({result.target, result.golden, result.partners, result.target_overflow, &result}, file_,
              workers);
  file_.write("],\n\"golden\":[");
  const mapping::Partners back = mapping::reversed(result.partners, result.target, result.golden);
  write_nodes({result.golden, result.target, back, result.golden_overflow, nullptr}, file_, workers);
  file_.write("]}");
}

std::string GraphFile::publish(const Run& run, const Written& written) {
  Json rest;
  add_run_members(run, written, rest);
  file_.write("],\n" + members_of(rest) + "}\n");
  return file_.publish("graph.json");
}

TestSuite test_suite_of(const Result& result) {
  TestSuite suite{result.summary.label().empty() ? "compare" : result.summary.label()};
  const auto add_case = [&](const mapping::Node& node, const std::string& suffix, Status status,
                            std::span<const ItemPair> pairs) {
    suite.cases.push_back({.name = node.name + suffix,
                           .class_name = fmt::format("{}.{}", suite.name, node.parts.class_name),
                           .skipped = skip_reason(status, pairs, result.summary.has_golden)});
  };
  if (result.view == compare::modules::View::kGraph) {
    for (NodeId id = 0; id < result.target.size(); ++id)
      add_case(result.target[id], "", result[id].status, result[id].pairs);
    return suite;
  }
  for (const NodeId id : result.target.dump_order) {
    for (const ItemPair& pair : result[id].pairs)
      add_case(result.target[id], pair.target->form->suffix, pair.status, {&pair, 1});
  }
  return suite;
}

}  // namespace ascendtool::report::modules
