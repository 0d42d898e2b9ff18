#include "accuracy/report/modules/payload.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "accuracy/compare/modules/measures.h"
#include "accuracy/mapping/modules/tree/communication.h"
#include "base/report/json_text.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::ItemPair;
using compare::modules::Result;
using compare::modules::Status;
using mapping::kNoNode;
using mapping::ModuleTree;
using mapping::Node;
using mapping::NodeId;
using Positions = mapping::NodeValues<NodeId>;

constexpr std::size_t kDetailsPerPart = 2048;

/// Appends `[a,b,c]`, with `append_item(item)` for each.
template <class Items, class AppendItem>
void append_list(const Items& items, std::string& out, const AppendItem& append_item) {
  out += '[';
  for (const auto& item : items) {
    append_item(item);
    out += ',';
  }
  if (out.back() == ',') out.pop_back();
  out += ']';
}

/// Numbers shared things in the order in which they are met.
template <class T>
struct Numbering {
  std::vector<const T*> all;
  std::unordered_map<const T*, std::size_t> numbers;

  void add(const T* thing) {
    if (thing != nullptr && numbers.try_emplace(thing, all.size()).second) all.push_back(thing);
  }
};

class SideWriter {
 public:
  SideWriter(const Result& result, bool is_target, const Positions& own, const Positions& other)
      : result_(result),
        is_target_(is_target),
        tree_(is_target ? result.target : result.golden),
        partners_(is_target ? result.partners
                            : mapping::reversed(result.partners, result.target, result.golden)),
        order_(tree_.depth_first()),
        own_(own),
        other_(other) {
    for (const NodeId id : order_) {
      stacks_.add(tree_[id].stack.get());
      for (const dump::Item& item : tree_[id].items) forms_.add(item.form);
    }
  }

  std::vector<std::string> pieces(Workers& workers) const {
    constexpr std::size_t kOtherParts = 3;
    const std::size_t parts = (order_.size() + kDetailsPerPart - 1) / kDetailsPerPart;
    std::vector<std::string> texts = workers.map(kOtherParts + parts, [&](std::size_t i) {
      if (i == 0) return fmt::format(R"({{"tree":"{}",)", packed(tree_json()));
      if (i == 1) return fmt::format(R"("forms":"{}",)", packed(forms_json()));
      if (i == 2)
        return fmt::format(R"("stacks":"{}","detailsPerPart":{},"details":[)", packed(stacks_json()),
                           kDetailsPerPart);
      return fmt::format(R"({}"{}")", i == kOtherParts ? "" : ",", packed(details_json(i - kOtherParts)));
    });
    texts.emplace_back("]}");
    return texts;
  }

 private:
  static NodeId position(const Positions& positions, NodeId id) {
    return id == kNoNode ? kNoNode : positions[id];
  }

  char status_of(NodeId id) const {
    if (!result_.summary.has_golden) return result_[id].is_accused ? status_letter(Status::kError) : '-';
    const NodeId judged = is_target_ ? id : partners_[id];
    return status_letter(judged == kNoNode ? Status::kUnmatched : result_[judged].shown_status());
  }

  static char kind_of(const Node& node) {
    return node.kind == mapping::NodeKind::kModule && node.parts.pass == dump::Pass::kGradients
               ? 'g'
               : "mac"[static_cast<std::size_t>(node.kind)];
  }

  std::string tree_json() const {
    std::string out = R"({"names":)";
    const auto numbers = [&](std::string_view key, const std::vector<NodeId>& ids, const auto& number_of) {
      append_list(ids, out += fmt::format(",\"{}\":", key),
                  [&](NodeId id) { out += std::to_string(number_of(id)); });
    };
    const auto letters = [&](std::string_view key, const auto& letter_of) {
      out += fmt::format(R"(,"{}":")", key);
      for (const NodeId id : order_) out += letter_of(id);
      out += '"';
    };
    const auto& overflow = is_target_ ? result_.target_overflow : result_.golden_overflow;
    append_list(order_, out, [&](NodeId id) { append_json_string(tree_[id].name, out); });
    numbers("parents", order_, [&](NodeId id) { return position(own_, tree_[id].parent); });
    numbers("partners", order_, [&](NodeId id) { return position(other_, partners_[id]); });
    numbers("microSteps", order_, [&](NodeId id) { return tree_[id].micro_step; });
    numbers("completion", tree_.completion_order, [&](NodeId id) { return own_[id]; });
    letters("kinds", [&](NodeId id) { return kind_of(tree_[id]); });
    letters("statuses", [&](NodeId id) { return status_of(id); });
    letters("overflows", [&](NodeId id) { return "-mhc"[static_cast<std::size_t>(overflow[id])]; });
    return out.append(R"(,"communications":)").append(page_json(communications())) + '}';
  }

  Json communications() const {
    Json list = Json::array();
    if (!result_.summary.rank || tree_.source.is_merged) return list;
    for (const mapping::Communication& found :
         mapping::find_communications(tree_, static_cast<std::int64_t>(*result_.summary.rank))) {
      list.push_back(
          Json::array({own_[found.node], found.key, found.other_ranks ? Json(*found.other_ranks) : Json()}));
    }
    return list;
  }

