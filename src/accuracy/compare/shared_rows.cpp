#include "accuracy/compare/shared_rows.h"

#include "accuracy/compare/row_fields.h"
#include "base/parallel/shared_map.h"

namespace ascendtool::compare {
namespace {

/// An item by its place in the plan, which each process makes for itself.
struct SharedItem {
  std::size_t pairing = 0;
  std::size_t position = 0;
  std::size_t plan_digest = 0;
  std::vector<std::string> files;
};

ASCENDTOOL_ALL_FIELDS(SharedItem, pairing, position, plan_digest, files)
const std::vector<std::string>& input_files(const SharedItem& item) { return item.files; }

/// Differs if a node sees other files, as it may while they are being written.
std::size_t digest_of(const Pairing& pairing) {
  const SideNames target = pairing.target_names();
  const SideNames golden = pairing.golden_names();
  return std::hash<std::string>()(
      encode_record(std::array{target.expected, target.found, golden.expected, golden.found}));
}

/// By which a helper can tell that it sees the same. A single process is spared the time.
void add_checks(const Pairing& pairing, std::vector<SharedItem>& items) {
  const std::size_t digest = digest_of(pairing);
  for (SharedItem& item : items) {
    item.plan_digest = digest;
    item.files = pairing.main_files(item.position);
  }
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
  std::vector<SharedItem> items(pairing.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = {position, i};
  if (job.peers != nullptr) add_checks(pairing, items);
  return map_shared(
      job, items, [&](const SharedItem& item) { return rows_of(pairing, item.position, measurer); },
      job.progress);
}

void serve_items(const Pairings& pairings, const Measurer* measurer, Job& job) {
  const std::vector<std::size_t> digests =
      job.workers.map(pairings.size(), [&](std::size_t i) { return digest_of(*pairings[i]); });
  serve_shared<SharedItem>(job, [&](const SharedItem& item) {
    if (item.pairing >= digests.size() || digests[item.pairing] != item.plan_digest) {
      const Subject& subject = pairings.front()->subject;
      fail_not_shared(subject.target_path + " or " + subject.golden_path);
    }
    return rows_of(*pairings[item.pairing], item.position, measurer);
  });
}

}  // namespace ascendtool::compare
