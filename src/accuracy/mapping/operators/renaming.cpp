#include "accuracy/mapping/operators/renaming.h"

#include <algorithm>

namespace ascendtool::mapping {
namespace {

using OriginNames = std::vector<std::string>;
using OperatorByOrigin = std::unordered_map<std::string, std::size_t>;

void add_once(OriginNames& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

OriginNames float_origins(const Network& layers, const OriginNames& origins) {
  OriginNames renamed;
  for (const std::string& origin : origins) {
    const std::optional<std::size_t> layer = layers.find(origin);
    if (!layer) continue;
    for (const std::size_t member : layers.groups()[layers.operators()[*layer].group].members) {
      for (const std::string& name : layers.operators()[member].origins) add_once(renamed, name);
    }
  }
  return renamed.empty() ? origins : renamed;
}

/// If one original operator became several, the last of them has its result.
OperatorByOrigin last_operator_by_origin(const Network& network) {
  OperatorByOrigin last;
  for (const std::size_t op : network.execution_order()) {
    for (const std::string& origin : network.operators()[op].origins) last[origin] = op;
  }
  return last;
}

GoldenName unfused_output(const Network& unfused, std::size_t op, const GoldenName& original) {
  const Operator& replacement = unfused.operators()[op];
  for (std::int64_t i = 0; i < std::ssize(replacement.outputs); ++i) {
    if (unfused.output(op, i).golden == original) return {replacement.name, i};
  }
  return {replacement.name, original.output};
}

}  // namespace

void use_float_model_goldens(Network& network, const std::shared_ptr<const Network>& layers) {
  network.rename_origins([&](const OriginNames& origins) { return float_origins(*layers, origins); },
                         [layers](const GoldenName& golden) {
                           const std::optional<std::size_t> layer = layers->find(golden.name);
                           return layer ? layers->output(*layer, golden.output).golden : golden;
                         });
  network.regroup_without_l1();
}

void use_unfused_goldens(Network& network, const std::shared_ptr<const Network>& unfused) {
  const OperatorByOrigin last = last_operator_by_origin(*unfused);
  const auto rename_origins = [&](const OriginNames& origins) {
    OriginNames renamed;
    for (const std::string& origin : origins) {
      if (const auto op = last.find(origin); op != last.end())
        add_once(renamed, unfused->operators()[op->second].name);
    }
    return renamed;
  };
  network.rename_origins(rename_origins, [unfused, last](const GoldenName& golden) {
    const auto op = last.find(golden.name);
    return op == last.end() ? golden : unfused_output(*unfused, op->second, golden);
  });
}

}  // namespace ascendtool::mapping
