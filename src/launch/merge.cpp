#include "launch/merge.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "history/home.hpp"
#include "history/provenance.hpp"

namespace headrace::launch {
namespace {

namespace fs = std::filesystem;
using history::Run;
using job::Value;

struct Share {
  std::string home;
  Run run;
};

Share latest_share(const std::string& home) {
  const auto runs = fs::exists(fs::path(home) / "runs.db") ? history::Runs(home).list(1) : std::vector<Run>();
  if (runs.empty()) throw Error(concat("there is no run in ", home), "give each player's HEADRACE_HOME");
  if (runs.front().request["player"].is_null() || !runs.front().is_complete()) {
    throw Error(concat("the latest run in ", home, " is not the finished share of a player"),
                "finish it with --player I/N --resume");
  }
  if (runs.front().request["dry_run"].as_boolean()) throw Error(concat("the latest run in ", home, " was a dry run"));
  return {home, runs.front()};
}

/// In the players' order.
std::vector<Share> all_shares(std::span<const std::string> homes) {
  std::map<int64_t, Share> by_player;
  for (const std::string& home : homes) {
    const Share share = latest_share(home);
    by_player.emplace(share.run.request["player"].as_integer(), share);
  }
  const Run& first = by_player.begin()->second.run;
  const auto job_of = [](const Run& run) { return concat(run.digest, ' ', run.request["players"].text); };
  std::vector<Share> shares;
  for (const auto& [player, share] : by_player) {
    if (job_of(share.run) != job_of(first)) throw Error(concat("the run in ", share.home, " is of another job"));
    shares.push_back(share);
  }
  for (int64_t player = 0; player < first.request["players"].as_integer(); ++player) {
    if (!by_player.contains(player)) throw Error(concat("the run of player ", player, " is missing"));
  }
  return shares;
}

/// Adds up the numbers of two reports' steps. Texts stay as they first came.
void add_figures(Value& sum, const Value& more) {
  for (const auto& [key, value, where] : more.entries) {
    Value* known = sum.find(key);
    if (key == "earlier") {
      add_figures(sum, value);
    } else if (value.is_map()) {
      add_figures(known != nullptr ? *known : *sum.set(key, Value::map()).find(key), value);
    } else if (known == nullptr) {
      sum.set(key, value);
    } else if (!value.quoted) {
      *known = key.ends_with("_seconds") ? Value::real(known->as_real() + value.as_real())
                                         : Value::integer(known->as_integer() + value.as_integer());
    }
  }
}

/// The first record of a CSV file.
std::string read_header(std::istream& file) {
  std::string header;
  for (std::string line; std::getline(file, line);) {
    header += line + '\n';
    if (std::ranges::count(header, '"') % 2 == 0) break;
  }
  return header;
}

/// Joins the CSV files that have the same columns. A file that the user named stays where it is.
std::vector<std::string> merge_rejects(const std::vector<Share>& shares, const fs::path& folder) {
  std::vector<std::string> paths;
  std::map<std::string, std::string> by_header;
  for (const Share& share : shares) {
    for (const Value& file : share.run.report["reject_files"].items) {
      const fs::path given(file.text);
      if (given.parent_path().filename() != share.run.id) {
        paths.push_back(given);
        continue;
      }
      // The player's machine may have known its home under another path.
      const fs::path path = fs::path(history::Runs(share.home).rejects_folder(share.run.id)) / given.filename();
      std::ifstream rows(path, std::ios::binary);
      if (!rows) throw system_error(concat("cannot read ", path.string()));
      const std::string header = read_header(rows);
      const std::string name = by_header.empty() ? "rejects.csv" : concat("rejects-", by_header.size() + 1, ".csv");
      const auto [merged, fresh] = by_header.emplace(header, folder / name);
      if (fresh) paths.push_back(merged->second);
      fs::create_directories(folder);
      fs::permissions(folder, fs::perms::owner_all);
      std::ofstream all(merged->second, std::ios::binary | std::ios::app);
      if (!(all << (fresh ? header : "") << rows.rdbuf() << std::flush)) {
        throw system_error("cannot write " + merged->second);
      }
    }
  }
  return paths;
}

}  // namespace

Run merge_players(std::span<const std::string> homes) {
  const std::vector<Share> shares = all_shares(homes);
  Run merged = shares.front().run;
  merged.id += "-all";
  merged.identity += " all";
  std::erase_if(merged.request.entries, [](const Value::Entry& entry) { return entry.key == "player"; });

  const std::string home = history::home_folder();
  history::Runs runs(home);
  history::Provenance provenance(home);
  provenance.remove(merged.id);
  fs::remove_all(runs.rejects_folder(merged.id));

  Value steps = Value::map();
  int64_t rejects = 0;
  for (const auto& [player_home, run] : shares) {
    provenance.adopt(player_home, run.id, merged.id);
    add_figures(steps, run.report["steps"]);
    rejects += run.report["unclaimed_rejects"].as_integer();
    merged.started = std::min(merged.started, run.started);
    merged.ended = std::max(merged.ended, run.ended);
    if (run.status == "done") continue;
    merged.status = run.status;
    merged.report.set("status", run.report["status"]).set("exit_status", run.report["exit_status"]);
  }
  merged.report.set("run", Value::string(merged.id))
      .set("seconds", Value::real(static_cast<double>(merged.ended - merged.started) / 1e6))
      .set("players", Value::integer(std::ssize(shares)))
      .set("steps", std::move(steps))
      .set("unclaimed_rejects", Value::integer(rejects))
      .set("reject_files", Value::strings(merge_rejects(shares, runs.rejects_folder(merged.id))));
  runs.store(merged);
  return merged;
}

}  // namespace headrace::launch
