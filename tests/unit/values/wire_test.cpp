#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "conversions.hpp"
#include "values/fields.hpp"
#include "values/order.hpp"

namespace headrace::values {
namespace {

void expect_ascending(std::string_view type, const std::vector<std::string>& values) {
  for (size_t i = 0; i < values.size(); ++i) {
    EXPECT_LT(compare(type_of(type), "", wire_of(type, values[i])), 0);
    for (size_t j = 0; j < values.size(); ++j) {
      EXPECT_EQ(compare(type_of(type), wire_of(type, values[i]), wire_of(type, values[j])) <=> 0, i <=> j)
          << values[i] << " and " << values[j];
    }
  }
}

TEST(Order, IsCassandras) {
  expect_ascending("varint", {"-1e30", "-257", "-256", "-129", "-1", "0", "127", "128", "1e30"});
  expect_ascending("decimal", {"-1E+9", "-1.5", "-1E-99", "0.0", "0.099", "0.1", "9.99", "1E+1", "1E+2000000000"});
  expect_ascending("double", {"-Infinity", "-1", "-0.0", "0", "Infinity", "NaN"});
  expect_ascending("text", {"A", "a", "ab", "é"});
  expect_ascending("date", {"1969-12-31", "1970-01-01"});
  expect_ascending("timeuuid", {"ffffffff-0000-1000-8000-000000000000", "00000000-0001-1000-8080-000000000000",
                                "00000000-0001-1000-807f-000000000000"});
  expect_ascending("uuid", {"ffffffff-0000-1000-807f-000000000000", "ffffffff-0000-1000-8080-000000000000",
                            "00000000-0001-1000-8000-000000000000", "00000000-0000-4000-8000-000000000000"});
  expect_ascending("tuple<int,int>", {"[null,5]", "[-1,null]", "[-1,0]"});
  expect_ascending("list<int>", {"[]", "[-1,9]", "[0]", "[0,0]"});
  EXPECT_EQ(compare(type_of("decimal"), wire_of("decimal", "1.0"), wire_of("decimal", "1.00")), 0);
}

TEST(Decoder, ReportsZeroLengthValues) {
  for (const char* type : {"int", "timestamp", "boolean", "uuid", "decimal", "varint", "inet", "list<int>", "dims"}) {
    const std::vector<Cell> cells = {Cell(), Cell("")};
    const ArrowColumn column = Decoder("x", type_of(type)).decode(cells);
    ASSERT_EQ(column.problems.size(), 1U) << type;
    EXPECT_EQ(column.problems[0].row, 1);
    EXPECT_TRUE(column.problems[0].reason.contains("zero-length"));
    EXPECT_EQ(column.array->null_count(), 2);
  }
}

TEST(Decoder, BlamesTheRowOfABadElement) {
  const std::string good = wire_of("list<int>", "[1,2]");
  const std::string empty_element = wire_of("list<text>", R"([""])");
  const std::vector<Cell> cells = {good, Cell(), empty_element, good};
  const ArrowColumn column = Decoder("x", type_of("list<int>")).decode(cells);
  ASSERT_EQ(column.problems.size(), 1U);
  EXPECT_EQ(column.problems[0].row, 2);
  EXPECT_EQ(column.array->null_count(), 2);
}

TEST(Decoder, GivesNullForFieldsAddedSinceTheValueWasWritten) {
  EXPECT_EQ(wire_text(type_of("dims"), wire_of("tuple<int>", "[4]")), R"({"w":4,"h":null,"Tags":null})");
}

TEST(Conversions, SurviveDamagedInput) {
  const std::vector<std::pair<std::string, std::string>> samples = {
      {"map<text,frozen<dims>>", R"({"a\u00e9":{"w":1,"Tags":["x","y"]},'b':{}})"},
      {"tuple<decimal,duration,vector<varint,2>,time>", "(-1.50e3, P1DT2.5S, [1, 12345678901234567890123], 9:30 pm)"},
      {"timestamp", "Thu, 04 Mar 2027 10:00:00.250 +01:00"},
      {"set<double>", "{1e5, '1 234.5', NaN}"}};
  std::mt19937 random(1);
  const auto damaged = [&](std::string bytes) {
    const size_t place = random() % bytes.size();
    return bytes.replace(place, random() % 3, random() % 3, random() % 2 ? bytes[random() % bytes.size()] : random());
  };
  for (const auto& [type, text] : samples) {
    const std::string wire = wire_of(type, text);
    for (int i = 0; i < 2000; ++i) {
      const std::string standard = trip(type, damaged(text));
      if (!standard.starts_with('!')) {
        EXPECT_EQ(trip(type, standard), standard);
      }
      const std::string bytes = damaged(wire);
      EXPECT_TRUE(Decoder("x", type_of(type)).decode(std::vector<Cell>{bytes}).array->ValidateFull().ok());
    }
  }
}

TEST(Fields, RememberTheirType) {
  for (const char* text : {"timeuuid", "counter", "varint", "set<inet>", "map<ascii,frozen<list<dims>>>",
                           "tuple<duration,dims>", "vector<decimal,2>"}) {
    EXPECT_EQ(cql_type(*arrow_field("x", type_of(text))), type_of(text)) << text;
    EXPECT_EQ(cql_type(*wire_field("x", type_of(text))), type_of(text)) << text;
  }
  EXPECT_EQ(cql_type(*arrow_field("x", type_of("inet"))->WithType(arrow::int64())).text(), "bigint");
}

TEST(Encoder, PassesWireBytesThrough) {
  const auto wire = Decoder("", type_of("blob")).decode(std::vector<Cell>{Cell(""), Cell(), Cell("\0\0\0\7", 4)}).array;
  const auto field = wire_field("x", type_of("int"));
  EXPECT_TRUE(Encoder(*field, type_of("int")).encode(*wire).array->Equals(*wire));
  const WireColumn wider = Encoder(*field, type_of("bigint")).encode(*wire);
  EXPECT_EQ(wider.problems.size(), 1U);
  EXPECT_EQ(wider.array->GetView(2), wire_of("bigint", "7"));
}

TEST(Encoder, RefusesTypesThatNeverFit) {
  EXPECT_THROW(Encoder(arrow::Field("x", arrow::boolean()), type_of("uuid")), Error);
  EXPECT_THROW(Encoder(arrow::Field("x", arrow::list(arrow::date32())), type_of("list<int>")), Error);
  EXPECT_THROW(Encoder(*arrow_field("x", type_of("inet")), type_of("int")), Error);
}

}  // namespace
}  // namespace headrace::values
