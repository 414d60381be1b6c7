#include "steps/cassandra/sstables/schema_file.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "cluster/small_file.hpp"
#include "steps/cassandra/cql_text.hpp"

namespace headrace::steps {
namespace {

using Kind = cluster::Column::Kind;

/// Walks one statement.
class Tokens {
 public:
  explicit Tokens(std::span<const CqlToken> tokens) : rest_(tokens) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  /// Passes these words, if they come next.
  bool accept(std::initializer_list<std::string_view> words) {
    if (rest_.size() < words.size() || !std::ranges::equal(rest_.first(words.size()), words, &CqlToken::is))
      return false;
    rest_ = rest_.subspan(words.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept({word})) throw unexpected(word);
  }

  void expect_end() const {
    if (!at_end()) throw unexpected("a semicolon");
  }

  std::string name() {
    std::string name = at_end() ? "" : rest_.front().name();
    if (name.empty()) throw unexpected("a name");
    rest_ = rest_.subspan(1);
    return name;
  }

  TableName qualified_name(const std::string& keyspace) {
    std::string first = name();
    return accept({"."}) ? TableName{std::move(first), name()} : TableName{keyspace, std::move(first)};
  }

  /// Names with commas between them.
  std::vector<std::string> names() {
    std::vector<std::string> names{name()};
    while (accept({","})) names.push_back(name());
    return names;
  }

  /// The text, without spaces and comments, up to the first of `ends` that lies outside all brackets.
  std::string text_until(std::initializer_list<std::string_view> ends) {
    std::string text;
    for (int depth = 0; !at_end(); rest_ = rest_.subspan(1)) {
      const CqlToken& token = rest_.front();
      const auto is = [&](std::string_view word) { return token.is(word); };
      if (depth == 0 && std::ranges::any_of(ends, is)) break;
      depth += (is("(") || is("<") || is("{") ? 1 : 0) - (is(")") || is(">") || is("}") ? 1 : 0);
      if (token.kind == CqlToken::Kind::kWord && !text.empty() && std::isalnum(text.back() & 0xFF) != 0) text += ' ';
      text += token.text;
    }
    return text;
  }

 private:
  [[nodiscard]] Error unexpected(std::string_view wanted) const {
    return Error(concat("expected ", wanted, ", but found ", at_end() ? "the end" : quote(rest_.front().text)));
  }

  std::span<const CqlToken> rest_;
};

/// A CREATE TABLE or CREATE TYPE. Only those that the table needs are read past their name.
struct Definition {
  TableName name;
  Tokens body;
  const char* start;
};

class SchemaFile {
 public:
  SchemaFile(std::string path, const TableName& wanted) : path_(std::move(path)), wanted_(wanted) {}

  DescribedTable read() {
    text_ = cluster::read_small_file(path_, "the schema file");
    if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
    try {
      tokens_ = cql_tokens(text_);
      for (auto start = tokens_.begin(); start < tokens_.end();) {
        const auto end = std::find_if(start, tokens_.end(), [](const CqlToken& token) { return token.is(";"); });
        statement_ = start->text.data();
        note_statement(Tokens({start, end}));
        start = end == tokens_.end() ? end : end + 1;
      }
      statement_ = nullptr;
      const Definition& chosen = choose_table();
      return {read_table(chosen), viewed_.contains({chosen.name.keyspace, chosen.name.table})};
    } catch (const Error& error) {
      const int line = statement_ == nullptr ? 0 : 1 + static_cast<int>(std::count(text_.c_str(), statement_, '\n'));
      throw Error(error.diagnostic().message, error.diagnostic().hint, {.file = path_, .line = line});
    }
  }

