#pragma once

#include <array>
#include <cstddef>

#include "profile/model/cluster.h"

// A rule judges a profile and says what slows it. Each rule has a source file in this folder and a row in the
// table below. The figures that a rule needs come from profile/analysis. docs/profile-cluster.md describes
// the rules and their limits.

namespace ascendtool::profile {

/// Sets the cluster's slow ranks and slow stages.
void find_slow_ranks(Cluster& cluster);
/// Sets the cluster's slow links.
void find_slow_links(Cluster& cluster);

/// An import applies these rules to each cluster, in this order.
inline constexpr std::array kClusterRules{find_slow_ranks, find_slow_links};

/// Rules compare with the healthiest quarter of the peers. Returns the index at which that quarter of `count`
/// sorted values ends.
inline std::size_t quartile_index(std::size_t count) { return (count - 1) / 4; }

}  // namespace ascendtool::profile
