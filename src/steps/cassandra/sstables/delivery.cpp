#include "steps/cassandra/sstables/delivery.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace headrace::steps {
namespace {

enum class Tool : uint8_t { kNodetool, kLoader, kOwn };

constexpr std::array<std::string_view, 4> kPlaceholders{"{folder}", "{keyspace}", "{table}", "{host}"};

bool has_word(const Words& command, std::initializer_list<std::string_view> words) {
  return std::ranges::find_first_of(command, words) != command.end();
}

Tool tool_of(const Words& command) {
  const auto mentions = [&](std::string_view part) {
    return std::ranges::any_of(command, [&](const std::string& word) { return word.contains(part); });
  };
  const auto runs = [&](std::string_view program) {
    return std::ranges::any_of(command, [&](const std::string& word) {
      return std::filesystem::path(word).filename().string().starts_with(program);
    });
  };
  if (std::ranges::any_of(kPlaceholders, mentions)) return Tool::kOwn;
  return runs("sstableloader") ? Tool::kLoader : Tool::kNodetool;
}

/// In one pass, so that a value is never taken for a placeholder.
std::string filled(std::string_view word, const std::array<std::string, kPlaceholders.size()>& values) {
  std::string text;
  while (!word.empty()) {
    const auto found =
        std::ranges::find_if(kPlaceholders, [&](std::string_view name) { return word.starts_with(name); });
    const bool is_placeholder = found != kPlaceholders.end();
    text += is_placeholder ? std::string_view(values[found - kPlaceholders.begin()]) : word.substr(0, 1);
    word.remove_prefix(is_placeholder ? found->size() : 1);
  }
  return text;
}

/// Adds to a command whatever it lacks to import the folder.
Words completed(Words command, const Delivery& delivery, const Shipment& shipment) {
  const std::string folder = shipment.folder;
  const auto add = [&command](const Words& words) { command.insert(command.end(), words.begin(), words.end()); };
  std::error_code ignored;
  if (std::filesystem::equivalent(command.back(), folder, ignored)) return command;

  const cluster::Address contact =
      delivery.contact_points.empty() ? cluster::Address{"HOST"} : delivery.contact_points[0];
  switch (tool_of(command)) {
    case Tool::kOwn:
      for (std::string& word : command) {
        word = filled(word, {folder, delivery.table.keyspace, delivery.table.table,
                             shipment.node.empty() ? contact.host : shipment.node});
      }
      break;
    case Tool::kLoader:
      if (!has_word(command, {"-d", "--nodes"})) {
        add({"-d", contact.port == cluster::kDefaultPort ? contact.host : contact.text()});
      }
      // It learns the nodes' ports from the cluster, but then connects to the usual one.
      if (delivery.storage_port != Delivery::kUsualStoragePort && !has_word(command, {"-sp", "--storage-port"})) {
        add({"--storage-port", std::to_string(delivery.storage_port)});
      }
      add({folder});
      break;
    case Tool::kNodetool:
      if (!has_word(command, {"import"})) add({"import"});
      if (!shipment.node.empty()) command.insert(std::ranges::find(command, "import"), {"-h", shipment.node});
      add({delivery.table.keyspace, delivery.table.table, folder});
      break;
  }
  return command;
}

/// A command of the user's own may hold a password anywhere, so only its program is shown.
std::string shown_for(const Delivery& delivery, const Shipment& shipment) {
  if (tool_of(delivery.command) != Tool::kOwn) return shown(completed(delivery.command, delivery, shipment));
  return concat(shown({delivery.command.front()}), " ... for ", shown({shipment.folder}));
}

/// sstableloader ends with status 0 even if it has passed over every file, so what it prints has to be read too.
bool admits_failure(std::string line) {
  std::erase(line, ' ');
  return line == "Totalfilestransferred:0" || line.starts_with("Skippingfile") ||
         line.starts_with("Somedirectoriesfailedtoimport");
}

/// Returns what went wrong, or nothing.
std::string run_import(engine::Context& context, const Words& words) {
  std::string admission;
  const auto note = [&](const std::string& line) {
    context.note(line);
    if (admission.empty() && admits_failure(line))
      admission = concat("it said ", quote(line.substr(line.find_first_not_of(' '))));
  };
  const std::string failure = run_command(words, note, [&] { return context.cancelled(); });
  return failure.empty() ? admission : failure;
}

void print_next_commands(engine::Context& context, const Delivery& delivery, const std::vector<Shipment>& shipments) {
  const auto nodetool = [&](const Shipment& shipment) {
    return shown(completed({"nodetool"}, delivery, {.folder = shipment.folder}));
  };
  if (delivery.split) {
    for (const Shipment& shipment : shipments) {
      context.note(concat("on ", shipment.node, ", with its folder there, run: ", nodetool(shipment)));
    }
    return;
  }
  Words loader{"sstableloader"};
  if (!delivery.user.empty()) loader.insert(loader.end(), {"-u", delivery.user, "-pw", ""});
  context.note(concat("to load them, run: ", shown(completed(loader, delivery, shipments[0]))));
  if (delivery.nodes <= 1 && !delivery.has_views) {
    context.note(
        concat(delivery.nodes == 1 ? "or, on the node" : "or, on a cluster's only node", ": ", nodetool(shipments[0])));
  }
}

}  // namespace

