#include "accuracy/mapping/modules/suggest/rule_writer.h"

#include <algorithm>
#include <ranges>

#include "base/stable_sort.h"

namespace ascendtool::mapping {
namespace {

using dump::field_count;
using dump::join_fields;
using dump::last_field;
using dump::starts_with_fields;
using dump::without_last_fields;

/// The fields of `path` behind `prefix`; empty unless it is strictly inside it.
std::string_view below(std::string_view path, std::string_view prefix) {
  if (path.size() <= prefix.size() || !starts_with_fields(path, prefix)) return {};
  return path.substr(prefix.empty() ? 0 : prefix.size() + 1);
}

class RuleWriter {
 public:
  RuleWriter(std::map<std::string, Wish> wishes, const Scopes& target, const Scopes& golden)
      : wishes_(std::move(wishes)), target_(target), golden_(golden) {}

  LayerMapping write() && {
    wish_for_containers();
    std::vector<const Entry*> order;
    for (const Entry& entry : wishes_) {
      order.push_back(&entry);
      if (!entry.second.image.empty()) instances_[class_at(entry.first, target_)].push_back(&entry);
    }
    std::ranges::sort(order, {}, [](const Entry* entry) {
      return std::pair(field_count(entry->first), entry->second.order);
    });
    // A rule for most instances of a class can spoil the rest, which the next round repairs.
    for (std::size_t written = SIZE_MAX; written != mapping_.rules().size();) {
      written = mapping_.rules().size();
      for (const Entry* entry : order) fulfil(entry->first, entry->second);
    }
    return in_model_order();
  }

 private:
  using Entry = std::pair<const std::string, Wish>;

  bool is_golden_module(const std::string& path) const { return golden_.classes().contains(path); }

  /// One rule `layers: blocks` saves one for each layer, where most keep their own number or name.
  void wish_for_containers() {
    std::map<std::string, std::map<std::string, std::vector<const Wish*>>> votes;  // by container and image
    for (const auto& [path, wish] : wishes_) {
      if (wish.image.empty() || last_field(wish.image) != last_field(path)) continue;
      votes[std::string(without_last_fields(path, 1))][std::string(without_last_fields(wish.image, 1))]
          .push_back(&wish);
    }
    for (const auto& [container, images] : votes) {
      const auto& [image, voters] =
          *std::ranges::max_element(images, {}, [](const auto& vote) { return vote.second.size(); });
      const bool is_free = !target_.classes().contains(container) && !container.empty() && !image.empty();
      if (is_free && voters.size() > 1 && !below(image, image_around(container)).empty())
        wishes_[container] = {image, "", voters.front()->order};
    }
  }

  /// Of the nearest enclosing module that has one.
  std::string image_around(std::string_view path) const {
    for (path = without_last_fields(path, 1); !path.empty(); path = without_last_fields(path, 1)) {
      const auto wish = wishes_.find(std::string(path));
      if (wish != wishes_.end() && !wish->second.image.empty()) return wish->second.image;
    }
    return "";
  }

  void fulfil(const std::string& path, const Wish& wish) {
    std::vector<LayerMapping::Stop> stops;
    const std::string now = mapping_.translate(path, target_, &stops);
    if (wish.image.empty() ? !is_golden_module(now) : now == wish.image) return;
    for (const LayerMapping::Stop& stop : std::views::reverse(stops)) {
      const std::string key(below(path, std::string_view(path).substr(0, stop.consumed)));
      const std::string value =
          wish.image.empty() ? std::string(kNoPartner).append(last_field(path))
                             : std::string(below(wish.image, std::string_view(now).substr(0, stop.written)));
      if (value.empty() || mapping_.has_rule(stop.class_name, key)) continue;
      if (stop.consumed > 0 && !suits_most_instances(stop.class_name, key, wish.image.empty() ? "" : value))
        continue;
      mapping_.add(
          {stop.class_name, key, value,
           wish.image.empty() ? "has no partner, although the golden has a layer of this name" : wish.doubt});
      orders_.push_back(wish.order);
      return;
    }
  }

  /// An empty `value` stands for keeping the module unmatched.
  bool suits_most_instances(const std::string& class_name, const std::string& key,
                            const std::string& value) const {
    const auto instances = instances_.find(class_name);
    if (instances == instances_.end()) return true;
    std::map<std::string_view, std::size_t> votes;  // by the value that an instance needs
    std::size_t spoiled = 0;
    for (const Entry* instance : instances->second) {
      const auto inner = wishes_.find(join_fields(instance->first, key));
      if (inner == wishes_.end()) continue;
      const std::string& image = inner->second.image;
      const std::string_view needed = below(image, instance->second.image);
      if (!image.empty() && needed.empty())
        continue;  // its partner is elsewhere: no rule of this class can say that
      if (!image.empty() || value.empty()) ++votes[needed];
      const bool is_right_as_it_is = needed == key && needed != value;
      spoiled += is_right_as_it_is || (image.empty() && !value.empty() &&
                                       is_golden_module(join_fields(instance->second.image, value)))
                     ? 1
                     : 0;
    }
    const std::size_t served = votes[value];
    return std::ranges::all_of(votes, [&](const auto& vote) { return vote.second <= served; }) &&
           (spoiled == 0 || served > spoiled);
  }

  LayerMapping in_model_order() const {
    std::map<std::string_view, std::size_t> class_order;  // outer classes come first, as they were met first
    std::vector<std::size_t> positions;
    for (const Rule& rule : mapping_.rules()) {
      class_order.try_emplace(rule.class_name, rule.class_name == kTopLayer ? 0 : class_order.size() + 1);
      positions.push_back(positions.size());
    }
    sort_stably(positions, {}, [&](std::size_t i) {
      return std::pair(class_order[mapping_.rules()[i].class_name], orders_[i]);
    });
    LayerMapping sorted;
    for (const std::size_t i : positions) sorted.add(mapping_.rules()[i]);
    return sorted;
  }

  std::map<std::string, Wish> wishes_;
  const Scopes& target_;
  const Scopes& golden_;
  std::map<std::string, std::vector<const Entry*>> instances_;  // by class, those with an image
  LayerMapping mapping_;
  std::vector<std::size_t> orders_;  // by rule
};

}  // namespace

LayerMapping write_rules(std::map<std::string, Wish> wishes, const Scopes& target, const Scopes& golden) {
  return RuleWriter(std::move(wishes), target, golden).write();
}

}  // namespace ascendtool::mapping
