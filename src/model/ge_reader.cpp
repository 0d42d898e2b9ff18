#include "model/ge_reader.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <utility>

#include "base/error.h"
#include "model/attribute_filter.h"
#include "model/data_types.h"

namespace ascendtool::model {
namespace {

constexpr Field kName{1, "name"};

constexpr Field kModelGraph{7, "graph"};
constexpr Field kModelAttribute{11, "attr"};

constexpr Field kGraphOutput{5, "output"};
constexpr Field kGraphOperator{6, "op"};

constexpr Field kOperatorType{2, "type"};
constexpr Field kOperatorInput{5, "input"};
constexpr Field kOperatorAttribute{10, "attr"};
constexpr Field kOperatorId{21, "id"};
constexpr Field kOperatorInputDescription{33, "input_desc"};
constexpr Field kOperatorOutputDescription{34, "output_desc"};

constexpr Field kTensorType{2, "dtype"};
constexpr Field kTensorShape{3, "shape"};
constexpr Field kTensorLayout{4, "layout"};
constexpr Field kTensorAttribute{5, "attr"};
constexpr Field kShapeDim{1, "dim"};

constexpr std::string_view kSocKey = "soc_version";
constexpr std::string_view kAtcKey = "atc_version";

constexpr std::size_t kOperatorsPerRange = 2048;

constexpr Field kEntryKey{1, "key"};
constexpr Field kEntryValue{2, "value"};
// These are fields of AttrDef. Its list message also has the last three.
constexpr Field kList{1, "list"};
constexpr Field kString{2, "s"};
constexpr Field kInteger{3, "i"};
constexpr Field kBoolean{5, "b"};

constexpr std::string_view kNamesKey = "attr_name_enum";
constexpr std::string_view kStringsKey = "attr_value_enum";
constexpr std::string_view kHasStringsKey = "attrs_use_string_value";
constexpr std::array kTableKeys{kNamesKey, kStringsKey, kHasStringsKey};

/// A few short strings take little more memory than their entry in the file. They are not counted, so that
/// the threads do not contend for the counter.
constexpr std::size_t kUsualStringBytes = 256;
constexpr std::uint64_t kMaxDecodedBytes = 512 << 20;

void read_value(MessageReader& reader, Attribute& attribute) {
  for (reader.enter(); reader.next();) {
    if (reader.is(kString)) {
      if (const auto text = reader.text()) reader.append(attribute.texts, std::string(*text), kValues);
    } else if (reader.is(kInteger) || reader.is(kBoolean)) {
      reader.append_integers(attribute.numbers);
    } else if (reader.is(kList) && !attribute.is_list) {
      attribute.is_list = true;
      read_value(reader, attribute);
    }
  }
}

const Attribute& table_of(const Attributes& model_attributes, std::string_view key) {
  static const Attribute kEmpty;
  const Attribute* const table = model_attributes.find(key);
  return table == nullptr ? kEmpty : *table;
}

/// Each byte is a digit of base 127, plus one. The least significant digit comes first.
std::uint64_t decode_index(std::string_view digits) {
  std::uint64_t index = 0;
  for (std::size_t i = digits.size(); i-- > 0;)
    index = index * 127 + static_cast<unsigned char>(digits[i]) - 1;
  return index;
}

/// Reads the entries of GE's attribute maps, plain or compressed.
///
/// CANN 7 compresses them: a key that starts with a zero byte is an index into a list of names, and for some
/// names a number is an index into a list of strings. Both lists are attributes of the model.
class GeAttributeReader {
 public:
  GeAttributeReader(AttributeKeys keys, Attributes model_attributes, std::string path);
  GeAttributeReader(const GeAttributeReader&) = delete;
  GeAttributeReader& operator=(const GeAttributeReader&) = delete;

  /// `reader` must be at an entry of a map. This is safe on any thread. Throws a FileError.
  void read_entry(MessageReader& reader, AttributeCollector& collector);

 private:
  struct Key : KeyMatch {
    bool has_coded_strings = false;
  };

  Key look_up(std::string_view written) const;
  void decode_strings(Attribute& attribute);

