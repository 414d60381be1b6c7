#include "cli/report_file.hpp"

#include <algorithm>

#include "cli/terminal.hpp"

namespace headrace::cli {

void ReportFile::declare(job::Options& options) {
  options.add("report", path_, "Write the outcome and each step's counts to this file, as JSON.").as(job::Role::kPath);
}

void ReportFile::open() {
  if (path_.empty()) return;
  // Opening standard output by its name starts at the top of the file that it has been sent to.
  const bool is_stdout = path_ == "-" || path_ == "/dev/stdout";
  file_.open(is_stdout ? "/dev/stdout" : path_, is_stdout ? std::ios::app : std::ios::trunc);
  if (!file_) throw system_error("cannot write the report " + path_);
}

int ReportFile::write(const job::Value& report) {
  const auto status = static_cast<int>(report["exit_status"].as_integer());
  if (!file_.is_open() || file_ << to_json(report, true) << '\n' << std::flush) return status;
  say(system_error("cannot write the report " + path_).diagnostic());
  return std::max(status, 3);
}

void say_rejected(int64_t rows, const std::vector<std::string>& files) {
  if (rows > 0) say(concat(with_commas(rows), rows == 1 ? " row was" : " rows were", " rejected: ", join(files)));
}

}  // namespace headrace::cli
