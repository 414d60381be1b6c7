#pragma once

// The statements that create what the schema describes. None ends with a semicolon.

#include <cstdint>
#include <string>
#include <string_view>

#include "cluster/schema.hpp"
#include "job/value.hpp"

namespace headrace::steps {

/// Whether the type is the user type of that name, or holds it.
bool uses(const cql::Type& type, const std::string& user_type);

enum class IfExists : uint8_t { kFail, kKeep };

std::string create_keyspace_statement(const cluster::Keyspace& keyspace, IfExists if_exists = IfExists::kFail);
/// In the type's own keyspace.
std::string create_type_statement(const cql::Type& type, IfExists if_exists = IfExists::kFail);
/// With the table's clustering order and options, and then `more_options`, which is CQL.
std::string create_table_statement(const cluster::Table& table, IfExists if_exists = IfExists::kFail,
                                   std::string_view more_options = {});
std::string create_index_statement(const std::string& keyspace, const cluster::Index& index,
                                   IfExists if_exists = IfExists::kFail);

/// Reads a replication setting as users give it: a factor for `datacenter`, factors by data centre, or the whole map
/// with its `class`. Throws Error.
cluster::Replication read_replication(const job::Value& setting, const std::string& datacenter);
/// The same for a keyspace that the session is to write to. Throws Error if it has too few nodes for a quorum.
cluster::Replication read_replication(const job::Value& setting, cluster::Session& session);

}  // namespace headrace::steps