 private:
  void note_statement(Tokens tokens) {
    if (tokens.accept({"use"})) {
      used_keyspace_ = tokens.name();
      return;
    }
    const bool creates = tokens.accept({"create"});
    const bool alters = !creates && tokens.accept({"alter"});
    if (!creates && !alters && !tokens.accept({"drop"})) return;
    const std::string& keyspace = used_keyspace_.empty() ? wanted_.keyspace : used_keyspace_;
    if (creates && tokens.accept({"materialized", "view"})) {
      tokens.accept({"if", "not", "exists"});
      const TableName view = tokens.qualified_name(keyspace);
      tokens.text_until({"from"});
      tokens.expect("from");
      viewed_.emplace(view.keyspace, tokens.qualified_name(keyspace).table);
      return;
    }
    const bool is_type = tokens.accept({"type"});
    if (!is_type && !tokens.accept({"table"}) && !tokens.accept({"columnfamily"})) return;
    const bool conditional = tokens.accept({"if", "not", "exists"}) || tokens.accept({"if", "exists"});
    const TableName name = tokens.qualified_name(keyspace);

    auto& definitions = is_type ? types_ : tables_;
    const auto key = std::pair(name.keyspace, name.table);
    if (alters) {
      (is_type ? altered_types_ : altered_tables_)[key] = statement_;
    } else if (!creates) {
      definitions.erase(key);
    } else if (!definitions.emplace(key, Definition{name, tokens, statement_}).second && !conditional) {
      throw Error(concat(name.table, " is created twice"));
    }
  }

  [[nodiscard]] const Definition& choose_table() const {
    const Definition* chosen = nullptr;
    std::vector<std::string> names;
    for (const auto& [key, table] : tables_) {
      names.push_back(table.name.keyspace.empty() ? table.name.table : table.name.text());
      if (!wanted_.keyspace.empty() && table.name.keyspace != wanted_.keyspace) continue;
      if (!wanted_.table.empty() && table.name.table != wanted_.table) continue;
      if (chosen != nullptr) throw Error("it creates several tables", "name one with the option table");
      chosen = &table;
    }
    if (chosen == nullptr) {
      throw Error(concat("it has no CREATE TABLE", wanted_.table.empty() ? "" : concat(" for ", wanted_.text())),
                  names.empty() ? "" : concat("its tables are ", quote(join(names))));
    }
    if (chosen->name.keyspace.empty()) {
      throw Error(concat("nothing names the keyspace of table ", chosen->name.table), "give table as keyspace.name");
    }
    return *chosen;
  }

  using Key = std::pair<std::string, std::string>;

  void refuse_if_altered(const std::map<Key, const char*>& altered, const Key& key) {
    const auto found = altered.find(key);
    if (found == altered.end()) return;
    statement_ = found->second;
    throw Error(concat("ALTER of ", key.second, " is not understood here"), "use what DESCRIBE prints for it now");
  }

  cql::Type read_type(Tokens& tokens, const std::string& keyspace) {
    const std::string text = tokens.text_until({",", ")", "static", "primary", "masked"});
    return cql::parse_type(text, [&](const std::string& name) { return user_type({keyspace, name}); });
  }

  std::optional<cql::Type> user_type(const Key& key) {
    if (const auto known = read_types_.find(key); known != read_types_.end()) return known->second;
    // While a type is being read it is unknown, so it cannot hold itself.
    const auto definition = types_.extract(key);
    if (definition.empty()) return {};
    refuse_if_altered(altered_types_, key);
    if (++type_depth_ > cql::kMaxTypeDepth) throw Error(concat("types nest more than ", cql::kMaxTypeDepth, " deep"));
    const char* user = std::exchange(statement_, definition.mapped().start);

    cql::Type type{.kind = cql::Kind::kUserType, .keyspace = key.first, .name = key.second};
    Tokens tokens = definition.mapped().body;
    tokens.expect("(");
    while (!tokens.accept({")"})) {
      type.fields.push_back(tokens.name());
      type.elements.push_back(read_type(tokens, key.first));
      tokens.accept({","});
    }
    tokens.expect_end();
    statement_ = user;
    --type_depth_;
    return read_types_[key] = type;
  }