  std::string forms_json() const {
    constexpr std::array kKinds{"null", "tensor", "scalar", "other"};
    constexpr std::array kGroups{"input", "parameter", "output", "gradient"};
    Json list = Json::array();
    for (const dump::ItemForm* form : forms_.all) {
      list.push_back({{"kind", kKinds[static_cast<std::size_t>(form->kind)]},
                      {"group", kGroups[static_cast<std::size_t>(form->group)]},
                      {"suffix", form->suffix},
                      {"type", form->type},
                      {"dtype", form->dtype},
                      {"plainDtype", form->plain_dtype},
                      {"isFloat", form->is_float},
                      {"saturation", json_real(compare::modules::saturation_of(*form))},
                      {"shape", form->shape},
                      {"requiresGrad", form->requires_grad ? Json(*form->requires_grad) : Json()}});
    }
    return page_json(list);
  }

  std::string stacks_json() const {
    Json list = Json::array();
    for (const dump::Stack* stack : stacks_.all) list.push_back(*stack);
    return page_json(list);
  }

  std::string details_json(std::size_t part) const {
    const std::span<const NodeId> rest = std::span(order_).subspan(part * kDetailsPerPart);
    std::string out;
    append_list(rest.first(std::min(kDetailsPerPart, rest.size())), out,
                [&](NodeId id) { append_detail(id, out); });
    return out;
  }

  void append_detail(NodeId id, std::string& out) const {
    const Node& node = tree_[id];
    out += '{';
    const auto member = [&](std::string_view key) -> std::string& {
      return out.append(out.back() == '{' ? "\"" : ",\"").append(key).append("\":");
    };
    if (!node.items.empty())
      append_list(node.items, member("items"), [&](const dump::Item& item) { append_item(item, out); });
    if (node.stack) member("stack") += std::to_string(stacks_.numbers.at(node.stack.get()));
    if (!node.merges.empty()) member("merges") += page_json(node.merges);
    // A page needs the limit only to judge a hand-made pair of a run in another precision.
    if (is_target_ && result_.intended_dtypes) append_json_real(result_[id].jump_limit, member("jumpLimit"));
    if (is_target_ && partners_[id] != kNoNode) {
      const compare::modules::NodeResult& judged = result_[id];
      append_list(judged.pairs, member("pairs"), [&](const ItemPair& pair) { append_pair(pair, out); });
      if (judged.error) append_json_real(*judged.error, member("error"));
    }
    out += '}';
  }

  void append_item(const dump::Item& item, std::string& out) const {
    out.append(1, '[').append(std::to_string(forms_.numbers.at(item.form)));
    for (const dump::Statistic statistic : dump::kAllStatistics) {
      const std::optional<double> value = item[statistic];
      out += value ? "," : ",null";
      if (value) append_json_real(*value, out);
    }
    const bool is_file_name = item.form->is_tensor() && result_.mode() == dump::DumpMode::kTensor;
    if (!item.text.empty() && !is_file_name) append_json_string(item.text, out += ',');
    out += ']';
  }

  void append_pair(const ItemPair& pair, std::string& out) const {
    const std::ptrdiff_t item =
        pair.golden == nullptr ? -1 : pair.golden - result_.golden[pair.golden_node].items.data();
    fmt::format_to(std::back_inserter(out), R"([{},{},"{}",{})", position(other_, pair.golden_node), item,
                   status_letter(pair.shown_status()), pair.reasons);
    if (result_.mode() == dump::DumpMode::kTensor && pair.is_of_tensors()) {
      const auto measures =
          compare::modules::measures_of(result_.mode()).first(compare::modules::kTensorMeasures);
      append_list(measures, out += ',', [&](const compare::modules::Measure& measure) {
        const compare::modules::MeasureCell cell = measure.of(pair);
        if (cell.number && !std::isnan(*cell.number)) return append_json_real(*cell.number, out);
        append_json_string(cell.number ? "Nan" : cell.word, out);
      });
    }
    out += ']';
  }

  const Result& result_;
  bool is_target_;
  const ModuleTree& tree_;
  mapping::Partners partners_;
  std::vector<NodeId> order_;
  const Positions& own_;
  const Positions& other_;
  Numbering<dump::ItemForm> forms_;
  Numbering<dump::Stack> stacks_;
};

}  // namespace

char status_letter(Status status) { return "pweu"[static_cast<std::size_t>(status)]; }

std::size_t Payload::size() const {
  std::size_t bytes = 0;
  for (const std::string& piece : pieces) bytes += piece.size();
  return bytes;
}

Payload payload_of(const Result& result, Workers& workers) {
  const Positions targets = page_positions(result.target);
  const Positions goldens = page_positions(result.golden);
  auto sides = workers.map(2, [&](std::size_t side) -> std::vector<std::string> {
    if (side == 0) return SideWriter(result, true, targets, goldens).pieces(workers);
    if (!result.summary.has_golden) return {"null"};
    return SideWriter(result, false, goldens, targets).pieces(workers);
  });
  const auto& dtypes = result.intended_dtypes;
  const Json intended = dtypes ? Json{{"target", dtypes->first}, {"golden", dtypes->second}} : Json();
  Payload payload{{fmt::format(R"({{"intendedDtypes":{},"target":)", page_json(intended))}};
  std::ranges::move(sides[0], std::back_inserter(payload.pieces));
  payload.pieces.emplace_back(R"(,"golden":)");
  std::ranges::move(sides[1], std::back_inserter(payload.pieces));
  payload.pieces.emplace_back("}");
  return payload;
}

Positions page_positions(const ModuleTree& tree) {
  Positions positions(tree);
  NodeId next = 0;
  for (const NodeId id : tree.depth_first()) positions[id] = next++;
  return positions;
}

}  // namespace ascendtool::report::modules
