#include "cluster/topology.hpp"

#include <charconv>
#include <set>

#include "base/text.hpp"

namespace headrace::cluster {
namespace {

Host read_host(const cql::Row& row, Address address, bool murmur3) {
  Host host{.id = uuid_text(row.text("host_id")),
            .address = std::move(address),
            .datacenter = row.text("data_center"),
            .rack = row.text("rack"),
            .release = row.text("release_version")};
  if (!murmur3) return host;
  for (const std::string& text : row.elements("tokens")) {
    cql::Token token = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), token).ec == std::errc()) host.tokens.push_back(token);
  }
  return host;
}

Address address_of_peer(const cql::Row& peer, uint16_t default_port) {
  const auto port = static_cast<uint16_t>(peer.integer("native_port"));
  Address address{.port = port != 0 ? port : default_port};
  // A node that listens on every interface gives all zeros for its address.
  for (const char* column : {"native_address", "rpc_address", "peer"}) {
    const std::string ip = peer.text(column);
    if (address.host.empty() && ip.find_first_not_of('\0') != std::string::npos) address.host = ip_text(ip);
  }
  return address;
}

Service service_of(const cql::Row& local) {
  if (local.text("cluster_name") == "Amazon Keyspaces") return Service::kKeyspaces;
  return local.cell("supported_features") ? Service::kScylla : Service::kCassandra;
}

}  // namespace

Topology read_topology(const cql::Row& local, const std::vector<cql::Row>& peers, const Address& address) {
  Topology topology{local.text("cluster_name"), local.text("partitioner"), service_of(local)};
  const bool murmur3 = topology.partitioner.ends_with("Murmur3Partitioner");
  topology.hosts.push_back(read_host(local, address, murmur3));

  // The row of a node that is joining or has left can lack its fields, or repeat another's id.
  std::set<std::string> ids = {topology.hosts.front().id, ""};
  for (const cql::Row& row : peers) {
    Host peer = read_host(row, address_of_peer(row, address.port), murmur3);
    if (peer.address.host.empty() || peer.datacenter.empty() || !ids.insert(peer.id).second) continue;
    topology.hosts.push_back(std::move(peer));
  }
  return topology;
}

std::string uuid_text(std::string_view bytes) {
  if (bytes.size() != 16) return {};
  std::string text = hex_digits(bytes);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

}  // namespace headrace::cluster
