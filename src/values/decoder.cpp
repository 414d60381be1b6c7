#include "values/decoder.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/arrow_status.hpp"
#include "cql/wire.hpp"
#include "values/arrays.hpp"
#include "values/codec.hpp"
#include "values/fields.hpp"
#include "values/formatter.hpp"
#include "values/parts.hpp"
#include "values/scalars.hpp"

namespace headrace::values {
namespace {

using cql::Kind;
using Cells = std::span<const Cell>;

ArrowColumn decode_cells(const cql::Type& type, Cells cells);

std::string hex_text(Cell cell) {
  std::string text = "0x";
  append_hex(cell, text);
  return text;
}

std::string explain_wire(Fault fault, const cql::Type& type, Cell cell) {
  if (cell.empty()) {
    return concat("a zero-length ", type_name(type), " is neither null nor a value: only a copy or a backup keeps it");
  }
  return explain(fault, fault == Fault::kNotUtf8 ? std::string(cell) : hex_text(cell), type);
}

size_t total_size(Cells cells) {
  size_t size = 0;
  for (const Cell cell : cells) size += cell.size();
  return size;
}

/// `store(cell, values, row)` puts a cell of the right width into the array's buffer, or refuses it.
template <size_t kWidth, typename Store>
ArrowColumn decode_fixed(const cql::Type& type, Cells cells, Store store) {
  const int64_t length = std::ssize(cells);
  const int64_t size = type.kind == Kind::kBoolean ? arrow::bit_util::BytesForBits(length) : length * int64_t{kWidth};
  const std::shared_ptr<arrow::Buffer> buffer = must(arrow::AllocateBuffer(size));
  uint8_t* values = buffer->mutable_data();
  std::memset(values, 0, static_cast<size_t>(size));
  ArrowColumn column;
  Nulls nulls(length);
  for (int64_t row = 0; row < length; ++row) {
    const Cell cell = cells[static_cast<size_t>(row)];
    if (cell.size() == kWidth && store(cell.data(), values, row)) [[likely]] {
      continue;
    }
    nulls.set(row);
    if (cell.data() != nullptr) column.problems.push_back({row, explain_wire(Fault::kMalformed, type, cell)});
  }
  column.array = nulls.finish(arrow_type(type), {buffer});
  return column;
}

template <typename Bits>
ArrowColumn decode_numbers(const cql::Type& type, Cells cells, Bits flipped = 0, Bits largest = ~Bits{0}) {
  return decode_fixed<sizeof(Bits)>(type, cells, [=](const char* cell, uint8_t* values, int64_t row) {
    const Bits bits = cql::load<Bits>(cell) ^ flipped;
    reinterpret_cast<Bits*>(values)[row] = bits;
    return bits <= largest;
  });
}

/// `append(cell, bytes)` gives a Fault.
template <typename Append>
ArrowColumn decode_bytes(const cql::Type& type, Cells cells, size_t expected_bytes, Append append) {
  ArrowColumn column;
  BytesBuilder builder(std::ssize(cells), expected_bytes);
  for (int64_t row = 0; const Cell cell : cells) {
    const Fault fault = cell.data() == nullptr ? Fault::kNone : append(cell, builder.bytes());
    if (fault != Fault::kNone) column.problems.push_back({row, explain_wire(fault, type, cell)});
    if (cell.data() == nullptr || fault != Fault::kNone) {
      builder.end_null();
    } else {
      builder.end_row();
    }
    ++row;
  }
  column.array = is_bytes(type.kind) ? builder.finish_binary() : builder.finish_text();
  return column;
}

/// The parts of a column's values, one column for each of the type's elements.
struct SplitCells {
  std::vector<std::vector<Cell>> parts;
  std::vector<int32_t> offsets{0};  ///< Where each row starts in each of those columns.
  std::vector<Problem> problems;
};

void split_cell(const cql::Type& type, Cell cell, std::vector<std::vector<Cell>>& parts) {
  PartReader in(type, cell);
  for (size_t i = 0, column = 0; i < in.size(); ++i, column = column + 1 == parts.size() ? 0 : column + 1) {
    const cql::Cell part = in.next();
    if (!part && type.kind == Kind::kMap && column == 0) throw Error("a map's key is null");
    parts[column].push_back(part.value_or(Cell()));
  }
  if (!in.at_end()) throw Error("it has more parts than its type");
}

SplitCells split_cells(const cql::Type& type, Cells cells) {
  SplitCells split{.parts = std::vector<std::vector<Cell>>(type.elements.size())};
  // Arrow gives a null struct or fixed-size list its parts too.
  const size_t parts_of_null = is_record(type.kind) ? 1 : static_cast<size_t>(type.dimension);
  for (int64_t row = 0; const Cell cell : cells) {
    bool null = cell.empty();
    try {
      if (!null) split_cell(type, cell, split.parts);
    } catch (const Error&) {
      null = true;
    }
    if (null) {
      if (cell.data() != nullptr) split.problems.push_back({row, explain_wire(Fault::kMalformed, type, cell)});
      for (auto& part : split.parts) part.resize(static_cast<size_t>(split.offsets.back()) + parts_of_null);
    }
    split.offsets.push_back(static_cast<int32_t>(split.parts.front().size()));
    ++row;
  }
  return split;
}

/// Decodes again with the rows that have problems as nulls, so that none of their parts stays in the arrays.
ArrowColumn decode_without(const cql::Type& type, Cells cells, std::vector<Problem> problems) {
  std::ranges::stable_sort(problems, {}, &Problem::row);
  const auto repeats = std::ranges::unique(problems, {}, &Problem::row);
  problems.erase(repeats.begin(), repeats.end());
  std::vector<Cell> rest(cells.begin(), cells.end());
  for (const Problem& problem : problems) rest[static_cast<size_t>(problem.row)] = Cell();
  return {decode_cells(type, rest).array, std::move(problems)};
}

ArrowColumn decode_nested(const cql::Type& type, Cells cells) {
  SplitCells split = split_cells(type, cells);
  arrow::ArrayVector children;
  for (size_t i = 0; i < split.parts.size(); ++i) {
    ArrowColumn child = decode_cells(type.elements[i], split.parts[i]);
    children.push_back(std::move(child.array));
    for (Problem& problem : child.problems) {
      const int64_t row = std::ranges::upper_bound(split.offsets, problem.row) - split.offsets.begin() - 1;
      split.problems.push_back({row, std::move(problem.reason)});
    }
  }
  if (!split.problems.empty()) return decode_without(type, cells, std::move(split.problems));

  Nulls nulls(std::ssize(cells));
  for (size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].data() == nullptr) nulls.set(static_cast<int64_t>(row));
  }
  const TypePtr arrow = arrow_type(type);
  if (is_record(type.kind) || type.kind == Kind::kVector) return {nulls.finish(arrow, {}, children)};
  if (type.kind == Kind::kMap) children = {Nulls(split.offsets.back()).finish(arrow->field(0)->type(), {}, children)};
  return {nulls.finish(arrow, {arrow::Buffer::FromVector(std::move(split.offsets))}, children)};
}

