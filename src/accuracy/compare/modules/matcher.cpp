#include "accuracy/compare/modules/matcher.h"

#include "accuracy/compare/modules/item_pairs.h"
#include "accuracy/mapping/modules/suggest/suggest.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

void warn_of_blank_file(const std::string& path, Job& job) { job.warn(path + ": holds no rules"); }

/// For one of the table's own mappings.
void warn_of_idle_keys(const std::optional<std::string>& path, const std::set<std::string>& all,
                       const std::set<std::string>& unseen, std::string_view noun, Job& job) {
  constexpr std::size_t kKeysShown = 3;
  if (!path || path->empty()) return;
  if (all.empty()) warn_of_blank_file(*path, job);
  if (unseen.empty()) return;
  job.warn(fmt::format("{}: the target has no {} {}", *path, noun,
                       list_first(std::vector(unseen.begin(), unseen.end()), kKeysShown)));
}

bool has_modules(const ModuleTree& tree) {
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind == mapping::NodeKind::kModule) return true;
  }
  return false;
}

}  // namespace

Matcher::Matcher(const Request& request)
    : request_(request),
      names_(request.data_mapping, request.cell_mapping, request.api_mapping),
      unseen_keys_(names_.keys()) {
  if (!request.layer_mapping) return;
  if (!request.layer_mapping->empty()) layer_file_ = mapping::read_layer_mapping(*request.layer_mapping);
  layers_ = layer_file_ ? layer_file_->mapping : mapping::LayerMapping();
}

void Matcher::suggest(const Result& first, Job& job) {
  for (const ModuleTree* side : {&first.target, &first.golden}) {
    if (!has_modules(*side))
      job.warn(side->source.path + ": has no modules to infer a mapping from; dump with the level L0 or mix");
  }
  mapping::Suggestion suggestion = mapping::suggest_mapping(first.target, first.golden);
  std::size_t doubtful = 0;
  for (const mapping::Rule& rule : suggestion.mapping.rules()) doubtful += rule.doubt.empty() ? 0 : 1;
  job.inform(fmt::format("inferred {} ({} with a comment to check), which pair {} of the target's {}",
                         count_of(suggestion.mapping.rules().size(), "rule"), doubtful, suggestion.paired,
                         count_of(suggestion.modules, "module")));
  layers_ = std::move(suggestion.mapping);
}

void Matcher::prepare(const Result& first, Job& job) {
  if (request_.suggests_mapping) suggest(first, job);
  const bool frameworks_differ =
      request_.has_golden() && first.target.source.framework != first.golden.source.framework;
  if (frameworks_differ && !layers_ && !request_.has_name_mapping()) {
    job.inform(fmt::format("{} against {}: matching by scope, as with -lm", first.target.source.framework,
                           first.golden.source.framework));
    layers_.emplace();
  }
}

void Matcher::match(Result& result, Workers& workers) const {
  const ModuleTree& target = result.target;
  const ModuleTree& golden = result.golden;
  if (layers_) {
    const auto scopes = workers.map(
        2, [&](std::size_t side) { return std::make_unique<mapping::Scopes>(side == 0 ? target : golden); });
    result.partners = mapping::match_by_scope(target, *scopes[0], golden, *scopes[1], *layers_);
    if (layer_file_) result.mapping_use = mapping::MappingUse(*layers_, *scopes[0], *scopes[1]);
  } else if (request_.fuzzy || target.source.is_merged) {
    result.partners = mapping::match_fuzzily(target, golden);
  } else {
    result.partners = result.view == View::kTable ? join_by_name(target, golden, names_)
                                                  : mapping::match_by_name(target, golden);
  }
  pair_items(result, names_);
}

void Matcher::see_use(const Result& result) {
  layer_use_.add(result.mapping_use);
  unseen_keys_.drop_found(result.target);
}

void Matcher::warn_of_idle_rules(Job& job) const {
  const mapping::MappingKeys keys = names_.keys();
  warn_of_idle_keys(request_.data_mapping, keys.items, unseen_keys_.items, "item", job);
  warn_of_idle_keys(request_.cell_mapping, keys.cells, unseen_keys_.cells, "cell", job);
  warn_of_idle_keys(request_.api_mapping, keys.apis, unseen_keys_.apis, "API", job);
  if (!layer_file_) return;
  const std::string path = request_.layer_mapping.value_or("");
  if (layer_file_->is_blank) warn_of_blank_file(path, job);
  for (const std::string& fault : layer_use_.faults_of(*layer_file_))
    job.warn(fmt::format("{}: {}", path, fault));
}

}  // namespace ascendtool::compare::modules
