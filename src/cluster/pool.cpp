#include "cluster/pool.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "cluster/secure_bundle.hpp"
#include "cluster/tls.hpp"

namespace headrace::cluster {
namespace {

using namespace std::chrono_literals;
using State = Connection::State;

constexpr Duration kFirstReconnect = 50ms;
constexpr Duration kLongestReconnect = 2s;
constexpr Duration kSurveyInterval = 30s;
constexpr Duration kSurveyAfterLoss = 2s;
constexpr Duration kSurveyTimeout = 15s;
/// How long the start waits for the other nodes, once one is ready. Requests find a way without them.
constexpr Duration kWaitForAll = 1s;

/// Asks one node what it knows of the cluster.
class Survey : public std::enable_shared_from_this<Survey> {
 public:
  using Done = std::function<void(std::expected<Topology, Failure>)>;

  static void start(std::shared_ptr<Connection> connection, Done done) {
    const auto survey = std::make_shared<Survey>();
    survey->connection_ = std::move(connection);
    survey->done_ = std::move(done);
    survey->ask("local WHERE key = 'local'", &Survey::local_);
    survey->ask("peers_v2", &Survey::peers_);
  }

 private:
  void ask(const std::string& table, std::optional<Reply> Survey::* answer) {
    auto request = std::make_unique<cql::Request>(cql::Request::query("SELECT * FROM system." + table));
    request->consistency = cql::Consistency::kOne;
    const cql::Request& kept = *request;
    connection_->send(kept, true, kSurveyTimeout,
                      [self = shared_from_this(), answer, request = std::move(request)](Reply reply) {
                        (*self).*answer = std::move(reply);
                        if (self->local_ && self->peers_) self->conclude();
                      });
  }

  void conclude() {
    if (!*peers_ && peers_->error().error && connection_->state() == State::kReady &&
        !std::exchange(asked_older_table_, true)) {
      peers_.reset();
      return ask("peers", &Survey::peers_);
    }
    done_(topology());
  }

  std::expected<Topology, Failure> topology() {
    if (!*local_) return std::unexpected(local_->error());
    if (!*peers_) return std::unexpected(peers_->error());
    try {
      const std::vector<cql::Row> local = cql::rows_of(**local_);
      if (local.empty()) throw Error("its table system.local is empty");
      return read_topology(local.front(), cql::rows_of(**peers_), connection_->endpoint().address);
    } catch (const Error& error) {
      return std::unexpected(Failure{.message = error.diagnostic().message});
    }
  }

