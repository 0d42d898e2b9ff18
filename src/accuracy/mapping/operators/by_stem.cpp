#include "accuracy/mapping/operators/pairings.h"

#include <algorithm>

#include "accuracy/dump/operator_dump.h"
#include "accuracy/mapping/operators/folders.h"
#include "accuracy/mapping/operators/quantisation.h"

namespace ascendtool::mapping {
namespace {

std::vector<std::string> stems_of(const dump::DumpFolder& folder) {
  std::vector<std::string> stems;
  for (const dump::DumpEntry& entry : folder.dumps()) stems.push_back(entry.stem);
  return stems;
}

class StemPairing : public Pairing {
 public:
  StemPairing(dump::DumpFolder target, dump::DumpFolder golden, const PairingRequest& request)
      : target_(std::move(target)), golden_(std::move(golden)) {
    subject = {.paired_by = PairedBy::kStem,
               .target_path = target_.path(),
               .golden_path = golden_.path(),
               .target_is_device = true,
               .golden_is_device = true};
    for (const dump::DumpEntry& entry : target_.dumps()) add(&entry, golden_.find_dump(entry.stem));
    for (const dump::DumpEntry& entry : golden_.dumps()) {
      if (target_.find_dump(entry.stem) == nullptr) add(nullptr, &entry);
    }
    subject.gaps = nameless_gaps({&target_, &golden_});
    if (request.single) keep_only(request.single->operator_name);
  }

  std::size_t size() const override { return items_.size(); }

  std::vector<std::string> main_files(std::size_t item) const override {
    std::vector<std::string> files;
    for (const dump::DumpEntry* entry : {items_[item].target, items_[item].golden}) {
      if (entry != nullptr) std::ranges::move(entry->main_files(), std::back_inserter(files));
    }
    return files;
  }

  void visit(std::size_t index, const Visitor& visitor) const override {
    const Item& item = items_[index];
    const OperatorInfo& op = subject.operators[item.position];
    TensorPair bare{{.index = item.position,
                     .operator_name = op.name,
                     .target_label = item.target == nullptr ? "" : op.name,
                     .golden_label = item.golden == nullptr ? "" : op.name,
                     .owner = item.position}};
    if (item.target == nullptr || item.golden == nullptr) {
      const dump::DumpFolder& lacking = item.target == nullptr ? target_ : golden_;
      bare.row.fail(item.target == nullptr ? Cause::kNoDump : Cause::kNoGolden,
                    fmt::format("no dump of {} in {}", op.name, lacking.path()));
      return visitor(bare);
    }
    dump::OperatorDump target = read(*item.target, target_, bare.row);
    dump::OperatorDump golden = read(*item.golden, golden_, bare.row);
    if (bare.row.cause == Cause::kUnreadable) return visitor(bare);
    bare.row.op_type = op.type;
    bare.row.lacks_output = target.outputs.size() < golden.outputs.size();
    const auto with_damage = [&](TensorPair& pair) {
      pair.add_damage(target.damage);
      pair.add_damage(golden.damage);
      visitor(pair);
    };
    visit_tensors(bare.row, Direction::kInput, target.inputs, golden.inputs, with_damage);
    visit_tensors(bare.row, Direction::kOutput, target.outputs, golden.outputs, with_damage);
    if (!target.inputs.empty() || !target.outputs.empty()) return;
    bare.row.fail(Cause::kNoValues, "its dump holds no tensor");
    visitor(bare);
  }

  SideNames target_names() const override { return {stems_of(golden_), target_.file_names()}; }
  SideNames golden_names() const override { return {stems_of(target_), golden_.file_names()}; }

 private:
  struct Item {
    std::size_t position;
    const dump::DumpEntry* target;
    const dump::DumpEntry* golden;
  };

  void add(const dump::DumpEntry* target, const dump::DumpEntry* golden) {
    items_.push_back({items_.size(), target, golden});
    const dump::DumpEntry& named = target != nullptr ? *target : *golden;
    subject.operators.push_back({named.stem, named.type});
    for (const dump::DumpEntry* entry : {target, golden}) {
      if (entry != nullptr && is_quantisation_type(entry->type)) subject.quantised = true;
    }
  }

  void keep_only(const std::string& name) {
    const dump::DumpEntry* const wanted = target_.find_dump(name);
    if (wanted == nullptr) {
      subject.operators.resize(target_.dumps().size());
      fail_unknown_operator(name, target_.path(), subject.operators);
    }
    std::erase_if(items_, [&](const Item& item) { return item.target != wanted; });
  }

  static dump::OperatorDump read(const dump::DumpEntry& entry, const dump::DumpFolder& folder, Row& row) {
    try {
      return dump::read_operator_dump(entry, folder.options());
    } catch (const FileError& error) {
      row.fail(error);
      return {};
    }
  }

  static void visit_tensors(const Row& labelled, Direction direction, std::vector<StoredTensor>& target,
                            std::vector<StoredTensor>& golden, const Visitor& visitor) {
    for (std::size_t i = 0; i < target.size(); ++i) {
      TensorPair pair{labelled};
      const Port port = pair.row.port.emplace(Port{direction, static_cast<std::int64_t>(i)});
      pair.set_target(std::move(target[i]));
      if (i < golden.size()) {
        pair.row.golden_address = golden[i].address;
        pair.set_golden(std::move(golden[i]));
      } else {
        pair.row.fail(Cause::kNoGolden, fmt::format("the golden dump has no {} {}", port.word(), i));
      }
      visitor(pair);
    }
  }

  dump::DumpFolder target_;
  dump::DumpFolder golden_;
  std::vector<Item> items_;
};

}  // namespace

std::unique_ptr<Pairing> pair_by_stem(dump::DumpFolder target, dump::DumpFolder golden,
                                      const PairingRequest& request) {
  return std::make_unique<StemPairing>(std::move(target), std::move(golden), request);
}

}  // namespace ascendtool::mapping
