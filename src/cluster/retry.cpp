#include "cluster/retry.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "base/error.hpp"

namespace headrace::cluster {
namespace {

using cql::ErrorCode;

constexpr Duration kFirstDelay{25};
constexpr Duration kLongestDelay{1000};
/// For errors that seldom pass. They last about four seconds, which a schema change needs to reach every node.
constexpr int kFewAttempts = 10;
constexpr size_t kLongestMessage = 1000;

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.contains(phrase); });
}

bool has_words(std::string_view statement, std::string_view wanted) {
  std::string words;
  for (const unsigned char c : statement) {
    const bool in_word = std::isalnum(c) != 0 || c == '_';
    if (in_word || !words.ends_with(' ')) words += in_word ? static_cast<char>(c | 0x20) : ' ';
  }
  return words.contains(wanted);
}

/// Errs towards yes: the words may stand in a literal.
bool may_say(const cql::Request& request, std::string_view words) {
  return has_words(request.text, words) || std::ranges::any_of(request.statements, [&](const auto& statement) {
           return has_words(statement->text, words);
         });
}

bool is_rate_limit(const cql::ServerError& error) {
  // ScyllaDB borrows this code when a client has not asked for its own.
  return error.code == ErrorCode::kConfigError && error.message.contains("rate limit");
}

Outcome outcome_of(const cql::ServerError& error, const cql::Request& request) {
  switch (error.code) {
    case ErrorCode::kUnprepared:
    case ErrorCode::kBootstrapping:
      return Outcome::kNotApplied;
    case ErrorCode::kUnavailable: {
      // A transaction counts its replicas again to commit, by which time its proposal stands.
      const bool serial =
          error.consistency == cql::Consistency::kSerial || error.consistency == cql::Consistency::kLocalSerial;
      // Only a logged batch counts the replicas of all its partitions before it writes the first.
      const bool partial =
          may_say(request, " if ") || may_say(request, "begin unlogged") || may_say(request, "begin counter");
      return !serial && partial ? Outcome::kUnknown : Outcome::kNotApplied;
    }
    case ErrorCode::kOverloaded:
      // These turn a request away at the door. A backlog of hints, for one, can stop it halfway.
      return mentions(error.message, {"overloaded state", "before it could start", "in the queue", "is shutting down"})
                 ? Outcome::kNotApplied
                 : Outcome::kUnknown;
    case ErrorCode::kProtocolError:
    case ErrorCode::kBadCredentials:
    case ErrorCode::kFunctionFailure:
    case ErrorCode::kSyntaxError:
    case ErrorCode::kInvalid:
    case ErrorCode::kAlreadyExists:
      return Outcome::kRefused;
    case ErrorCode::kUnauthorized:
      // A node says this too when it cannot read the permissions.
      return error.message.contains("Unable to perform authorization") ? Outcome::kNotApplied : Outcome::kRefused;
    case ErrorCode::kConfigError:
      return is_rate_limit(error) ? Outcome::kUnknown : Outcome::kRefused;
    default:
      return Outcome::kUnknown;
  }
}

bool seldom_passes(const Failure& failure) {
  return failure.cause == Failure::Cause::kSchemaChanged || failure.is(ErrorCode::kServerError) ||
         failure.is(ErrorCode::kReadFailure) || failure.is(ErrorCode::kWriteFailure) ||
         failure.is(ErrorCode::kTruncateError) || failure.is(ErrorCode::kUnprepared);
}

}  // namespace

Failure failure_of(cql::ServerError error, const cql::Request& request) {
  std::string line = error.message.substr(0, kLongestMessage);
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c); }, ' ');
  if (line.empty()) line = concat("the server gave error ", static_cast<int32_t>(error.code));
  const Outcome outcome = outcome_of(error, request);
  return {.outcome = outcome, .cause = Failure::Cause::kServer, .error = std::move(error), .message = std::move(line)};
}

bool Failure::blames_data() const {
  if (cause == Cause::kTooLarge) return true;
  if (cause != Cause::kServer || outcome != Outcome::kRefused) return false;
  if (is(ErrorCode::kFunctionFailure)) return true;
  // The server has one code for a bad value, a table that has gone, a level that it forbids and a disk that is full.
  return is(ErrorCode::kInvalid) &&
         !mentions(error->message, {"unconfigured table", "does not exist", "doesn't exist", "Undefined column",
                                    "Unknown identifier", "No keyspace", "onsistency level", "ConsistencyLevel",
                                    "onsistency Level", "serializable writes", "disk usage"});
}

bool Failure::shows_overload() const {
  return cause == Cause::kTimeout || is(ErrorCode::kOverloaded) || is(ErrorCode::kWriteTimeout) ||
         is(ErrorCode::kReadTimeout) || (error && is_rate_limit(*error));
}

std::optional<Duration> retry_delay(const Failure& failure, const Attempts& attempts, Duration outage_timeout) {
  if (failure.cause == Failure::Cause::kCancelled) return std::nullopt;
  // The same request would get the same answer, unless the node had yet to learn of a new table or column.
  if (failure.outcome == Outcome::kRefused && failure.cause != Failure::Cause::kSchemaChanged) return std::nullopt;
  // It may have taken effect, and would do so twice.
  if (failure.outcome == Outcome::kUnknown && !attempts.idempotent) return std::nullopt;
  if (seldom_passes(failure) && attempts.failed >= kFewAttempts) return std::nullopt;
  if (attempts.troubled >= outage_timeout) return std::nullopt;

  // Another node can take it at once. After that, waiting is what helps.
  if (attempts.failed == 1 && !failure.shows_overload()) return Duration::zero();
  return std::min(kFirstDelay * (1 << std::min(attempts.failed - 1, 10)), kLongestDelay);
}

}  // namespace headrace::cluster