  std::shared_ptr<Connection> connection_;
  Done done_;
  std::optional<Reply> local_;
  std::optional<Reply> peers_;
  bool asked_older_table_ = false;
};

bool is_keyspaces_host(const Address& address) {
  return (address.host.starts_with("cassandra.") || address.host.starts_with("cassandra-fips.")) &&
         (address.host.contains(".amazonaws.com") || address.host.ends_with(".api.aws"));
}

}  // namespace

bool Pool::Node::connected() const {
  return std::ranges::any_of(connections, [](const auto& connection) { return connection->state() == State::kReady; });
}

std::string Pool::Node::trouble_text() const { return concat(endpoints.front().address.text(), ": ", trouble.message); }

Pool::Pool(EventLoop& loop, Config config) : loop_(loop), facts_{.config = std::move(config)} {
  Config& settings = facts_.config;
  facts_.datacenter = settings.datacenter;
  if (!settings.secure_bundle.empty()) {
    const SecureBundle bundle = open_secure_bundle(settings.secure_bundle, settings.connect_timeout);
    tls_ = bundle.tls;
    proxy_ = bundle.proxy;
    for (const std::string& id : bundle.host_ids) contacts_.push_back({proxy_->address, id, proxy_->certificate_names});
    if (facts_.datacenter.empty()) facts_.datacenter = bundle.datacenter;
    if (!settings.service) settings.service = Service::kAstra;
  } else {
    if (settings.tls) tls_ = std::make_shared<TlsContext>(*settings.tls);
    for (const Address& address : settings.contact_points) contacts_.push_back(endpoint_of(address));
    if (!settings.service && std::ranges::any_of(settings.contact_points, is_keyspaces_host)) {
      settings.service = Service::kKeyspaces;
    }
  }
  if (contacts_.empty()) throw Error("the connection names no host");

  // Protocol v5 has no Snappy, and only Cassandra itself has v5.
  if (settings.compression == cql::Compression::kSnappy ||
      settings.service.value_or(Service::kCassandra) != Service::kCassandra) {
    facts_.version = 4;
  }
  if (settings.protocol_version != 0) facts_.version = settings.protocol_version;
}

/// A discovered node is known by its IP address alone, which many certificates lack. Whoever holds a certificate for a
/// contact point is trusted with the whole cluster already, so those names serve as well.
Endpoint Pool::endpoint_of(const Address& address) const {
  const Config& config = facts_.config;
  if (config.tls && !config.tls->server_name.empty())
    return {address, config.tls->server_name, {config.tls->server_name}};
  Endpoint endpoint{address, {}, {address.host}};
  if (!std::ranges::contains(config.contact_points, address)) {
    for (const Address& contact : config.contact_points) endpoint.certificate_names.push_back(contact.host);
  }
  return endpoint;
}

Pool::~Pool() {
  // A survey and its connection keep each other alive.
  for (const auto& connection : connections()) connection->drop();
}

std::vector<std::shared_ptr<Connection>> Pool::connections() const {
  std::vector<std::shared_ptr<Connection>> all;
  if (first_connection_) all.push_back(first_connection_);
  for (const Node& node : nodes_) all.insert(all.end(), node.connections.begin(), node.connections.end());
  return all;
}

std::shared_ptr<Connection> Pool::open(const Endpoint& endpoint, bool known_node) {
  Connection::Settings settings{
      .config = facts_.config, .tls = tls_.get(), .version = facts_.version, .changed = [this](Connection& which) {
        changed(which);
      }};
  // The hosted services answer from behind balancers, where a host id says nothing.
  const Service service = facts_.limits.service;
  if (known_node && service != Service::kKeyspaces && service != Service::kAstra) {
    settings.accepts = [this](const std::string& id) {
      return std::ranges::any_of(nodes_, [&](const Node& node) { return node.host && node.host->id == id; });
    };
  }
  auto connection = std::make_shared<Connection>(loop_, endpoint, std::move(settings));
  connection->limit_rate(facts_.limits.requests_per_second);
  return connection;
}

void Pool::start() {
  std::promise<void> promise;
  std::future<void> started = promise.get_future();
  loop_.post([this, promise = std::move(promise)]() mutable {
    starting_ = std::move(promise);
    first_connection_ = open(contacts_.front());
  });
  started.get();
}

void Pool::finish_start(std::optional<Error> error) {
  std::promise<void> promise = *std::exchange(starting_, std::nullopt);
  first_connection_.reset();
  error ? promise.set_exception(std::make_exception_ptr(*std::move(error))) : promise.set_value();
}

/// Contact points are tried in the order given, so that the same one decides the data centre every time.
void Pool::contact_changed(Connection& connection) {
  if (connection.state() == State::kReady) {
    return Survey::start(first_connection_, [this, asked = first_connection_](std::expected<Topology, Failure> found) {
      if (asked != first_connection_) return;
      found ? settle(*found) : try_next_contact({"cannot learn of the cluster: " + found.error().message});
    });
  }
  if (connection.ending() == Connection::Ending::kVersionRefused && facts_.config.protocol_version == 0 &&
      facts_.version > cql::kOldestVersion) {
    --facts_.version;
    first_connection_ = open(connection.endpoint());
    return;
  }
  try_next_contact(connection.why_closed());
}

void Pool::try_next_contact(const Diagnostic& why) {
  contact_troubles_.push_back(concat(first_connection_->endpoint().address.text(), ": ", why.message));
  // Trying a wrong password on every node could lock the account.
  if (first_connection_->ending() == Connection::Ending::kLoginRefused) {
    return finish_start(Error("cannot connect to " + contact_troubles_.back(), why.hint));
  }
  if (contact_troubles_.size() == contacts_.size()) {
    return finish_start(Error("cannot connect to " + join(contact_troubles_, "; "), why.hint));
  }
  first_connection_ = open(contacts_[contact_troubles_.size()]);
}

void Pool::settle(const Topology& topology) {
  const Host& answered = topology.hosts.front();
  if (facts_.datacenter.empty()) facts_.datacenter = answered.datacenter;
  std::set<std::string> datacenters;
  for (const Host& host : topology.hosts) datacenters.insert(host.datacenter);
  if (!datacenters.contains(facts_.datacenter)) {
    return finish_start(Error("the cluster has no data centre " + quote(facts_.datacenter),
                              "it has " + join(std::vector(datacenters.begin(), datacenters.end()))));
  }
  facts_.name = topology.name;
  facts_.partitioner = topology.partitioner;
  facts_.limits = limits_of(facts_.config.service.value_or(topology.service), facts_.version);
  facts_.limits.request_bytes = facts_.config.max_request_bytes;

  const std::shared_ptr<Connection> first = std::exchange(first_connection_, nullptr);
  first->limit_rate(facts_.limits.requests_per_second);
  entrances_[answered.id].push_back(first->endpoint());
  for (size_t i = 0; i < contacts_.size() && !proxy_; ++i) {
    if (i == contact_troubles_.size()) continue;
    const auto known = std::ranges::find(topology.hosts, contacts_[i].address, &Host::address);
    if (known != topology.hosts.end()) {
      entrances_[known->id].push_back(contacts_[i]);
    } else {
      nodes_.push_back({.endpoints = {contacts_[i]}});
    }
  }
  adopt(topology);
  for (Node& node : nodes_) {
    if (node.host && node.host->id == answered.id) node.connections.push_back(first);
  }
  settled_at_ = Clock::now();
  next_survey_ = settled_at_ + kSurveyInterval;
  reconnect(settled_at_);
  check_started(settled_at_);
}

void Pool::check_started(Clock::time_point now) {
  if (!starting_ || first_connection_) return;
  const bool all_tried = std::ranges::all_of(
      nodes_, [](const Node& node) { return node.failures > 0 || (node.host && node.connected()); });
  if (any_connection()) {
    if (all_tried || now - settled_at_ > kWaitForAll) finish_start(std::nullopt);
  } else if (all_tried) {
    finish_start(Error(concat("cannot connect to any node of data centre ", quote(facts_.datacenter), ": ",
                              nodes_.empty() ? "none is a contact point" : join(troubles(), "; "))));
  }
}

void Pool::changed(Connection& connection) {
  if (&connection == first_connection_.get()) return contact_changed(connection);
  const std::shared_ptr<Connection> shared = connection.shared_from_this();
  const auto node =
      std::ranges::find_if(nodes_, [&](const Node& each) { return std::ranges::contains(each.connections, shared); });
  if (node == nodes_.end()) return;

  const Clock::time_point now = Clock::now();
  if (connection.state() == State::kClosed) {
    std::erase(node->connections, shared);
    if (node->failures == 0) next_survey_ = std::min(next_survey_, now + kSurveyAfterLoss);
    node->trouble = connection.why_closed();
    node->retry_at = now + std::min(kFirstReconnect * (1 << std::min(node->failures, 10)), kLongestReconnect);
    ++node->failures;
  } else if (node->host) {
    node->failures = 0;
  } else {
    identify(shared);
  }
  check_started(now);
}

/// Learns which node a contact point leads to, since the address that the node gives for itself may be out of reach.
void Pool::identify(const std::shared_ptr<Connection>& connection) {
  Survey::start(connection, [this, connection](const std::expected<Topology, Failure>& found) {
    std::erase_if(nodes_, [&](const Node& node) { return std::ranges::contains(node.connections, connection); });
    if (found) {
      entrances_[found->hosts.front().id].push_back(connection->endpoint());
      update_nodes();
      reconnect(Clock::now());
    } else if (connection->state() == State::kReady) {
      nodes_.push_back(
          {.endpoints = {connection->endpoint()}, .failures = 1, .retry_at = Clock::now() + kLongestReconnect});
    }
    check_started(Clock::now());
  });
}

void Pool::adopt(const Topology& topology) {
  std::vector<HostPtr> hosts;
  for (const Host& host : topology.hosts) hosts.push_back(std::make_shared<const Host>(host));
  std::ranges::sort(hosts, {}, &Host::id);
  {
    const std::scoped_lock lock(hosts_mutex_);
    hosts_ = std::move(hosts);
  }
  update_nodes();
}

void Pool::update_nodes() {
  std::set<std::string> wanted;
  for (const HostPtr& host : hosts()) {
    const auto entrance = entrances_.find(host->id);
    const bool is_contact = entrance != entrances_.end();
    if (host->datacenter != facts_.datacenter || (!is_contact && !facts_.config.discover)) continue;
    wanted.insert(host->id);

    auto node = std::ranges::find_if(nodes_, [&](const Node& each) { return each.host && each.host->id == host->id; });
    if (node == nodes_.end()) node = nodes_.emplace(nodes_.end());
    node->host = host;
    if (is_contact) {
      node->endpoints = entrance->second;
    } else {
      node->endpoints = {proxy_ ? Endpoint{proxy_->address, host->id, proxy_->certificate_names}
                                : endpoint_of(host->address)};
    }
  }
  // A node that has left goes only once its connections have, so that no request in flight is cut off.
  std::erase_if(nodes_,
                [&](const Node& node) { return node.host && !wanted.contains(node.host->id) && !node.connected(); });
}

void Pool::reconnect(Clock::time_point now) {
  for (Node& node : nodes_) {
    const size_t wanted = node.host ? facts_.config.connections : 1;
    while (node.connections.size() < wanted && node.retry_at <= now) {
      node.connections.push_back(open(node.endpoints[node.failures % node.endpoints.size()], node.host != nullptr));
    }
  }
}

void Pool::tick(Clock::time_point now) {
  for (const auto& connection : connections()) connection->tick(now);

  reconnect(now);
  check_started(now);
  if (now < next_survey_) return;
  if (const std::optional<Target> target = choose(nullptr, nullptr)) {
    next_survey_ = now + kSurveyInterval;
    Survey::start(target->connection, [this](const std::expected<Topology, Failure>& found) {
      if (found) adopt(*found);
    });
  }
}

std::optional<Pool::Target> Pool::choose(const Route& route, const HostPtr& avoid, bool steady) {
  const Node* best_node = nullptr;
  const std::shared_ptr<Connection>* best = nullptr;
  std::tuple<bool, bool, ptrdiff_t, size_t> best_rank;
  ++turn_;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[(turn_ + i) % nodes_.size()];
    if (!node.host) continue;
    const bool avoided = avoid && avoid->id == node.host->id;
    const ptrdiff_t place = route ? std::ranges::find(*route, node.host->id, &Host::id) - route->begin() : 0;
    const bool off_route = route && place == std::ssize(*route);
    for (const auto& connection : node.connections) {
      if (!connection->can_send()) continue;
      const std::tuple rank(avoided, off_route, steady ? place : 0, connection->in_flight());
      if (best != nullptr && rank >= best_rank) continue;
      std::tie(best_node, best, best_rank) = std::tuple(&node, &connection, rank);
    }
  }
  if (best == nullptr) return std::nullopt;
  return Target{*best, best_node->host};
}

std::vector<HostPtr> Pool::hosts() const {
  const std::scoped_lock lock(hosts_mutex_);
  return hosts_;
}

std::optional<bool> Pool::is_up(const std::string& host_id) const {
  for (const Node& node : nodes_) {
    if (!node.host || node.host->id != host_id || (!node.connected() && node.failures == 0)) continue;
    return std::ranges::any_of(node.connections, &Connection::alive);
  }
  return std::nullopt;
}

bool Pool::any_connection() const {
  return std::ranges::any_of(nodes_, [](const Node& node) { return node.host && node.connected(); });
}

std::vector<std::string> Pool::troubles() const {
  std::vector<std::string> lines;
  for (const Node& node : nodes_) {
    if (!node.connected() && !node.trouble.message.empty()) lines.push_back(node.trouble_text());
  }
  return lines;
}

}  // namespace headrace::cluster
