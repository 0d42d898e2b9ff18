// These tests compare the results on random graphs with brute-force versions of the definitions.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "fusion/advised.h"
#include "fusion/contraction.h"
#include "fusion/grouping.h"
#include "support/errors.h"
#include "tensor/dice.h"

namespace ascendtool::fusion {
namespace {

using test::dataflow_of;
using test::Dice;

/// Operators are numbered in an order that every edge follows, so a number is also a position.
struct Sketch {
  struct Link {
    Position from = 0;
    Position to = 0;
    bool is_data = true;
  };

  std::vector<std::string> types;
  std::vector<Link> links;

  Position add(const std::string& type) {
    types.push_back(type);
    return types.size() - 1;
  }

  bool feeds(Position from, Position to) const {
    return std::ranges::any_of(
        links, [&](const Link& link) { return link.is_data && link.from == from && link.to == to; });
  }

  model::Graph as_graph() const {
    model::Graph graph;
    graph.operators.resize(types.size());
    for (Position op = 0; op < types.size(); ++op) {
      graph.operators[op].name = std::to_string(op);
      graph.operators[op].type = types[op];
    }
    for (const Link& link : links)
      graph.operators[link.to].inputs.push_back(
          model::parse_input(fmt::format("{}:{}", link.from, link.is_data ? 0 : -1)));
    return graph;
  }
};

Sketch random_sketch(Dice& dice, std::int64_t most_operators, const std::vector<std::string>& types) {
  Sketch sketch;
  const std::int64_t reach = dice.pick({2, 5, 100});
  for (std::int64_t count = dice.between(4, most_operators); count > 0; --count) {
    const Position op = sketch.add(dice.pick_from(types));
    for (int inputs = op == 0 ? 0 : dice.pick({0, 1, 1, 1, 2, 2, 3}); inputs > 0; --inputs) {
      const auto from = static_cast<Position>(dice.between(std::max<std::int64_t>(0, op - reach), op - 1));
      sketch.links.push_back({from, op, !dice.one_in(8)});
    }
  }
  return sketch;
}

/// Labels each operator with its group.
class NaiveGroups {
 public:
  explicit NaiveGroups(const Sketch& sketch) : sketch_(sketch), labels_(sketch.types.size()) {
    std::iota(labels_.begin(), labels_.end(), 0);
  }

  Position label(Position op) const { return labels_[op]; }
  std::size_t size_of(Position op) const { return std::ranges::count(labels_, labels_[op]); }

  /// Puts the groups of the operators into that of the first.
  void join(const Positions& ops) {
    for (const Position op : ops) std::ranges::replace(labels_, label(op), label(ops.front()));
  }

  /// Does the same, unless the graph would then be cyclic.
  bool merge(const Positions& ops) {
    const Positions before = labels_;
    join(ops);
    if (!has_cycle()) return true;
    labels_ = before;
    return false;
  }

  /// Removes groups without predecessors until there are none.
  bool has_cycle() const {
    std::vector<Positions> successors(labels_.size());
    std::vector<int> waiting(labels_.size());
    for (const Sketch::Link& link : sketch_.links) {
      if (labels_[link.from] == labels_[link.to]) continue;
      successors[labels_[link.from]].push_back(labels_[link.to]);
      ++waiting[labels_[link.to]];
    }
    Positions taken;
    for (Position group = 0; group < labels_.size(); ++group) {
      if (waiting[group] == 0) taken.push_back(group);
    }
    for (std::size_t i = 0; i < taken.size(); ++i) {
      for (const Position next : successors[taken[i]]) {
        if (--waiting[next] == 0) taken.push_back(next);
      }
    }
    return taken.size() < labels_.size();
  }

 private:
  const Sketch& sketch_;
  Positions labels_;
};

/// Wraps a Contraction and checks each of its answers.
class CheckedContraction {
 public:
  explicit CheckedContraction(const Sketch& sketch)
      : graph_(sketch.as_graph()), flow_(dataflow_of(graph_)), contraction_(flow_), naive_(sketch) {}

  bool merge(const Positions& ops) {
    Positions groups;
    for (const Position op : ops) {
      if (std::ranges::count(groups, contraction_.group_of(op)) == 0)
        groups.push_back(contraction_.group_of(op));
    }
    const bool merged = naive_.merge(ops);
    EXPECT_EQ(contraction_.merge(groups), merged) << testing::PrintToString(ops);
    for (const Position op : ops) {
      EXPECT_EQ(contraction_.group_of(op), naive_.label(op));
      EXPECT_EQ(contraction_.members(contraction_.group_of(op)).size(), naive_.size_of(op));
    }
    return merged;
  }