/// Embeddings have thousands of elements a row, which are not worth a cell each.
ArrowColumn decode_float_vectors(const cql::Type& type, Cells cells) {
  const auto dimension = static_cast<size_t>(type.dimension);
  std::vector<uint32_t> floats(cells.size() * dimension);
  ArrowColumn column;
  Nulls nulls(std::ssize(cells));
  for (size_t row = 0; row < cells.size(); ++row) {
    const Cell cell = cells[row];
    if (cell.size() == dimension * sizeof(float)) {
      for (size_t i = 0; i < dimension; ++i)
        floats[row * dimension + i] = cql::load<uint32_t>(&cell[i * sizeof(float)]);
      continue;
    }
    nulls.set(static_cast<int64_t>(row));
    if (cell.data() == nullptr) continue;
    column.problems.push_back({static_cast<int64_t>(row), explain_wire(Fault::kMalformed, type, cell)});
  }
  Nulls none(std::ssize(floats));
  column.array = nulls.finish(arrow_type(type), {},
                              {none.finish(arrow::float32(), {arrow::Buffer::FromVector(std::move(floats))})});
  return column;
}

ArrowColumn decode_cells(const cql::Type& type, Cells cells) {
  const Kind kind = type.kind;
  if (kind == Kind::kVector && type.elements[0].kind == Kind::kFloat) return decode_float_vectors(type, cells);
  if (is_nested(kind)) return decode_nested(type, cells);
  switch (kind) {
    case Kind::kBoolean:
      return decode_fixed<1>(type, cells, [](const char* cell, uint8_t* values, int64_t row) {
        arrow::bit_util::SetBitTo(values, row, *cell != 0);
        return true;
      });
    case Kind::kTinyint:
      return decode_numbers<uint8_t>(type, cells);
    case Kind::kSmallint:
      return decode_numbers<uint16_t>(type, cells);
    case Kind::kInt:
    case Kind::kFloat:
      return decode_numbers<uint32_t>(type, cells);
    case Kind::kDate:
      return decode_numbers<uint32_t>(type, cells, kDateBias);
    case Kind::kBigint:
    case Kind::kCounter:
    case Kind::kDouble:
    case Kind::kTimestamp:
      return decode_numbers<uint64_t>(type, cells);
    case Kind::kTime:
      return decode_numbers<uint64_t>(type, cells, 0, kNanosPerDay - 1);
    case Kind::kUuid:
    case Kind::kTimeuuid:
      return decode_fixed<16>(type, cells, [](const char* cell, uint8_t* values, int64_t row) {
        std::memcpy(values + row * 16, cell, 16);
        return true;
      });
    case Kind::kText:
    case Kind::kAscii:
    case Kind::kBlob:
    case Kind::kCustom:
      return decode_bytes(type, cells, total_size(cells), [kind](Cell cell, std::string& bytes) {
        bytes += cell;
        return check_bytes(kind, cell);
      });
    default:
      return decode_bytes(type, cells, cells.size() * 8,
                          [kind](Cell cell, std::string& text) { return append_scalar(kind, cell, text); });
  }
}

