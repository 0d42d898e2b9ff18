#include "model/ge_reader.h"

#include <algorithm>

#include "base/error.h"
#include "model/data_types.h"
#include "model/ge_attributes.h"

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

constexpr std::size_t kOperatorsPerPiece = 2048;

/// Leaves `items` empty, with its capacity.
template <class Item>
std::vector<Item> take_all(std::vector<Item>& items) {
  std::vector<Item> taken(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
  items.clear();
  return taken;
}

class OperatorReader {
 public:
  OperatorReader(MessageReader& reader, GeAttributeReader& entries) : reader_(reader), entries_(entries) {}

  /// The reader is at the first of them.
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
        entries_.read_entry(reader_, of_operator_);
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
    op.attributes = of_operator_.take(op.name);
  }

  /// Proto3 leaves out what is zero or empty, so a description without a shape is a scalar's.
  Shared<TensorDescription> read_tensor(bool with_attributes) {
    tensor_.data_type.clear();
    tensor_.layout.clear();
    clear_dims();
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kTensorAttribute)) {
        if (with_attributes) entries_.read_entry(reader_, of_tensor_);
      } else if (reader_.is(kTensorType)) {
        const std::optional<std::int64_t> number = reader_.integer();
        tensor_.data_type = number ? ge_type_name(*number) : reader_.string();
      } else if (reader_.is(kTensorShape)) {
        read_dims();
      } else if (reader_.is(kTensorLayout)) {
        tensor_.layout = reader_.text().value_or("");
      }
    }
    tensor_.attributes = of_tensor_.take("");
    if (tensor_.data_type.empty()) tensor_.data_type = ge_type_name(0);
    // An operator mostly reads what the one before it made.
    if (!latest_ || **latest_ != tensor_) latest_ = tensors_.share(tensor_);
    return *latest_;
  }

  void clear_dims() {
    if (!tensor_.dims) tensor_.dims.emplace();
    tensor_.dims->clear();
  }

  /// They are unknown if one is no number: leaving it out would make another shape.
  void read_dims() {
    clear_dims();
    bool is_whole = true;
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kShapeDim)) is_whole = reader_.append_integers(*tensor_.dims) && is_whole;
    }
    reader_.check(tensor_.dims->size(), kDimensions);
    if (!is_whole) tensor_.dims.reset();
  }

  MessageReader& reader_;
  GeAttributeReader& entries_;
  Sharer<TensorDescription> tensors_;
  std::optional<Shared<TensorDescription>> latest_;
  // Reused, so that each result is allocated once and at its size.
  AttributeCollector of_operator_;
  AttributeCollector of_tensor_;
  std::vector<Input> inputs_;
  TensorDescriptions input_descriptions_;
  TensorDescription tensor_;
};

/// The model's attributes may come after the operators, which cannot be read without them. So a first pass
/// only counts the operators, and leaves a reader at every so many; those then go on side by side.
class ModelReader {
 public:
  explicit ModelReader(MessageReader& reader) : reader_(reader) {}

  Model read(AttributeKeys keys, Workers& workers) {
    Attributes of_model = skim_model();
    model_.soc_version = of_model.text(kSocKey);
    model_.atc_version = of_model.text(kAtcKey);
    GeAttributeReader entries(keys, std::move(of_model), reader_.path());
    for (const Piece& piece : pieces_) model_.graphs[piece.graph].operators.resize(counts_[piece.graph]);
    workers.for_each(pieces_.size(), [&](std::size_t index) {
      const Piece& piece = pieces_[index];
      const std::span<Operator> rest = std::span(model_.graphs[piece.graph].operators).subspan(piece.first);
      // Forked again, as the memory that this thread takes lies apart from the other threads'.
      const std::unique_ptr<MessageReader> reader = piece.reader->fork();
      OperatorReader(*reader, entries).read(rest.first(std::min(rest.size(), kOperatorsPerPiece)));
    });
    return std::move(model_);
  }

 private:
  struct Piece {
    std::unique_ptr<const MessageReader> reader;
    std::size_t graph = 0;
    std::size_t first = 0;
  };

  Attributes skim_model() {
    std::vector<std::string_view> keys{kSocKey, kAtcKey};
    keys.insert(keys.end(), GeAttributeReader::table_keys().begin(), GeAttributeReader::table_keys().end());
    GeAttributeReader entries(keys, {}, reader_.path());
    AttributeCollector collector;
    while (reader_.next()) {
      if (reader_.is(kModelGraph)) {
        reader_.append(model_.graphs, skim_graph(), kGraphs);
      } else if (reader_.is(kModelAttribute)) {
        entries.read_entry(reader_, collector);
      }
    }
    return collector.take("");
  }

  Graph skim_graph() {
    Graph graph;
    std::size_t& count = counts_.emplace_back();
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kGraphOperator)) {
        reader_.check(++total_count_, kOperators);
        if (count % kOperatorsPerPiece == 0) pieces_.push_back({reader_.fork(), model_.graphs.size(), count});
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
  std::vector<Piece> pieces_;
  std::vector<std::size_t> counts_;  // of operators, by graph
  std::size_t total_count_ = 0;
};

}  // namespace

Model read_ge_model(MessageReader& reader, AttributeKeys keys, Workers& workers) {
  return ModelReader(reader).read(keys, workers);
}

}  // namespace ascendtool::model
