#pragma once

// The wire form of values that hold others.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cql/type.hpp"
#include "cql/wire.hpp"

namespace headrace::values {

/// The type of a nested value's part. A map's keys and values take turns.
inline const cql::Type& part_type(const cql::Type& type, size_t index) {
  return type.elements[index < type.elements.size() ? index : type.elements.size() == 1 ? 0 : index % 2];
}

/// Walks the parts of a collection, vector, tuple or user type. Throws Error if the bytes end early.
class PartReader {
 public:
  PartReader(const cql::Type& type, std::string_view wire);

  /// How many parts there are. A map has two for each entry.
  [[nodiscard]] size_t size() const { return size_; }
  /// Fields that were added to a user type after the value was written are null.
  cql::Cell next();
  [[nodiscard]] bool at_end() const { return in_.at_end(); }

 private:
  cql::Reader in_;
  cql::Kind kind_;
  size_t size_ = 0;
  size_t width_ = 0;  ///< Of a vector's elements, if it is fixed.
};

/// Appends a collection, vector, tuple or user type to `wire`, part by part.
class PartWriter {
 public:
  PartWriter(const cql::Type& type, std::string& wire);

  void add(cql::Cell part);
  /// Adds an element of a vector whose elements have this fixed width.
  void add_fixed(uint32_t bits) {
    ++size_;
    cql::append(wire_, bits);
  }
  /// The part's bytes are what is appended to the wire between these two calls.
  size_t begin_part();
  void end_part(size_t begun);

  /// Sorts a set or map. Gives what is wrong with the value, or nothing.
  [[nodiscard]] std::string finish();

 private:
  const cql::Type& type_;
  std::string& wire_;
  size_t start_;
  size_t size_ = 0;
  bool lengths_;  ///< Whether each part has a 32-bit length. A vector's have a vint or none.
  bool vints_;
  bool null_seen_ = false;
};

/// The index of a user type's field: by its exact name, or else by the only one that differs just in case.
std::optional<size_t> find_field(const cql::Type& type, std::string_view name);

}  // namespace headrace::values