  AttributeKeys keys_;
  std::string path_;
  Attributes model_attributes_;
  std::span<const std::string> strings_;
  std::vector<Key> coded_keys_;
  std::atomic<std::uint64_t> decoded_bytes_ = 0;
};

GeAttributeReader::GeAttributeReader(AttributeKeys keys, Attributes model_attributes, std::string path)
    : keys_(keys),
      path_(std::move(path)),
      model_attributes_(std::move(model_attributes)),
      strings_(table_of(model_attributes_, kStringsKey).texts) {
  const std::vector<std::string>& names = table_of(model_attributes_, kNamesKey).texts;
  const std::vector<std::int64_t>& has_strings = table_of(model_attributes_, kHasStringsKey).numbers;
  for (std::size_t i = 0; i < names.size(); ++i)
    coded_keys_.push_back({match_key(names[i], keys_), i < has_strings.size() && has_strings[i] != 0});
}

GeAttributeReader::Key GeAttributeReader::look_up(std::string_view written) const {
  if (written.starts_with('\0')) {
    const std::uint64_t index = decode_index(written.substr(1));
    if (index >= coded_keys_.size())
      throw FileError(path_, "is damaged: a compressed attribute has a name that attr_name_enum lacks");
    return coded_keys_[index];
  }
  return {match_key(written, keys_)};
}

void GeAttributeReader::decode_strings(Attribute& attribute) {
  for (const std::int64_t index : std::exchange(attribute.numbers, {})) {
    if (index < 0 || index >= std::ssize(strings_))
      fail_file(path_, "is damaged: the compressed attribute {} has a value that attr_value_enum lacks",
                attribute.key);
    const std::string& text = strings_[static_cast<std::size_t>(index)];
    const std::size_t bytes = text.size() + sizeof(std::string);
    const bool is_usual = attribute.texts.size() < 2 && bytes <= kUsualStringBytes;
    if (!is_usual && decoded_bytes_.fetch_add(bytes) + bytes > kMaxDecodedBytes)
      throw FileError(path_, "has compressed attributes that expand beyond the limit of 512 MiB");
    attribute.texts.push_back(text);
  }
}

void GeAttributeReader::read_entry(MessageReader& reader, AttributeCollector& collector) {
  std::optional<Key> key;
  // This is a copy, because reading the value invalidates the text of the key.
  std::string owner;
  Attribute attribute;
  for (reader.enter(); reader.next();) {
    if (reader.is(kEntryKey)) {
      key = look_up(reader.text().value_or(""));
      if (!key->owner.empty()) owner = key->owner;
    } else if (reader.is(kEntryValue) && (!key || !key->key.empty())) {
      read_value(reader, attribute);
    }
  }
  if (!key || key->key.empty()) return;
  attribute.key = key->key;
  if (key->has_coded_strings) decode_strings(attribute);
  collector.add(std::move(attribute), owner);
}

/// Moves the items out. `items` becomes empty, but keeps its capacity.
template <class Item>
std::vector<Item> take_all(std::vector<Item>& items) {
  std::vector<Item> taken(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
  items.clear();
  return taken;
}

class OperatorReader {
 public:
  OperatorReader(MessageReader& reader, GeAttributeReader& entries) : reader_(reader), entries_(entries) {}

  /// The reader must be at the first of the operators.
  void read(std::span<Operator> operators) {
    auto op = operators.begin();
    do {
      if (reader_.is(kGraphOperator)) read_operator(*op++);
    } while (op != operators.end() && reader_.next());
  }

 private:
  void read_operator(Operator& op) {
    if (!reader_.enter()) throw FileError(reader_.path(), "is damaged: one of its operators is no message");
    while (reader_.next()) {
      if (reader_.is(kOperatorAttribute)) {
        entries_.read_entry(reader_, operator_attributes_);
      } else if (reader_.is(kOperatorInput)) {
        reader_.append(inputs_, parse_input(reader_.text().value_or("")));
      } else if (reader_.is(kOperatorInputDescription)) {
        reader_.append(input_descriptions_, read_tensor(false));
      } else if (reader_.is(kOperatorOutputDescription)) {
        reader_.append(op.outputs, read_tensor(true));
      } else if (reader_.is(kName)) {
        op.name = reader_.string();
      } else if (reader_.is(kOperatorType)) {
        op.type = reader_.string();
      } else if (reader_.is(kOperatorId)) {
        op.id = reader_.integer().value_or(0);
      }
    }
    op.inputs = take_all(inputs_);
    op.input_descriptions = take_all(input_descriptions_);
    op.attributes = operator_attributes_.take(op.name);
  }

  /// Proto3 leaves out what is zero or empty, so a description without a shape is a scalar's.
  Shared<TensorDescription> read_tensor(bool with_attributes) {
    tensor_.data_type.clear();
    tensor_.layout.clear();
    clear_dims();
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kTensorAttribute)) {
        if (with_attributes) entries_.read_entry(reader_, tensor_attributes_);
      } else if (reader_.is(kTensorType)) {
        const std::optional<std::int64_t> number = reader_.integer();
        tensor_.data_type = number ? ge_type_name(*number) : reader_.string();
      } else if (reader_.is(kTensorShape)) {
        read_dims();
      } else if (reader_.is(kTensorLayout)) {
        tensor_.layout = reader_.text().value_or("");
      }
    }
    tensor_.attributes = tensor_attributes_.take("");
    if (tensor_.data_type.empty()) tensor_.data_type = ge_type_name(0);
    // An operator mostly reads the output of the operator before it.
    if (!latest_ || **latest_ != tensor_) latest_ = tensors_.share(tensor_);
    return *latest_;
  }

