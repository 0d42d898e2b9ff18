#include "accuracy/mapping/operators/plain_tensors.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "accuracy/dump/plain_files.h"
#include "base/text/text.h"
#include "tensor/range_reader.h"

namespace ascendtool::mapping {
namespace {

using PlainTensors = std::vector<PlainTensor>;
using TensorsByName = std::unordered_map<std::string_view, const PlainTensor*>;

std::string place_of(const StoredTensor& tensor) {
  const TensorView& view = tensor.view;
  if (!view.storage.file() || view.segments.empty()) return "";
  std::string place = fmt::format("{}:{}:{}{}", view.storage.file_offset(), view.segments.front().base,
                                  traits(view.type).name, shape_text(view.shape));
  for (const Axis& axis : view.segments.front().axes) place += fmt::format(":{}", axis.stride);
  return place + tensor.path;
}

void add_tensors_of(const PlainPath& file, PlainTensors& tensors) {
  const dump::FileFormat* const format = dump::plain_format_of(file.path);
  if (format == nullptr || !format->is_container)
    return tensors.push_back({std::string(kFirstTensor), file.file_name, file.path});
  for (dump::NamedTensor& named : format->read(file.path)) {
    PlainTensor tensor{named.name.empty() ? std::string(kFirstTensor) : named.name, file.file_name,
                       file.path};
    tensor.place = place_of(named.tensor);
    tensor.has_order = format->keeps_order;
    named.close_file();
    tensor.listed = std::make_shared<dump::NamedTensor>(std::move(named));
    tensors.push_back(std::move(tensor));
  }
}

/// Two shards may hold one name, and the key `a.b` gives the same name as `b` inside `a`.
void make_names_distinct(PlainTensors& tensors) {
  std::unordered_map<std::string, std::size_t> counts;
  for (PlainTensor& tensor : tensors) {
    while (const std::size_t earlier = counts[tensor.name]++) tensor.name += fmt::format("#{}", earlier + 1);
  }
}

/// Returns those tensors whose names start with `prefix`, by the rest of their names.
TensorsByName index_by_name(const PlainTensors& tensors, std::string_view prefix = "") {
  TensorsByName index;
  for (const PlainTensor& tensor : tensors) {
    if (tensor.name.starts_with(prefix))
      index.emplace(std::string_view(tensor.name).substr(prefix.size()), &tensor);
  }
  return index;
}

struct NamePrefix {
  std::string text;
  std::size_t matches = 0;
};

/// Returns the start of the names of `tensors`, up to a dot, without which most of them are names of
/// `others`.
NamePrefix best_prefix(const PlainTensors& tensors, const TensorsByName& others) {
  std::map<std::string_view, std::size_t> matches;
  NamePrefix best;
  for (const PlainTensor& tensor : tensors) {
    const std::string_view name = tensor.name;
    for (std::size_t start = 0; start < name.size();
         start = std::min(name.find('.', start), name.size()) + 1) {
      if (!others.contains(name.substr(start)) || is_digits(name.substr(start))) continue;
      const std::size_t count = ++matches[name.substr(0, start)];
      if (count > best.matches) best = {std::string(name.substr(0, start)), count};
    }
  }
  return best;
}

/// A training checkpoint has its weights under a key such as `state_dict`, and DistributedDataParallel puts
/// `module.` before each name. At most one of the two results is not empty.
std::array<std::string, 2> find_prefixes(const PlainTensors& target, const PlainTensors& golden) {
  const TensorsByName in_golden = index_by_name(golden);
  const auto is_shared = [&](const PlainTensor& tensor) { return in_golden.contains(tensor.name); };
  if (std::ranges::any_of(target, is_shared)) return {};
  const NamePrefix of_target = best_prefix(target, in_golden);
  const NamePrefix of_golden = best_prefix(golden, index_by_name(target));
  if (of_target.matches >= of_golden.matches) return {of_target.text, ""};
  return {"", of_golden.text};
}

/// Returns the type and the first values of a tensor, or nothing if it has none.
std::string start_of(const PlainTensor& tensor) try {
  constexpr std::int64_t kValuesRead = 1024;
  const StoredTensor opened = tensor.listed->open();
  if (!opened.skip_reason.empty()) return "";
  const RangeReader reader(opened.view);
  const std::int64_t count = std::min(kValuesRead, reader.count());
  std::string bytes(static_cast<std::size_t>(count) * traits(reader.value_type()).bytes(), '\0');
  reader.read_raw(0, count, reinterpret_cast<std::byte*>(bytes.data()));
  return tensor.listed->type_name + bytes;
} catch (const FileError&) {
  return "";
}

/// A cast or a copy of a `state_dict` gives each name its own bytes. Then the values still show that the
/// output layer is the embedding. Returns null if it is not.
const PlainPair* find_copied_embedding(const PlainTensor& head, const std::vector<PlainPair>& pairs,
                                       std::optional<PlainTensor> PlainPair::* side) {
  if (!head.listed || !head.name.ends_with("lm_head.weight")) return nullptr;
  const std::string start = start_of(head);
  const auto twin = std::ranges::find_if(pairs, [&](const PlainPair& pair) {
    return pair.target && pair.golden && (pair.*side)->listed && !start.empty() &&
           (pair.*side)->listed->tensor.view.shape == head.listed->tensor.view.shape &&
           start_of(*(pair.*side)) == start;
  });
  return twin == pairs.end() ? nullptr : &*twin;
}

/// safetensors keeps only one of two tied weights, where `torch.save` keeps both names. The one that is alone
/// gets the partner of its twin.
void pair_tied_weights(std::vector<PlainPair>& pairs, std::optional<PlainTensor> PlainPair::* side,
                       std::optional<PlainTensor> PlainPair::* other, std::vector<std::string>& notes) {
  std::unordered_map<std::string_view, const PlainPair*> by_place;
  for (const PlainPair& pair : pairs) {
    if (pair.target && pair.golden && !(pair.*side)->place.empty())
      by_place.emplace((pair.*side)->place, &pair);
  }
  std::vector<std::string> tied;
  for (PlainPair& pair : pairs) {
    if (pair.*other || !is_weight_name(pair.key)) continue;
    const auto in_place = by_place.find((pair.*side)->place);
    const PlainPair* const twin =
        in_place != by_place.end() ? in_place->second : find_copied_embedding(*(pair.*side), pairs, side);
    if (twin == nullptr) continue;
    pair.*other = twin->*other;
    pair.note = "tied to " + twin->key;
    tied.push_back(fmt::format("{} ({})", pair.key, pair.note));
  }
  if (tied.empty()) return;
  notes.push_back(fmt::format("The {} saves tied weights only once, so they also stand for {}.",
                              other == &PlainPair::target ? "target" : "golden", list_first(tied, 2)));
}

/// A tensor that one side lacks may be in a file of that side that could not be read.
void blame_unreadable_file(const PlainTensors& tensors, std::vector<PlainPair>& pairs,
                           std::optional<PlainTensor> PlainPair::* side) {
  const auto unreadable = std::ranges::find_if(tensors, &PlainTensor::is_unreadable_file);
  if (unreadable == tensors.end()) return;
  for (PlainPair& pair : pairs) {
    if (!(pair.*side)) pair.*side = *unreadable;
  }
}

}  // namespace

std::vector<PlainTensor> list_plain_tensors(const std::vector<PlainPath>& files) {
  PlainTensors tensors;
  for (const PlainPath& file : files) {
    try {
      add_tensors_of(file, tensors);
    } catch (const FileError& error) {
      tensors.push_back({.name = files.size() == 1 ? std::string(kFirstTensor) : file.file_name,
                         .file_name = file.file_name,
                         .path = file.path,
                         .listed = std::make_shared<dump::NamedTensor>(dump::NamedTensor{.damage = error}),
                         .is_unreadable_file = true});
    }
  }
  make_names_distinct(tensors);
  return tensors;
}

NamePairs pair_by_name(const std::vector<PlainTensor>& target, const std::vector<PlainTensor>& golden) {
  // A dictionary of one tensor is that tensor, if the other side has no name for its only one.
  if (target.size() == 1 && golden.size() == 1 &&
      (target[0].name == kFirstTensor || golden[0].name == kFirstTensor))
    return {{{std::string(kFirstTensor), target[0], golden[0]}}};
  NamePairs paired;
  const auto [target_prefix, golden_prefix] = find_prefixes(target, golden);
  if (!target_prefix.empty() || !golden_prefix.empty()) {
    paired.notes.push_back(
        fmt::format("The names were paired without the '{}{}' that the {} puts before them.", target_prefix,
                    golden_prefix, target_prefix.empty() ? "golden" : "target"));
  }
  const TensorsByName partners = index_by_name(golden, golden_prefix);
  std::vector<bool> is_taken(golden.size());
  for (const PlainTensor& tensor : target) {
    PlainPair& pair = paired.pairs.emplace_back(PlainPair{tensor.name, tensor});
    if (!tensor.name.starts_with(target_prefix)) continue;
    const auto partner = partners.find(std::string_view(tensor.name).substr(target_prefix.size()));
    if (partner == partners.end()) continue;
    pair.golden = *partner->second;
    is_taken[static_cast<std::size_t>(partner->second - golden.data())] = true;
  }
  for (std::size_t i = 0; i < golden.size(); ++i) {
    if (!is_taken[i]) paired.pairs.push_back({golden[i].name, std::nullopt, golden[i]});
  }
  blame_unreadable_file(target, paired.pairs, &PlainPair::target);
  blame_unreadable_file(golden, paired.pairs, &PlainPair::golden);
  pair_tied_weights(paired.pairs, &PlainPair::target, &PlainPair::golden, paired.notes);
  pair_tied_weights(paired.pairs, &PlainPair::golden, &PlainPair::target, paired.notes);
  return paired;
}

bool is_weight_name(std::string_view name) {
  constexpr auto kWords = std::to_array<std::string_view>({"weight",
                                                           "bias",
                                                           "kernel",
                                                           "gamma",
                                                           "beta",
                                                           "scale",
                                                           "embedding",
                                                           "w",
                                                           "b",
                                                           "wq",
                                                           "wk",
                                                           "wv",
                                                           "wo",
                                                           "running_mean",
                                                           "running_var",
                                                           "moving_mean",
                                                           "moving_variance",
                                                           "exp_avg",
                                                           "exp_avg_sq",
                                                           "momentum_buffer",
                                                           "qweight",
                                                           "qzeros",
                                                           "scales",
                                                           "num_batches_tracked"});
  // TensorFlow ends a name with `:0`, and a hand-written model numbers its weights.
  const std::string lower = lower_case(name.substr(0, name.find_last_not_of("0123456789:_") + 1));
  const std::string_view last = std::string_view(lower).substr(lower.find_last_of("./") + 1);
  return std::ranges::count(kWords, last) > 0 || last.starts_with("weight_") || last.starts_with("bias_") ||
         last.ends_with("_weight") || last.ends_with("_bias");
}

}  // namespace ascendtool::mapping
