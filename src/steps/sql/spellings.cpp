#include "steps/sql/spellings.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>

#include "base/arrow_status.hpp"

namespace headrace::steps {
namespace {

/// The fewest places that hold the number.
int64_t plainest_scale(const values::Numeral& numeral) {
  if (numeral.digits.empty()) return 0;
  const auto zeros = static_cast<int64_t>(numeral.digits.size() - numeral.digits.find_last_not_of('0') - 1);
  return std::max<int64_t>(0, numeral.scale - zeros);
}

}  // namespace

void Spellings::survey(const arrow::StringArray& decimals) {
  for (int64_t row = 0; row < decimals.length() && !mixed_; ++row) {
    if (decimals.IsNull(row)) continue;
    const int64_t scale = values::numeral_of(decimals.GetView(row)).scale;
    mixed_ = scale != scale_.value_or(scale) || scale < 0;
    scale_ = scale;
  }
}

void Spellings::remember(const arrow::StringArray& decimals) {
  if (!mixed_) return;
  for (const auto number : decimals) {
    const values::Numeral numeral = values::numeral_of(number.value_or("0"));
    const auto scale = static_cast<int8_t>(numeral.scale);  // SQL takes no more than 38 digits.
    if (by_row_) {
      scale_of_row_.push_back(scale);
    } else if (scale != plainest_scale(numeral)) {
      scale_of_value_.try_emplace(values::number_identity(*number), scale);
    }
  }
}

ArrayPtr Spellings::restore(const ArrayPtr& decimals, const ArrayPtr& row_numbers) const {
  if (!mixed_) return decimals;
  const auto& numbers = static_cast<const arrow::StringArray&>(*decimals);
  arrow::StringBuilder restored;
  std::string text;
  for (int64_t row = 0; row < numbers.length(); ++row) {
    if (numbers.IsNull(row)) {
      must(restored.AppendNull());
      continue;
    }
    values::Numeral numeral = values::numeral_of(numbers.GetView(row));
    int64_t scale = plainest_scale(numeral);
    if (by_row_) {
      scale = scale_of_row_.at(row_numbers->data()->GetValues<int64_t>(1)[row]);
    } else if (const auto found = scale_of_value_.find(values::number_identity(numbers.GetView(row)));
               found != scale_of_value_.end()) {
      scale = found->second;
    }
    if (numeral.rescale(scale) != values::Fault::kNone) throw Error("a decimal changed on its way through SQL");
    text.clear();
    values::append_numeral(numeral, text);
    must(restored.Append(text));
  }
  return must(restored.Finish());
}

}  // namespace headrace::steps