  /// The operators need not be neighbours.
  void merge_at_random(Dice& dice, int count) {
    for (; count > 0 && !testing::Test::HasFailure(); --count) {
      Positions ops(dice.pick({2, 2, 2, 3, 4}));
      for (Position& op : ops) op = dice.between(0, std::ssize(flow_.nodes) - 1);
      merge(ops);
    }
  }

 private:
  model::Graph graph_;
  Dataflow flow_;
  Contraction contraction_;
  NaiveGroups naive_;
};

TEST(FusionProperty, AMergeIsRefusedExactlyIfItClosesACycle) {
  for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const Sketch sketch = random_sketch(dice, 40, {"Relu"});
    CheckedContraction(sketch).merge_at_random(dice, 40);
  }
}

// Each rung has to be raised to between the top of the pole and the rung before it, which halves the room.
TEST(FusionProperty, MergesStayRightWhenTheRoomBetweenHeightsRunsOut) {
  constexpr Position kRungs = 80;
  Sketch sketch;
  const auto source = [](Position rung) { return 2 * (kRungs - 1 - rung); };
  const auto step = [&](Position rung) { return source(rung) + 1; };
  sketch.types.assign(2 * kRungs, "Relu");
  for (Position rung = 0; rung < kRungs; ++rung) {
    sketch.links.push_back({source(rung), step(rung)});
    if (rung > 0) sketch.links.push_back({step(rung), step(rung - 1)});
  }
  const auto add_pole = [&](Position height) {
    Position end = sketch.add("Relu");
    for (; height > 0; --height) sketch.links.push_back({end++, sketch.add("Relu")});
    return end;
  };
  const Position top = add_pole(kRungs + 2);
  const Position higher = add_pole(3 * kRungs);

  CheckedContraction contraction(sketch);
  for (Position rung = 0; rung < kRungs; ++rung) {
    ASSERT_TRUE(contraction.merge({top, source(rung)})) << rung;
    ASSERT_TRUE(rung == 0 || !contraction.merge({top, step(rung - 1)})) << rung;
  }
  // This raises them all at once, which would shuffle any whose heights had become equal.
  ASSERT_TRUE(contraction.merge({top, higher}));
  for (Position rung = 2; rung < kRungs; ++rung)
    ASSERT_FALSE(contraction.merge({step(rung), step(rung - 2)})) << rung;
  Dice dice(1);
  contraction.merge_at_random(dice, 100);
}

bool is_connected(const Sketch& sketch, const Positions& members) {
  std::set<Position> reached{members.front()};
  for (std::size_t round = 0; round < members.size(); ++round) {
    for (const auto& [from, to, is_data] : sketch.links) {
      const bool is_inside =
          std::ranges::binary_search(members, from) && std::ranges::binary_search(members, to);
      if (is_data && is_inside && (reached.contains(from) || reached.contains(to)))
        reached.insert({from, to});
    }
  }
  return reached.size() == members.size();
}

/// Returns a pattern of two to five nodes, declared in any order, with edges in any direction.
Pattern random_pattern(Dice& dice) {
  const std::vector<PatternNode> nodes{{{"Relu"}, {}},
                                       {{"Add", "MaxPool"}, {}},
                                       {{}, {OperatorClass::kElementwise}},
                                       {{"MaxPool"}, {OperatorClass::kElementwise}}};
  Pattern pattern{.name = "mine"};
  std::vector<std::size_t> order;
  for (std::int64_t count = dice.between(2, 5); count > 0; --count) {
    order.insert(order.begin() + dice.between(0, std::ssize(order)), pattern.nodes.size());
    pattern.nodes.push_back(dice.pick_from(nodes));
  }
  for (std::int64_t i = 1; i < std::ssize(order); ++i) {
    for (int edges = dice.one_in(5) ? 2 : 1; edges > 0; --edges) {
      const std::size_t other = order[dice.between(0, i - 1)];
      pattern.edges.push_back(dice.one_in(3) ? PatternEdge{order[i], other} : PatternEdge{other, order[i]});
    }
  }
  return pattern;
}

TEST(FusionProperty, GroupsAreConnectedDisjointAndCanAllBeFused) {
  std::size_t group_count = 0;
  for (std::uint64_t seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const Sketch sketch = seed % 8 == 0 ? random_sketch(dice, 100, {"Add"})
                                        : random_sketch(dice, 60,
                                                        {"Conv2D", "Relu", "Relu", "Add", "Add",
                                                         "AscendQuant", "ReduceSum", "MaxPool", "Data"});
    Rules rules;
    if (dice.one_in(3)) rules.patterns.push_back(random_pattern(dice));
    const model::Graph graph = sketch.as_graph();
    const Grouping grouping = find_groups(dataflow_of(graph), rules);
    NaiveGroups fused(sketch);
    for (const Group& group : grouping.groups) {
      const auto count = [&](const char* type) {
        return std::ranges::count_if(group.members, [&](Position op) { return sketch.types[op] == type; });
      };
      EXPECT_THAT(group.members.size(), testing::AllOf(testing::Ge(2U), testing::Le(28U)));
      EXPECT_LE(count("Conv2D") + count("ReduceSum"), 1);
      EXPECT_EQ(count("Data"), 0);
      EXPECT_TRUE(is_connected(sketch, group.members));
      for (const Position op : group.members) EXPECT_EQ(fused.size_of(op), 1U) << op;
      fused.join(group.members);
    }
    EXPECT_FALSE(fused.has_cycle());
    for (const BlockedEdge& edge : grouping.blocked)
      EXPECT_NE(fused.label(edge.producer), fused.label(edge.consumer));
    group_count += grouping.groups.size();
  }
  EXPECT_GT(group_count, 200U);
}

bool fits(const PatternNode& node, const std::string& type) {
  return std::ranges::count(node.types, type) > 0 ||
         (!node.classes.empty() && (type == "Relu" || type == "Add"));
}

/// Lists every way to complete `chosen`, in sorted order.
void enumerate(const Sketch& sketch, const Pattern& pattern, Positions& chosen,
               std::vector<Positions>& matches) {
  for (const PatternEdge& edge : pattern.edges) {
    if (std::max(edge.from, edge.to) + 1 == chosen.size() &&
        !sketch.feeds(chosen[edge.from], chosen[edge.to]))
      return;
  }
  if (chosen.size() == pattern.nodes.size()) {
    matches.push_back(chosen);
    return;
  }
  for (Position op = 0; op < sketch.types.size(); ++op) {
    if (std::ranges::count(chosen, op) > 0 || !fits(pattern.nodes[chosen.size()], sketch.types[op])) continue;
    chosen.push_back(op);
    enumerate(sketch, pattern, chosen, matches);
    chosen.pop_back();
  }
}

std::set<Positions> accepted_matches(const Sketch& sketch, const std::vector<Pattern>& patterns) {
  std::vector<Positions> matches;
  Positions chosen;
  for (const Pattern& pattern : patterns) enumerate(sketch, pattern, chosen, matches);
  NaiveGroups groups(sketch);
  std::set<Positions> accepted;
  for (Positions& match : matches) {
    std::ranges::sort(match);
    const bool is_free = std::ranges::all_of(match, [&](Position op) { return groups.size_of(op) == 1; });
    if (is_free && groups.merge(match)) accepted.insert(match);
  }
  return accepted;
}

/// The matcher has a separate path for operators with many edges.
void add_hubs(Sketch& sketch) {
  const Position last = sketch.types.size() - 1;
  for (Position op = 1; op < last; ++op) {
    sketch.links.push_back({0, op});
    sketch.links.push_back({op, last});
  }
}

TEST(FusionProperty, PatternsMatchAsIfEveryMatchWereListedAndSorted) {
  std::size_t match_count = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    Sketch sketch = random_sketch(dice, 16, {"Relu", "Relu", "Relu", "Add", "Add", "MaxPool", "Data"});
    if (seed % 3 == 0) add_hubs(sketch);
    const Rules rules{.uses_builtin = false, .patterns = {random_pattern(dice), random_pattern(dice)}};
    const model::Graph graph = sketch.as_graph();
    const Grouping grouping = find_groups(dataflow_of(graph), rules);
    std::set<Positions> found;
    for (const Group& group : grouping.groups) found.insert(group.members);
    ASSERT_EQ(found, accepted_matches(sketch, rules.patterns)) << "seed " << seed;
    match_count += found.size();
  }
  EXPECT_GT(match_count, 100U);
}

