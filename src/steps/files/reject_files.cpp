#include "steps/files/reject_files.hpp"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "steps/files/read/file_reader.hpp"
#include "steps/files/write/row_writer.hpp"

namespace headrace::steps {
namespace {

using job::Value;

/// One file of rejects. Its Value holds the path, the columns and how much has been written.
class RejectFile {
 public:
  explicit RejectFile(Value state) : state_(std::move(state)), kind_(options_.kind(path())) {}
  virtual ~RejectFile() = default;

  [[nodiscard]] const std::string& path() const { return state_["path"].text; }
  [[nodiscard]] const std::string& columns() const { return state_["columns"].text; }

  virtual void write(const std::shared_ptr<arrow::RecordBatch>& rows) = 0;
  virtual Value save() = 0;
  virtual void close() = 0;

 protected:
  [[nodiscard]] Parts open_parts(Value saved = {}) const {
    return {{.place = {.path = path()}}, {.secret = true, .saved = std::move(saved)}};
  }

  Value state_;
  FileOptions options_;
  FileKind kind_;
};

class TextRejects final : public RejectFile {
 public:
  explicit TextRejects(Value state) : RejectFile(std::move(state)), parts_(open_parts(state_["written"])) {}

  /// Steps with the same columns may give them different types, so each batch has a writer of its own.
  void write(const std::shared_ptr<arrow::RecordBatch>& rows) override {
    const auto writer = make_text_writer(parts_, rows->schema(), kind_, options_);
    writer->write(rows);
    writer->flush();
  }

  Value save() override {
    state_.set("written", parts_.save());
    return state_;
  }

  void close() override {
    make_text_writer(parts_, arrow::schema(arrow::FieldVector{}), kind_, options_)->finish();
    parts_.commit();
  }

 private:
  Parts parts_;
};

/// Parquet cannot be continued, so a checkpoint that finds new rejects writes the file anew, with the earlier ones
/// first.
class ColumnarRejects final : public RejectFile {
 public:
  explicit ColumnarRejects(Value state)
      : RejectFile(std::move(state)),
        stored_(state_["written"].is_null() ? 0 : state_["written"].as_integer()),
        stale_(stored_ > 0) {}

  void write(const std::shared_ptr<arrow::RecordBatch>& rows) override { fresh_.push_back(rows); }

  Value save() override {
    close();
    state_.set("written", Value::integer(stored_));
    return state_;
  }

  void close() override {
    if (fresh_.empty() && !stale_) return;
    const InputFile file{.place = {.path = path()}};
    const ReadOptions reading;
    const auto open = kind_.format == FileFormat::kParquet ? open_parquet : open_arrow;
    const std::unique_ptr<FileReader> earlier = stored_ > 0 ? open({file, reading, kind_}) : nullptr;

    Parts parts = open_parts();
    const auto writer =
        make_columnar_writer(parts, earlier ? earlier->schema() : fresh_.front()->schema(), kind_, options_);
    for (int64_t left = stored_; left > 0;) {
      const std::optional<Chunk> chunk = earlier->next();
      if (!chunk) throw Error(concat("rejects that were written to ", path(), " are gone from it"));
      if (chunk->size() > 0) writer->write(chunk->good.rows->Slice(0, left));
      left -= chunk->size();
    }
    for (const auto& rows : fresh_) writer->write(rows);
    writer->finish();
    parts.commit();
    for (const auto& rows : std::exchange(fresh_, {})) stored_ += rows->num_rows();
    stale_ = false;
  }

 private:
  int64_t stored_;
  bool stale_;  ///< The file may hold rejects from after the checkpoint.
  arrow::RecordBatchVector fresh_;
};

class RejectFiles final : public engine::RejectStore {
 public:
  explicit RejectFiles(std::string path) : path_(std::move(path)), kind_(FileOptions().kind(path_)) {
    if (is_url(path_))
      throw Error("the rejects file must be on this machine", "link a step's rejects to a file_output instead");
  }

  void write(const std::string& step, const engine::Batch& batch) override {
    std::string columns;
    for (const auto& field : batch.rows->schema()->fields()) {
      columns += concat(field->name(), ' ', kind_.columnar() ? field->type()->ToString() : "", '\n');
    }
    const auto known = std::ranges::find(files_, columns, &RejectFile::columns);
    RejectFile& file =
        known != files_.end()
            ? **known
            : add(Value::map({{"path", Value::string(free_path(step))}, {"columns", Value::string(columns)}}));
    file.write(batch.rows);
  }

  Value save() override {
    Value saved = Value::list();
    for (const auto& file : files_) saved.items.push_back(file->save());
    return saved;
  }

  void restore(const Value& saved) override {
    files_.clear();
    for (const Value& state : saved.items) add(state);
  }

  std::vector<std::string> close() override {
    std::vector<std::string> paths;
    for (const auto& file : std::exchange(files_, {})) {
      file->close();
      paths.push_back(file->path());
    }
    return paths;
  }

 private:
  RejectFile& add(Value state) {
    const std::filesystem::path folder = std::filesystem::absolute(state["path"].text).parent_path();
    std::error_code reported_on_writing;
    if (std::filesystem::create_directories(folder, reported_on_writing)) {
      std::filesystem::permissions(folder, std::filesystem::perms::owner_all, reported_on_writing);
    }
    if (kind_.columnar()) return *files_.emplace_back(std::make_unique<ColumnarRejects>(std::move(state)));
    return *files_.emplace_back(std::make_unique<TextRejects>(std::move(state)));
  }

  [[nodiscard]] std::string free_path(std::string step) const {
    std::ranges::replace_if(step, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, '-');
    const auto taken = [&](const std::string& path) { return std::ranges::contains(files_, path, &RejectFile::path); };
    std::string path = path_;
    for (int attempt = 1; taken(path) && !is_output_stream(path); ++attempt) {
      path = concat(kind_.stem, '-', step, attempt == 1 ? "" : concat('-', attempt), kind_.ending);
    }
    return path;
  }

  std::string path_;
  FileKind kind_;
  std::vector<std::unique_ptr<RejectFile>> files_;
};

}  // namespace

std::unique_ptr<engine::RejectStore> make_reject_files(std::string path) {
  return std::make_unique<RejectFiles>(std::move(path));
}

}  // namespace headrace::steps
