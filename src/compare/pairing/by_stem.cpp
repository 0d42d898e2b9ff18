#include "compare/pairing/by_stem.h"

#include "dump/operator_dump.h"
#include "mapping/quantisation.h"

namespace ascendtool::compare {
namespace {

std::vector<std::string> stems_of(const dump::DumpFolder& folder) {
  std::vector<std::string> stems;
  for (const dump::DumpEntry& entry : folder.dumps()) stems.push_back(entry.stem);
  return stems;
}

class StemPairing : public Pairing {
 public:
  StemPairing(dump::DumpFolder mine, dump::DumpFolder golden, const Request& request)
      : mine_(std::move(mine)), golden_(std::move(golden)) {
    subject = {.paired_by = PairedBy::kStem,
               .my_path = mine_.path(),
               .golden_path = golden_.path(),
               .mine_is_device = true,
               .golden_is_device = true};
    for (const dump::DumpEntry& entry : mine_.dumps()) add(&entry, golden_.find_dump(entry.stem));
    for (const dump::DumpEntry& entry : golden_.dumps()) {
      if (mine_.find_dump(entry.stem) == nullptr) add(nullptr, &entry);
    }
    if (request.single) keep_only(request.single->operator_name);
  }

  std::size_t size() const override { return items_.size(); }

  std::vector<std::string> main_files(std::size_t item) const override {
    std::vector<std::string> files;
    for (const dump::DumpEntry* entry : {items_[item].mine, items_[item].golden}) {
      if (entry != nullptr) files.insert(files.end(), entry->paths.begin(), entry->paths.end());
    }
    return files;
  }

  void visit(std::size_t index, const Visitor& visitor) const override {
    const Item& item = items_[index];
    const OperatorInfo& op = subject.operators[item.position];
    TensorPair bare{{.index = item.position,
                     .operator_name = op.name,
                     .my_label = item.mine == nullptr ? "" : op.name,
                     .golden_label = item.golden == nullptr ? "" : op.name,
                     .owner = item.position}};
    if (item.mine == nullptr || item.golden == nullptr) {
      const dump::DumpFolder& lacking = item.mine == nullptr ? mine_ : golden_;
      bare.row.fail(item.mine == nullptr ? Cause::kNoDump : Cause::kNoGolden,
                    fmt::format("no dump of {} in {}", op.name, lacking.path()));
      return visitor(bare);
    }
    dump::OperatorDump mine = read(*item.mine, bare.row);
    dump::OperatorDump golden = read(*item.golden, bare.row);
    if (bare.row.cause == Cause::kUnreadable) return visitor(bare);
    bare.row.op_type = op.type;
    visit_tensors(bare.row, Direction::kInput, mine.inputs, golden.inputs, visitor);
    visit_tensors(bare.row, Direction::kOutput, mine.outputs, golden.outputs, visitor);
    if (!mine.inputs.empty() || !mine.outputs.empty()) return;
    bare.row.fail(Cause::kNoValues, "its dump holds no tensor");
    visitor(bare);
  }

  SideNames my_names() const override { return {stems_of(golden_), mine_.file_names()}; }
  SideNames golden_names() const override { return {stems_of(mine_), golden_.file_names()}; }

 private:
  struct Item {
    std::size_t position;
    const dump::DumpEntry* mine;
    const dump::DumpEntry* golden;
  };

  void add(const dump::DumpEntry* mine, const dump::DumpEntry* golden) {
    items_.push_back({items_.size(), mine, golden});
    const dump::DumpEntry& named = mine != nullptr ? *mine : *golden;
    subject.operators.push_back({named.stem, named.type});
    for (const dump::DumpEntry* entry : {mine, golden}) {
      if (entry != nullptr && mapping::is_quantisation_type(entry->type)) subject.quantised = true;
    }
  }

  void keep_only(const std::string& name) {
    const dump::DumpEntry* const wanted = mine_.find_dump(name);
    if (wanted == nullptr) {
      subject.operators.resize(mine_.dumps().size());
      fail_unknown_operator(name, mine_.path(), subject.operators);
    }
    std::erase_if(items_, [&](const Item& item) { return item.mine != wanted; });
  }

  dump::OperatorDump read(const dump::DumpEntry& entry, Row& row) const {
    try {
      return dump::read_operator_dump(entry, mine_.options().version);
    } catch (const FileError& error) {
      row.fail(error);
      return {};
    }
  }

  static void visit_tensors(const Row& labelled, Direction direction, std::vector<StoredTensor>& mine,
                            std::vector<StoredTensor>& golden, const Visitor& visitor) {
    for (std::size_t i = 0; i < mine.size(); ++i) {
      TensorPair pair{labelled};
      const Port port = pair.row.port.emplace(Port{direction, static_cast<std::int64_t>(i)});
      pair.set_mine(std::move(mine[i]));
      if (i < golden.size()) {
        pair.row.golden_address = golden[i].address;
        pair.set_golden(std::move(golden[i]));
      } else {
        pair.row.fail(Cause::kNoGolden, fmt::format("the golden dump has no {} {}", port.word(), i));
      }
      visitor(pair);
    }
  }

  dump::DumpFolder mine_;
  dump::DumpFolder golden_;
  std::vector<Item> items_;
};

}  // namespace

std::unique_ptr<Pairing> pair_by_stem(dump::DumpFolder mine, dump::DumpFolder golden,
                                      const Request& request) {
  return std::make_unique<StemPairing>(std::move(mine), std::move(golden), request);
}

}  // namespace ascendtool::compare
