#pragma once

#include <string>

#include "base/error.hpp"
#include "cluster/schema.hpp"
#include "steps/cassandra/connection.hpp"

namespace headrace::steps {

struct DescribedTable {
  cluster::Table table;
  bool has_views = false;
};

/// Reads a table from a file of CQL, such as DESCRIBE prints. It heeds CREATE TABLE, CREATE TYPE and USE, and refuses a
/// file that alters the table or its types. Parts of `name` may be empty if the file leaves no choice. Throws
/// Error.
DescribedTable read_schema_file(const std::string& path, const TableName& name);

/// Such a table stores its rows in another shape than its statement gives them.
Error compact_storage_error();

}  // namespace headrace::steps