/// Returns a pattern with nodes of these types, in this order.
Pattern pattern_of(const std::vector<std::string>& types, std::vector<PatternEdge> edges) {
  Pattern pattern{.name = "mine", .edges = std::move(edges)};
  for (const std::string& type : types) pattern.nodes.push_back({.types = {type}});
  return pattern;
}

std::vector<Positions> matches_of(const Pattern& pattern, const Sketch& sketch) {
  const model::Graph graph = sketch.as_graph();
  std::vector<Positions> matches;
  for (Group& group : find_groups(dataflow_of(graph), {.uses_builtin = false, .patterns = {pattern}}).groups)
    matches.push_back(std::move(group.members));
  return matches;
}

/// This is like an attention mask: the first operator feeds an Add in each of many layers.
Sketch masked_layers(Position count) {
  Sketch sketch;
  sketch.add("Mul");
  for (Position layer = 0; layer < count; ++layer) {
    const Position add = sketch.add("Add");
    sketch.links.push_back({0, add});
    if (layer > 0) sketch.links.push_back({add - 1, add});
    sketch.links.push_back({add, sketch.add("Softmax")});
  }
  return sketch;
}

TEST(FusionProperty, PatternsAroundAnOperatorWithManyReadersStayWithinTheLimit) {
  Sketch sketch;
  sketch.add("Mul");
  for (int i = 0; i < 30'000; ++i) sketch.links.push_back({0, sketch.add("Add")});
  const Position last = sketch.add("Relu");
  sketch.links.push_back({0, last});
  EXPECT_THAT(matches_of(pattern_of({"Add", "Mul", "Relu", "Relu"}, {{1, 0}, {1, 2}, {2, 3}}), sketch),
              testing::IsEmpty());
  sketch.links.push_back({last - 1, last});
  EXPECT_THAT(matches_of(pattern_of({"Add", "Mul", "Add", "Relu"}, {{1, 0}, {1, 2}, {2, 3}}), sketch),
              testing::ElementsAre(Positions{0, 1, last - 1, last}));
  EXPECT_THAT(
      matches_of(pattern_of({"Mul", "Add", "Add", "Add"}, {{0, 1}, {0, 2}, {0, 3}}), masked_layers(1000)),
      testing::IsEmpty());
}

TEST(FusionProperty, AlikeInputsAreNotTriedInEveryOrder) {
  constexpr std::size_t kInputs = 27;
  Pattern pattern = pattern_of({"AddN"}, {});
  Sketch sketch;
  for (std::size_t input = 1; input <= kInputs; ++input) {
    pattern.nodes.push_back({.types = {"Relu"}});
    pattern.edges.push_back({input, 0});
  }
  for (const std::size_t count : {kInputs - 1, kInputs}) {
    for (std::size_t i = 0; i < count; ++i) sketch.add("Relu");
    const Position sum = sketch.add("AddN");
    for (Position back = 1; back <= count; ++back) sketch.links.push_back({sum - back, sum});
  }
  Positions second(kInputs + 1);
  std::iota(second.begin(), second.end(), kInputs);
  EXPECT_THAT(matches_of(pattern, sketch), testing::ElementsAre(second));
}

// Twenty branches of two nodes can be laid over nineteen in 19! ways, and each fails at the last.
TEST(FusionProperty, APatternThatFitsInTooManyWaysIsRefused) {
  Pattern pattern = pattern_of({"Split"}, {});
  Sketch sketch;
  sketch.add("Split");
  for (std::size_t branch = 0; branch < 20; ++branch) {
    pattern.edges.push_back({0, pattern.nodes.size()});
    pattern.edges.push_back({pattern.nodes.size(), pattern.nodes.size() + 1});
    pattern.nodes.insert(pattern.nodes.end(), 2, PatternNode{.types = {"Relu"}});
    if (branch == 0) continue;
    const Position first = sketch.add("Relu");
    sketch.links.push_back({0, first});
    sketch.links.push_back({first, sketch.add("Relu")});
  }
  EXPECT_THAT(test::error_of([&] { matches_of(pattern, sketch); }),
              testing::ContainsRegex("mine.*too many ways.*limit"));
}

TEST(FusionProperty, ALongChainNeedsNoDeepRecursion) {
  constexpr Position kGroups = 2000;
  Sketch sketch;
  sketch.types.assign(28 * kGroups, "Relu");
  for (Position op = 1; op < sketch.types.size(); ++op) sketch.links.push_back({op - 1, op});
  const model::Graph graph = sketch.as_graph();
  EXPECT_EQ(find_groups(dataflow_of(graph), {}).groups.size(), kGroups);
}

}  // namespace
}  // namespace ascendtool::fusion
