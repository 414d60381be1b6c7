#include "steps/files/write/parts.hpp"

#include <arrow/filesystem/localfs.h>

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/arrow_status.hpp"

namespace headrace::steps {
namespace {

constexpr size_t kNumberDigits = 5;

/// The highest number that a part has, or 0.
int64_t last_part(const PartNames& names) {
  const std::string first = names.name(1).path;
  const std::string stem = first.substr(0, first.size() - names.ending.size() - kNumberDigits);
  const size_t name_at = stem.rfind('/') + 1;
  const Place& place = names.place;
  arrow::fs::FileSelector folder;
  folder.base_dir = place.store ? stem.substr(0, name_at) : std::filesystem::absolute(first).parent_path().native();
  folder.allow_not_found = true;
  const auto system = place.store ? place.store : std::make_shared<arrow::fs::LocalFileSystem>();
  int64_t last = 0;
  for (const arrow::fs::FileInfo& file :
       must(system->GetFileInfo(folder), "cannot list the folder of " + place.name())) {
    const std::string path = stem.substr(0, name_at) + file.base_name();
    const int64_t number = path.starts_with(stem) ? std::strtoll(&path[stem.size()], nullptr, 10) : 0;
    if (number > last && names.name(number).path == path) last = number;
  }
  return last;
}

/// Tells whether there were any.
bool remove_parts(const PartNames& names, int64_t first) {
  bool any = false;
  for (int64_t number = first; remove_output(names.name(number)); ++number) any = true;
  return any;
}

}  // namespace

Place PartNames::name(int64_t number) const {
  std::string path = place.path;
  const bool in_folder = path.ends_with('/');
  const auto add = [&path](const std::string& piece) { path += concat(path.ends_with('/') ? "" : "-", piece); };
  if (player.count > 1) add(concat("player", player.index));
  if (part_bytes > 0 || in_folder) {
    const std::string digits = concat(number);
    add(concat("part", std::string(kNumberDigits - std::min(digits.size(), kNumberDigits), '0'), digits));
  }
  return place.with_path(path + ending);
}

Parts::Parts(PartNames names, OutputRequest request) : names_(std::move(names)), request_(std::move(request)) {
  const job::Value saved = std::exchange(request_.saved, {});
  if (!saved.is_null()) {
    first_ = saved["first"].as_integer();
  } else if (names_.part_bytes > 0 && request_.append) {
    first_ = last_part(names_) + 1;
  }
  for (const job::Value& part : saved["parts"].items) {
    if (!files_.empty()) current().close();
    open(part);
  }
  if (files_.empty()) open({});
}

void Parts::open(job::Value saved) {
  OutputRequest request = request_;
  request.place = names_.name(first_ + std::ssize(files_));
  request.append &= names_.part_bytes == 0;
  request.keeps_lock = files_.empty();  // One lock guards all the parts, which may be too many to keep open.
  request.saved = std::move(saved);
  files_.push_back(open_output(request));
}

bool Parts::too_much(int64_t bytes) const {
  return names_.part_bytes > 0 && files_.back()->size() + bytes > names_.part_bytes;
}

void Parts::start_next() {
  current().close();
  if (names_.place.store) std::exchange(files_.back(), nullptr)->commit();  // An open upload holds memory.
  open({});
}

job::Value Parts::save() {
  if (names_.place.store) return {};
  job::Value parts = job::Value::list();
  for (const auto& file : files_) parts.items.push_back(file->save());
  return job::Value::map({{"first", job::Value::integer(first_)}, {"parts", std::move(parts)}});
}

void Parts::commit() {
  for (const auto& file : files_) {
    if (file) file->commit();
  }
  if (request_.append) return;
  const bool numbered = names_.part_bytes > 0 || names_.place.path.ends_with('/');
  if (numbered) remove_parts(names_, first_ + std::ssize(files_));
  // An earlier run may have had more players, whose rows would now be there twice.
  if (names_.player.count == 1 || names_.player.index > 0) return;
  PartNames gone = names_;
  for (gone.player.index = gone.player.count; remove_parts(gone, 1);) ++gone.player.index;
}

}  // namespace headrace::steps
