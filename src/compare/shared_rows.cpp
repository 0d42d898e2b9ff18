#include "compare/shared_rows.h"

#include "base/shared_map.h"
#include "compare/row_fields.h"

namespace ascendtool::compare {
namespace {

/// An item by its place in the plan, which each process makes for itself.
struct Item {
  std::size_t pairing = 0;
  std::size_t position = 0;
  std::size_t plan_digest = 0;
  const Pairing* planned = nullptr;  ///< on the leader
};

auto fields(MaybeConst<Item> auto& x) { return std::tie(x.pairing, x.position, x.plan_digest); }
std::uint64_t input_bytes(const Item& item) { return item.planned->my_bytes(item.position); }

/// Differs if a node sees other files, as it may while they are being written.
std::size_t digest_of(const Pairing& pairing) {
  const SideNames mine = pairing.my_names();
  const SideNames golden = pairing.golden_names();
  return std::hash<std::string>()(
      encode_record(std::array{mine.expected, mine.found, golden.expected, golden.found}));
}

std::vector<Row> rows_of(const Pairing& pairing, std::size_t item, const Measurer* measurer) {
  std::vector<Row> rows;
  pairing.visit(item, [&](TensorPair& pair) {
    const std::optional<AlignedPair> aligned = measurer == nullptr ? std::nullopt : measurer->measure(pair);
    if (aligned && pairing.subject.paired_by != PairedBy::kStem) pair.row.shape = aligned->golden.view.shape;
    rows.push_back(std::move(pair.row));
  });
  return rows;
}

}  // namespace

std::vector<std::vector<Row>> measure_items(const Pairings& pairings, std::size_t position,
                                            const Measurer* measurer, Job& job) {
  const Pairing& pairing = *pairings[position];
  const std::size_t digest = job.peers == nullptr ? 0 : digest_of(pairing);
  std::vector<Item> items(pairing.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = {position, i, digest, &pairing};
  return map_shared(
      job, items, [&](const Item& item) { return rows_of(pairing, item.position, measurer); }, job.progress);
}

void serve_items(const Pairings& pairings, const Measurer* measurer, Job& job) {
  const std::vector<std::size_t> digests =
      job.workers.map(pairings.size(), [&](std::size_t i) { return digest_of(*pairings[i]); });
  serve_shared<Item>(job, [&](const Item& item) {
    if (item.pairing >= digests.size() || digests[item.pairing] != item.plan_digest) {
      throw FileError(
          pairings.front()->subject.my_path,
          "this or the golden folder has other files than rank 0 sees; they must be complete, and "
          "on a shared file system");
    }
    return rows_of(*pairings[item.pairing], item.position, measurer);
  });
}

}  // namespace ascendtool::compare
