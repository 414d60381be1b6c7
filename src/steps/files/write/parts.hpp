#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/context.hpp"
#include "steps/files/storage/output_file.hpp"

namespace headrace::steps {

/// How one output's files are named: `orders.csv`, or `orders-player2-part00001.csv`.
struct PartNames {
  Place place;  ///< Its path is the stem.
  std::string ending;
  int64_t part_bytes = 0;  ///< 0 for one file.
  engine::Player player;

  /// `number` counts from 1.
  [[nodiscard]] Place name(int64_t number) const;
};

/// The files of one output. Those of this machine get their names together, when all are complete.
class Parts {
 public:
  /// `request` is for every file, apart from its place. Its `saved` is what Parts::save gave.
  Parts(PartNames names, OutputRequest request);

  [[nodiscard]] OutputFile& current() { return *files_.back(); }
  [[nodiscard]] int64_t part_bytes() const { return names_.part_bytes; }
  /// Whether so many bytes more would take the current part past its size.
  [[nodiscard]] bool too_much(int64_t bytes) const;
  void start_next();

  job::Value save();
  /// Unless it appends, it also removes further parts that an earlier run left, which a reader would take for this
  /// run's.
  void commit();

 private:
  void open(job::Value saved);

  PartNames names_;
  OutputRequest request_;
  int64_t first_ = 1;
  std::vector<std::unique_ptr<OutputFile>> files_;  ///< Null where a store has the whole file already.
};

}  // namespace headrace::steps