  cluster::Table read_table(const Definition& definition) {
    refuse_if_altered(altered_tables_, {definition.name.keyspace, definition.name.table});
    statement_ = definition.start;
    cluster::Table table{.keyspace = definition.name.keyspace, .name = definition.name.table};
    Tokens tokens = definition.body;
    std::vector<std::string> key;
    const auto set_key = [&](std::vector<std::string> partition_key) {
      if (!key.empty()) throw Error("the table has two primary keys");
      key = std::move(partition_key);
      table.partition_key_size = key.size();
    };

    tokens.expect("(");
    while (!tokens.accept({")"})) {
      if (tokens.accept({"primary", "key", "("})) {
        const bool several = tokens.accept({"("});
        set_key(several ? tokens.names() : std::vector{tokens.name()});
        if (several) tokens.expect(")");
        while (tokens.accept({","})) key.push_back(tokens.name());
        tokens.expect(")");
      } else {
        cluster::Column column{.name = tokens.name()};
        column.type = read_type(tokens, table.keyspace);
        if (tokens.accept({"static"})) column.kind = Kind::kStatic;
        if (tokens.accept({"masked"})) tokens.text_until({",", ")", "primary"});
        if (tokens.accept({"primary", "key"})) set_key({column.name});
        table.columns.push_back(std::move(column));
      }
      tokens.accept({","});
    }
    order_columns(key, table);
    for (bool more = tokens.accept({"with"}); more; more = tokens.accept({"and"})) read_option(tokens, table);
    tokens.expect_end();
    return table;
  }

  static void order_columns(const std::vector<std::string>& key, cluster::Table& table) {
    if (key.empty()) throw Error("the table has no primary key");
    auto& columns = table.columns;
    std::ranges::sort(columns, {}, &cluster::Column::name);
    if (const auto twice = std::ranges::adjacent_find(columns, {}, &cluster::Column::name); twice != columns.end()) {
      throw Error(concat("the table has two columns ", quote(twice->name)));
    }
    auto next = columns.begin();
    for (size_t i = 0; i < key.size(); ++i, ++next) {
      const auto found = std::ranges::find(next, columns.end(), key[i], &cluster::Column::name);
      if (found == columns.end()) throw Error(concat("the key's column ", quote(key[i]), " is missing or repeated"));
      if (found->type.multi_cell()) throw Error(concat("the key's column ", quote(key[i]), " must be frozen"));
      found->kind = i < table.partition_key_size ? Kind::kPartitionKey : Kind::kClustering;
      std::rotate(next, found, found + 1);
    }
    std::ranges::stable_sort(next, columns.end(), {}, &cluster::Column::kind);
    table.clustering_size = key.size() - table.partition_key_size;
  }

  static void read_option(Tokens& tokens, cluster::Table& table) {
    if (tokens.accept({"compact", "storage"})) throw compact_storage_error();
    if (tokens.accept({"clustering", "order", "by", "("})) {
      do {
        const std::string name = tokens.name();
        const auto column = std::ranges::find(table.columns, name, &cluster::Column::name);
        if (column == table.columns.end() || column->kind != Kind::kClustering) {
          throw Error(concat(quote(name), " is not a clustering column"));
        }
        column->descending = tokens.accept({"desc"});
        if (!column->descending) tokens.accept({"asc"});
      } while (tokens.accept({","}));
      tokens.expect(")");
      return;
    }
    const std::string name = tokens.name();
    tokens.expect("=");
    std::string value = tokens.text_until({"and"});
    if (name == "default_time_to_live") {
      std::erase(value, '\'');
      const auto [end, failure] = std::from_chars(value.data(), value.data() + value.size(), table.default_ttl);
      if (failure != std::errc() || *end != '\0' || table.default_ttl < 0) {
        throw Error(concat("default_time_to_live is ", quote(value), ", which is not a number of seconds"));
      }
    }
    table.options[name] = std::move(value);
  }

  std::string path_;
  const TableName& wanted_;
  std::string text_;
  std::vector<CqlToken> tokens_;
  const char* statement_ = nullptr;  ///< Where the one starts that an error would be about.
  std::string used_keyspace_;
  std::map<Key, Definition> tables_;
  std::map<Key, Definition> types_;
  std::set<Key> viewed_;
  std::map<Key, const char*> altered_tables_;
  std::map<Key, const char*> altered_types_;
  std::map<Key, cql::Type> read_types_;
  int type_depth_ = 0;
};

}  // namespace

Error compact_storage_error() {
  return Error("SSTables are not written for tables with COMPACT STORAGE", "load it over CQL, or DROP COMPACT STORAGE");
}

DescribedTable read_schema_file(const std::string& path, const TableName& name) {
  return SchemaFile(path, name).read();
}

}  // namespace headrace::steps