  void clear_dims() {
    if (!tensor_.dims) tensor_.dims.emplace();
    tensor_.dims->clear();
  }

  /// If one dimension is not a number, the whole shape is unknown, because leaving that one out would give a
  /// different shape.
  void read_dims() {
    clear_dims();
    bool is_complete = true;
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kShapeDim)) is_complete = reader_.append_integers(*tensor_.dims) && is_complete;
    }
    reader_.check(tensor_.dims->size(), kDimensions);
    if (!is_complete) tensor_.dims.reset();
  }

  MessageReader& reader_;
  GeAttributeReader& entries_;
  Deduplicator<TensorDescription> tensors_;
  std::optional<Shared<TensorDescription>> latest_;
  // These buffers are reused, so that each result is allocated only once, at its final size.
  AttributeCollector operator_attributes_;
  AttributeCollector tensor_attributes_;
  std::vector<Input> inputs_;
  TensorDescriptions input_descriptions_;
  TensorDescription tensor_;
};

/// The operators cannot be read without the model's attributes, which may come after them. So a first pass
/// only counts the operators, and saves a reader at the start of each range of them. The ranges are then read
/// in parallel.
class ModelReader {
 public:
  explicit ModelReader(MessageReader& reader) : reader_(reader) {}

  Model read(AttributeKeys keys, Workers& workers) {
    Attributes model_attributes = scan_model();
    model_.soc_version = model_attributes.text(kSocKey);
    model_.atc_version = model_attributes.text(kAtcKey);
    GeAttributeReader entries(keys, std::move(model_attributes), reader_.path());
    for (const OperatorRange& range : ranges_)
      model_.graphs[range.graph].operators.resize(counts_[range.graph]);
    workers.for_each(ranges_.size(), [&](std::size_t index) {
      const OperatorRange& range = ranges_[index];
      const std::span<Operator> rest = std::span(model_.graphs[range.graph].operators).subspan(range.first);
      // The reader is forked again so that this thread allocates it, away from the memory of the other
      // threads.
      const std::unique_ptr<MessageReader> reader = range.reader->fork();
      OperatorReader(*reader, entries).read(rest.first(std::min(rest.size(), kOperatorsPerRange)));
    });
    return std::move(model_);
  }

 private:
  struct OperatorRange {
    std::unique_ptr<const MessageReader> reader;
    std::size_t graph = 0;
    std::size_t first = 0;
  };

  Attributes scan_model() {
    std::vector<std::string_view> keys{kSocKey, kAtcKey};
    keys.insert(keys.end(), kTableKeys.begin(), kTableKeys.end());
    GeAttributeReader entries(keys, {}, reader_.path());
    AttributeCollector collector;
    while (reader_.next()) {
      if (reader_.is(kModelGraph)) {
        reader_.append(model_.graphs, scan_graph(), kGraphs);
      } else if (reader_.is(kModelAttribute)) {
        entries.read_entry(reader_, collector);
      }
    }
    return collector.take("");
  }

  Graph scan_graph() {
    Graph graph;
    std::size_t& count = counts_.emplace_back();
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kGraphOperator)) {
        reader_.check(++total_count_, kOperators);
        if (count % kOperatorsPerRange == 0) ranges_.push_back({reader_.fork(), model_.graphs.size(), count});
        ++count;
      } else if (reader_.is(kName)) {
        graph.name = reader_.string();
      } else if (reader_.is(kGraphOutput)) {
        reader_.append(graph.outputs, parse_input(reader_.text().value_or("")).port);
      }
    }
    return graph;
  }

  MessageReader& reader_;
  Model model_;
  std::vector<OperatorRange> ranges_;
  std::vector<std::size_t> counts_;  // the number of operators in each graph
  std::size_t total_count_ = 0;
};

}  // namespace

Model read_ge_model(MessageReader& reader, AttributeKeys keys, Workers& workers) {
  return ModelReader(reader).read(keys, workers);
}

}  // namespace ascendtool::model