ArrowColumn decode_with(const Codec& codec, const cql::Type& type, Cells cells) {
  const ArrowColumn checked = decode_cells(type, cells);
  auto known = checked.problems.begin();
  ArrowColumn column;
  BytesBuilder builder(std::ssize(cells), total_size(cells));
  for (int64_t row = 0; const Cell cell : cells) {
    std::string reason;
    if (known != checked.problems.end() && known->row == row) {
      reason = (known++)->reason;
    } else if (cell.data() != nullptr) {
      reason = codec.format(cell, builder.bytes());
      if (reason.empty() && check_bytes(Kind::kText, builder.row()) != Fault::kNone) reason = "its text is not UTF-8";
      if (!reason.empty()) reason = concat("the codec cannot write ", quote(wire_text(type, cell)), ": ", reason);
    }
    if (cell.data() == nullptr || !reason.empty()) {
      builder.end_null();
    } else {
      builder.end_row();
    }
    if (!reason.empty()) column.problems.push_back({row, std::move(reason)});
    ++row;
  }
  column.array = builder.finish_text();
  return column;
}

}  // namespace

Decoder::Decoder(std::string name, cql::Type type, std::shared_ptr<const Codec> codec)
    : type_(std::move(type)),
      codec_(std::move(codec)),
      field_(arrow_field(std::move(name), codec_ ? cql::Type{.kind = Kind::kText} : type_)) {}

ArrowColumn Decoder::decode(std::span<const Cell> cells) const {
  return codec_ ? decode_with(*codec_, type_, cells) : decode_cells(type_, cells);
}

ArrowColumn Decoder::decode(const arrow::BinaryArray& wire) const {
  std::vector<Cell> cells(static_cast<size_t>(wire.length()));
  for (int64_t row = 0; row < wire.length(); ++row) {
    if (wire.IsNull(row)) continue;
    const Cell cell = wire.GetView(row);
    cells[static_cast<size_t>(row)] = cell.empty() ? Cell("") : cell;  // An array of empty values may have no buffer.
  }
  return decode(cells);
}

std::string wire_text(const cql::Type& type, Cell cell) {
  if (cell.data() == nullptr) return "null";
  if (std::string text; !is_nested(type.kind))
    return append_scalar(type.kind, cell, text) == Fault::kNone ? text : hex_text(cell);
  const ArrowColumn column = decode_cells(type, {&cell, 1});
  if (!column.problems.empty()) return hex_text(cell);
  return Formatter(column.array->type(), type, Syntax::kText).format(*column.array)->GetString(0);
}

}  // namespace headrace::values