Shipment whole_shipment(const std::filesystem::path& root, const TableName& table) {
  return {.folder = root / table.keyspace / table.table, .share = {cql::TokenRange()}};
}

std::vector<Shipment> shipments_by_replica(const std::filesystem::path& root, const TableName& table,
                                           const cluster::Ring& ring) {
  std::map<std::pair<std::string, uint16_t>, sstable::Share> shares;
  for (const cluster::Ring::Range& range : ring.ranges()) {
    const cluster::Route& replicas = ring.replica_sets()[range.replica_set];
    if (replicas->empty()) throw Error(concat("keyspace ", table.keyspace, " has no replicas"));
    for (const cluster::HostPtr& host : *replicas)
      shares[{host->address.host, host->address.port}].push_back(range.tokens);
  }
  std::vector<Shipment> shipments;
  for (auto& [address, share] : shares) {
    const auto& [host, port] = address;
    const bool shared_host = std::ranges::count(shares, host, [](const auto& entry) { return entry.first.first; }) > 1;
    const std::string name = shared_host ? concat(host, '_', port) : host;
    shipments.push_back({whole_shipment(root / name, table).folder, host, std::move(share)});
  }
  return shipments;
}

void Delivery::check() const {
  const std::string use_loader = "import the whole folder with sstableloader, which streams to every replica and view";
  if (split && has_views) {
    throw option_error("split_by_replica", concat("nodetool import would not update the views of ", table.text()),
                       use_loader);
  }
  if (command.empty()) return;
  const auto refuse = [](std::string message, std::string hint = {}) {
    throw option_error("import_with", std::move(message), std::move(hint));
  };
  if (!is_program(command[0])) refuse(concat("there is no program ", quote(command[0]), " to import with"));
  const Tool tool = tool_of(command);
  if (tool == Tool::kLoader && split) refuse("sstableloader finds the replicas itself", "leave out split_by_replica");
  if (tool == Tool::kLoader && contact_points.empty() && !has_word(command, {"-d", "--nodes"})) {
    refuse("sstableloader needs a node's address", "add -d HOST to the command");
  }
  if (tool != Tool::kNodetool) return;
  if (has_views) refuse(concat("nodetool import would not update the views of ", table.text()), use_loader);
  if (nodes > 1 && !split) {
    refuse(concat("nodetool import fills one node, and this cluster has ", nodes),
           concat("set split_by_replica, or ", use_loader));
  }
}

void Delivery::deliver(engine::Context& context, const std::vector<Shipment>& shipments) const {
  if (has_vector_fields && !split && (command.empty() || tool_of(command) == Tool::kLoader)) {
    context.note(
        "a user type of this cluster holds a vector, and so sstableloader 5.0 streams nothing, yet reports no failure. "
        "Use nodetool import, with split_by_replica if there are several nodes");
  }
  if (command.empty()) {
    print_next_commands(context, *this, shipments);
    return;
  }
  for (auto shipment = shipments.begin(); shipment != shipments.end(); ++shipment) {
    context.note("running " + shown_for(*this, *shipment));
    const std::string failure = run_import(context, completed(command, *this, *shipment));
    if (failure.empty()) continue;
    std::vector<std::string> left;
    for (; shipment != shipments.end(); ++shipment) left.push_back(shown_for(*this, *shipment));
    throw Error(concat("the import failed: ", failure),
                concat("the SSTables are complete. What is left to run: ", join(left, "; ")));
  }
  context.note(concat("imported into ", table.text()));
}

}  // namespace headrace::steps
