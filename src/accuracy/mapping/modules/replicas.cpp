#include <algorithm>
#include <map>

#include "accuracy/mapping/modules/parallel_merge.h"
#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

/// Returns, for each kind of parallelism, the distance between the ranks of one group. For the first kind in
/// `order` it is 1.
std::map<std::string_view, std::size_t> strides_of(const std::string& order,
                                                   std::map<std::string_view, std::size_t> sizes) {
  std::map<std::string_view, std::size_t> strides;
  std::size_t stride = 1;
  for (const std::string_view word : split(order, '-')) {
    const auto kind =
        std::ranges::find_if(sizes, [&](const auto& size) { return equal_ignoring_case(size.first, word); });
    if (kind == sizes.end() || !strides.try_emplace(kind->first, stride).second) {
      fail("--order {}: expected each of tp, cp, ep, dp and pp at most once, joined by dashes", order);
    }
    stride *= kind->second;
  }
  for (const auto& [kind, size] : sizes) {
    if (strides.try_emplace(kind, stride).second && size > 1)
      fail("--order {}: it lacks {}, whose size is {}", order, kind, size);
  }
  return strides;
}

}  // namespace

std::vector<Replica> replicas_of(const Parallelism& parallelism) {
  const auto& [rank_count, tensor, pipeline, virtual_pipeline, order] = parallelism;
  if (rank_count % (tensor * pipeline) != 0)
    fail("--tp {} times --pp {} does not divide --rank_size {}", tensor, pipeline, rank_count);
  if (virtual_pipeline > 1 && pipeline == 1) fail("--vpp {} needs a --pp above 1", virtual_pipeline);
  const std::size_t copies = rank_count / (tensor * pipeline);
  const auto strides =
      strides_of(order, {{"tp", tensor}, {"cp", 1}, {"ep", 1}, {"dp", copies}, {"pp", pipeline}});
  std::vector<Replica> replicas(copies, Replica(pipeline));
  for (std::size_t rank = 0; rank < rank_count; ++rank) {
    replicas[rank / strides.at("dp") % copies][rank / strides.at("pp") % pipeline].push_back(rank);
  }
  return replicas;
}

}  // namespace ascendtool::mapping
