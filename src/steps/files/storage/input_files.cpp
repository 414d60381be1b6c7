#include "steps/files/storage/input_files.hpp"

#include <arrow/filesystem/localfs.h>
#include <arrow/util/uri.h>
#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/arrow_status.hpp"
#include "base/handle.hpp"
#include "steps/files/file_kind.hpp"

namespace headrace::steps {
namespace {

using arrow::fs::FileInfo;
using arrow::fs::FileType;

void sort_by_name(std::vector<FileInfo>& found) {
  std::ranges::sort(found, [](const FileInfo& left, const FileInfo& right) {
    return strverscmp(left.path().c_str(), right.path().c_str()) < 0;
  });
}

/// Finds the files that one path means.
class Finder {
 public:
  Finder(Place place, bool any_ending, InputFiles& found)
      : place_(std::move(place)),
        system_(place_.store ? place_.store : std::make_shared<arrow::fs::LocalFileSystem>()),
        any_ending_(any_ending),
        found_(found) {}

  /// False if the path names nothing.
  bool find() {
    const FileInfo exact = info(place_.path);
    const size_t wildcard = first_wildcard();
    if (exact.type() != FileType::NotFound) {
      base_ = exact.path();
      add(exact);
    } else if (wildcard != std::string::npos) {
      base_ = place_.path.substr(0, place_.path.rfind('/', wildcard) + 1);
      std::vector<FileInfo> matches = place_.store ? match_in_store() : match_on_disk();
      if (matches.empty()) return false;
      sort_by_name(matches);
      for (const FileInfo& match : matches) add(match);
    } else {
      return false;
    }
    return true;
  }

 private:
  /// A folder that exists under such a name, as the job's own may, is no pattern.
  [[nodiscard]] size_t first_wildcard() const {
    const std::string& path = place_.path;
    for (size_t wildcard = 0; (wildcard = path.find_first_of("*?[", wildcard)) != std::string::npos;) {
      const size_t slash = path.find('/', wildcard);
      if (place_.store || slash == std::string::npos || !info(path.substr(0, slash)).IsDirectory()) return wildcard;
      wildcard = slash;
    }
    return std::string::npos;
  }

  [[nodiscard]] FileInfo info(const std::string& path) const {
    // Arrow takes a relative name with a colon for a URL.
    const bool dotted = !place_.store && !path.starts_with('/') && path.contains(':');
    return must(system_->GetFileInfo(dotted ? "./" + path : path), "cannot read " + place_.with_path(path).name());
  }

  [[nodiscard]] std::vector<FileInfo> list(const std::string& folder, int depth) const {
    arrow::fs::FileSelector selector;
    selector.base_dir = folder;
    selector.recursive = depth > 0;
    selector.max_recursion = depth;
    return must(system_->GetFileInfo(selector), "cannot list " + place_.with_path(folder).name());
  }

  [[nodiscard]] std::vector<FileInfo> match_on_disk() const {
    glob_t names{};
    const Handle<glob_t, globfree> owner(&names);
    const auto stop_unless_no_folder = [](const char*, int error) -> int {
      return error != ENOENT && error != ENOTDIR;
    };
    std::string pattern;
    for (const char c : base_) (pattern += std::strchr("*?[\\", c) != nullptr ? "\\" : "") += c;
    pattern += place_.path.substr(base_.size());
    if (glob(pattern.c_str(), GLOB_NOSORT, stop_unless_no_folder, &names) == GLOB_ABORTED) {
      throw system_error("cannot list " + place_.path);
    }
    std::vector<FileInfo> matches;
    for (size_t i = 0; i < names.gl_pathc; ++i) matches.push_back(info(names.gl_pathv[i]));
    return matches;
  }

  [[nodiscard]] std::vector<FileInfo> match_in_store() const {
    auto matches = list(base_, static_cast<int>(std::ranges::count(place_.path.substr(base_.size()), '/')));
    std::erase_if(matches, [&](const FileInfo& file) {
      return fnmatch(place_.path.c_str(), file.path().c_str(), FNM_PATHNAME | FNM_PERIOD) != 0;
    });
    return matches;
  }

  void add(const FileInfo& file) {
    if (file.IsDirectory()) return add_folder(file.path());
    InputFile input{.place = place_.with_path(file.path()), .is_pipe = !file.IsFile()};
    if (!input.is_pipe) {
      input.size = file.size();
      input.modified = file.mtime().time_since_epoch().count();
    }
    const std::filesystem::path below_base = file.path().substr(std::min(base_.size(), file.path().size()));
    for (const auto& folder : below_base.parent_path()) {
      const std::string& name = folder.native();
      const size_t equals = name.find('=');
      if (equals == std::string::npos || equals == 0) continue;
      std::optional<std::string> value = arrow::util::UriUnescape(name.substr(equals + 1));
      if (value == "__HIVE_DEFAULT_PARTITION__") value.reset();
      input.partition.emplace_back(arrow::util::UriUnescape(name.substr(0, equals)), std::move(value));
    }
    found_.files.push_back(std::move(input));
  }

  void add_folder(const std::string& folder) {
    std::vector<FileInfo> entries = list(folder, 0);
    sort_by_name(entries);
    for (const FileInfo& entry : entries) {
      const std::string name = entry.base_name();
      if (name.starts_with('.') || (name.starts_with('_') && !name.contains('='))) continue;
      if (entry.IsDirectory() || (entry.IsFile() && (any_ending_ || kind_by_name(name).format != FileFormat::kAuto))) {
        add(entry);
      } else {
        found_.passed_over.push_back(place_.with_path(entry.path()).name());
      }
    }
  }

  Place place_;
  std::shared_ptr<arrow::fs::FileSystem> system_;
  bool any_ending_;
  InputFiles& found_;
  std::string base_;  ///< The part of the path that the user spelt out.
};

}  // namespace

InputFiles find_input_files(const std::vector<std::string>& paths, bool any_ending) {
  InputFiles found;
  for (const std::string& path : paths) {
    if (path == "-") {
      found.files.push_back({.place = {.path = path}, .is_pipe = true});
      continue;
    }
    const Place place = locate(path);
    const size_t before = found.files.size();
    if (!Finder(place, any_ending, found).find()) {
      throw option_error("path",
                         concat(place.path.contains('*') ? "no file matches " : "there is no file ", place.name()));
    }
    if (found.files.size() == before) {
      throw option_error("path", concat(place.name(), " holds no file with a known ending"),
                         "set format to read files whatever their names");
    }
  }
  return found;
}

std::vector<std::string> list_files(const std::string& pattern) {
  InputFiles found;
  Finder(locate(pattern), true, found).find();
  const std::string query = is_url(pattern) ? pattern.substr(std::min(pattern.find('?'), pattern.size())) : "";
  std::vector<std::string> paths;
  for (const InputFile& file : found.files) paths.push_back(file.name() + query);
  return paths;
}

}  // namespace headrace::steps
