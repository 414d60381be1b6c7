#include "cluster/cluster.hpp"

#include <algorithm>
#include <cstdlib>

#include "cluster/dispatcher.hpp"

namespace headrace::cluster {

Cluster::Cluster(Config config) : dispatcher_(std::make_unique<Dispatcher>(std::move(config))) {}

Cluster::~Cluster() = default;

const Config& Cluster::config() const { return dispatcher_->pool().facts().config; }

const std::string& Cluster::name() const { return dispatcher_->pool().facts().name; }

const std::string& Cluster::partitioner() const { return dispatcher_->pool().facts().partitioner; }

const std::string& Cluster::datacenter() const { return dispatcher_->pool().facts().datacenter; }

int Cluster::protocol_version() const { return dispatcher_->pool().facts().version; }

const Limits& Cluster::limits() const { return dispatcher_->pool().facts().limits; }

std::vector<HostPtr> Cluster::hosts() const { return dispatcher_->pool().hosts(); }

int Cluster::local_nodes() const {
  return std::max(1, static_cast<int>(std::ranges::count(hosts(), datacenter(), &Host::datacenter)));
}

bool Cluster::release_at_least(int major, int minor) const {
  return std::ranges::all_of(hosts(), [&](const HostPtr& host) {
    char* dot = nullptr;
    const long first = std::strtol(host->release.c_str(), &dot, 10);
    const long second = *dot == '.' ? std::strtol(dot + 1, nullptr, 10) : 0;
    return host->release.empty() || first > major || (first == major && second >= minor);
  });
}

std::vector<std::string> Cluster::unreachable() const {
  std::vector<std::string> troubles;
  dispatcher_->loop().run([&] { troubles = dispatcher_->pool().troubles(); });
  return troubles;
}

}  // namespace headrace::cluster
