#include "accuracy/dump/formats/pickled_tensors.h"

#include <algorithm>
#include <span>
#include <utility>

#include "accuracy/dump/formats/format_table.h"
#include "accuracy/dump/formats/torch_pickle.h"

namespace ascendtool::dump {
namespace {

class TensorSearch {
 public:
  TensorSearch(const Pickle& pickle, const std::string& path)
      : path_(path), visits_left_(kVisitsPerByte * pickle.length()) {}

  std::vector<PickledTensor> run(const PickleValue& root) && {
    visit(root, "");
    return std::move(found_);
  }

 private:
  using Kind = PickleValue::Kind;
  using Items = std::span<const PickleValue* const>;

  static constexpr std::size_t kMaxDepth = 200;
  static constexpr std::size_t kMaxTensors = 1 << 18;
  /// Objects can be shared, so a few bytes could otherwise describe a tree of any size.
  static constexpr std::size_t kVisitsPerByte = 4;

  static std::string joined(const std::string& name, std::string_view key) {
    return name.empty() || key.empty() ? name + std::string(key) : fmt::format("{}.{}", name, key);
  }

  /// The names in a whole module are those of its `state_dict` if these attributes are left out.
  static std::string text_of_key(const PickleValue& key, std::size_t position) {
    if (key.text == "_modules" || key.text == "_parameters" || key.text == "_buffers") return "";
    if (key.kind == Kind::kText) return std::string(key.text.substr(0, kMaxKeyBytes));
    return key.kind == Kind::kInteger ? std::to_string(key.integer) : std::to_string(position);
  }

  static bool may_hold_tensors(const PickleValue& value) {
    return !value.items.empty() && value.kind != Kind::kGlobal;
  }

  void count_visits(std::size_t count) {
    if (count > visits_left_) fail_file(path_, "holds a pickle whose objects refer to each other too often");
    visits_left_ -= count;
  }

  void visit(const PickleValue& value, const std::string& name) {
    if (is_pickled_tensor(value)) return add(value, name);
    if (std::ranges::count(parents_, &value) > 0) return;
    if (parents_.size() == kMaxDepth)
      fail_file(path_, "holds a pickle that is nested beyond the limit of {}", kMaxDepth);
    count_visits(value.items.size());
    parents_.push_back(&value);
    if (value.kind == Kind::kCall) {
      visit_object(value, name);
    } else if (value.kind == Kind::kDict) {
      visit_entries(value.items, name);
    } else {
      visit_elements(value.items, 0, name);
    }
    parents_.pop_back();
  }

  void add(const PickleValue& tensor, const std::string& name) {
    check_tensor_name(name, path_);
    if (found_.size() == kMaxTensors)
      fail_file(path_, "holds more tensors than the limit of {}", kMaxTensors);
    found_.push_back({name, &tensor});
  }

  /// A name that is too long is refused only if it leads to a tensor, so until then it is merely cut.
  void visit_child(const PickleValue& child, const std::string& name, std::string_view key) {
    visit(child, joined(name, key).substr(0, kMaxKeyBytes));
  }

  void visit_entries(Items items, const std::string& name) {
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (may_hold_tensors(*items[i + 1])) visit_child(*items[i + 1], name, text_of_key(*items[i], i / 2));
    }
  }

  void visit_elements(Items items, std::size_t first_position, const std::string& name) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (may_hold_tensors(*items[i])) visit_child(*items[i], name, std::to_string(first_position + i));
    }
  }

  /// An object may be given the same tensors as items, as attributes and as arguments, as the outputs of
  /// Hugging Face's models are. So only the first of these that holds any counts.
  void visit_object(const PickleValue& object, const std::string& name) {
    const std::size_t before = found_.size();
    const Items additions = Items(object.items).subspan(2);
    std::size_t position = 0;
    for (const PickleValue* added : additions) {
      count_visits(added->items.size());
      if (added->kind == Kind::kDict) visit_entries(added->items, name);
      if (added->kind == Kind::kList)
        visit_elements(added->items, std::exchange(position, position + added->items.size()), name);
    }
    for (const PickleValue* added : additions) {
      if (found_.size() == before && added->kind == Kind::kState && may_hold_tensors(*added->items[0]))
        visit(*added->items[0], name);
    }
    if (found_.size() == before) visit(*object.items[1], name);
  }

  static constexpr std::size_t kMaxKeyBytes = kMaxTensorNameBytes + 1;

  const std::string& path_;
  std::size_t visits_left_;
  std::vector<const PickleValue*> parents_;
  std::vector<PickledTensor> found_;
};

}  // namespace

std::vector<PickledTensor> find_pickled_tensors(const Pickle& pickle, const std::string& path) {
  if (pickle.root().kind == PickleValue::Kind::kGlobal) return {};
  return TensorSearch(pickle, path).run(pickle.root());
}

}  // namespace ascendtool::dump
