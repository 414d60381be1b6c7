#include "cluster/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "cluster/retry.hpp"

namespace headrace::cluster {

/// A call, from its admission to its end.
struct Flight {
  Call call;
  Dispatcher::SessionPtr session;
  std::list<FlightPtr>::iterator place;
  bool over = false;

  HostPtr host;
  Clock::time_point sent;
  int attempts = 0;
  int failures = 0;
  bool maybe_applied = false;  ///< By an attempt before the latest.
  bool last_unknown = false;   ///< The latest attempt is in flight, or ended with an unknown outcome.
  std::optional<Clock::time_point> troubled_since;

  bool had_keyspace = false;  ///< The connection of the latest attempt had one in use.
  size_t preparations = 0;    ///< For the attempt at hand, so that they cannot go on for ever.
};

namespace {

using namespace std::chrono_literals;
using Cause = Failure::Cause;

/// More than a request's own framing ever takes.
constexpr int64_t kFramingBytes = 256;
constexpr Duration kNoteAfter = 2s;
constexpr Duration kNoteInterval = 30s;

/// Whether values that were encoded for `old` are still right. A user type may have gained or renamed fields.
bool still_fits(const cql::Type& old, const cql::Type& now) {
  if (old.kind != now.kind || old.dimension != now.dimension || old.elements.size() > now.elements.size()) return false;
  return std::equal(old.elements.begin(), old.elements.end(), now.elements.begin(), still_fits);
}

std::optional<Failure> trouble_with(const cql::Prepared& old, const Response& again) {
  const auto changed = [](const std::string& message) {
    return Failure{.outcome = Outcome::kRefused,
                   .cause = Cause::kSchemaChanged,
                   .message = "the schema has changed since the statement was prepared: " + message};
  };
  if (again.failure) {
    if (again.failure->outcome == Outcome::kRefused) return changed(again.failure->message);
    Failure failure = *again.failure;
    failure.outcome = Outcome::kNotApplied;
    return failure;
  }
  const cql::Prepared& now = *again.result.prepared;
  if (now.keyspace != old.keyspace) return changed("it now means another keyspace");
  if (!std::ranges::equal(old.markers, now.markers, still_fits, &cql::ColumnSpec::type, &cql::ColumnSpec::type)) {
    return changed("a column has another type");
  }
  return std::nullopt;
}

Duration since(Clock::time_point then) { return std::chrono::duration_cast<Duration>(Clock::now() - then); }

}  // namespace

Dispatcher::Dispatcher(Config config) : pool_(loop_, std::move(config)) {
  loop_.on_tick([this] { tick(); });
  try {
    pool_.start();
  } catch (...) {
    loop_.stop();
    throw;
  }
}

Dispatcher::~Dispatcher() { loop_.stop(); }

void Dispatcher::open(const SessionPtr& session) {
  session->keyspace = pool_.facts().config.keyspace;
  loop_.post([this, session] { sessions_.push_back(session); });
}

void Dispatcher::close(const SessionPtr& session) {
  loop_.run([&] {
    session->closed = true;
    session->preparing.clear();
    for (const FlightPtr& flight : std::exchange(session->flights, {})) {
      flight->over = true;
      flight->call.before_retry = nullptr;
      flight->call.done = nullptr;
    }
    std::erase(sessions_, session);
  });
}

void Dispatcher::send(SessionPtr session, Call call, Duration delay) {
  loop_.post([this, session = std::move(session), call = std::move(call), delay]() mutable {
    if (session->closed) return;
    const FlightPtr flight = admit(std::move(session), std::move(call));
    const cql::Request& request = flight->call.request;
    const int64_t size = std::ssize(request.text) + std::ssize(request.values) + kFramingBytes;
    const int64_t limit = pool_.facts().limits.request_bytes;
    if (size <= limit) return dispatch_later(flight, delay);
    finish(flight,
           std::unexpected(Failure{.outcome = Outcome::kRefused,
                                   .cause = Cause::kTooLarge,
                                   .message = concat("a request of ", size, " bytes is too large for the server, ",
                                                     "which takes ", limit, " (max_request_size)")}));
  });
}

FlightPtr Dispatcher::admit(SessionPtr session, Call call) {
  if (!call.request.consistency) call.request.consistency = session->options.consistency;
  if (!call.request.serial_consistency) call.request.serial_consistency = session->options.serial_consistency;
  const FlightPtr flight = std::make_shared<Flight>(std::move(call), std::move(session));
  flight->place = flight->session->flights.insert(flight->session->flights.end(), flight);
  return flight;
}

void Dispatcher::dispatch_later(const FlightPtr& flight, Duration delay) {
  if (delay == Duration::zero()) return dispatch(flight);
  delayed_.emplace(Clock::now() + delay, flight);
}

void Dispatcher::dispatch(const FlightPtr& flight) {
  if (flight->over) return;
  const std::optional<Pool::Target> target =
      waiting_.empty() ? pool_.choose(flight->call.route, flight->host, flight->call.steady) : std::nullopt;
  target ? transmit(flight, *target) : waiting_.push_back(flight);
}

void Dispatcher::transmit(const FlightPtr& flight, const Pool::Target& target) {
  if (flight->over) return;
  if (!target.connection->can_send()) return dispatch(flight);
  const Session::State& session = *flight->session;
  cql::Request& request = flight->call.request;

  // Sessions share connections, so another may have chosen its own keyspace here.
  const std::string& in_use = target.connection->keyspace();
  if (!request.text.empty() && !in_use.empty() && !session.keyspace.empty() && in_use != session.keyspace &&
      !request.text.starts_with("USE ")) {
    return use_keyspace(flight, target);
  }
  for (size_t i = 0; !session.renamed.empty() && i < request.statements.size(); ++i) {
    const auto other = session.renamed.find({target.host->id, request.statements[i]->id});
    if (other != session.renamed.end()) request.replace(other->first.second, other->second);
  }

  flight->had_keyspace = !in_use.empty();
  flight->host = target.host;
  flight->sent = Clock::now();
  flight->attempts = flight->failures + 1;
  flight->maybe_applied |= std::exchange(flight->last_unknown, true);
  target.connection->send(request, flight->call.idempotent,
                          flight->call.timeout.value_or(session.options.request_timeout),
                          [this, flight, weak = std::weak_ptr(target.connection)](Reply reply) {
                            if (!flight->over) answered(flight, {weak.lock(), flight->host}, std::move(reply));
                          });
}

void Dispatcher::answered(const FlightPtr& flight, const Pool::Target& target, Reply reply) {
  Session::State& session = *flight->session;
  flight->last_unknown = !reply && reply.error().outcome == Outcome::kUnknown;
  if (reply) {
    if (reply->kind != cql::Result::Kind::kPrepared) session.last_success = Clock::now();
    if (reply->kind == cql::Result::Kind::kSchemaChange) schema_changed();
    if (reply->kind == cql::Result::Kind::kKeyspace && reply->keyspace != session.keyspace) {
      session.keyspace = reply->keyspace;
      schema_changed();
    }
    return finish(flight, std::move(reply));
  }

  Failure& failure = reply.error();
  if (failure.is(cql::ErrorCode::kUnprepared) && prepare_again(flight, target, failure.error->statement_id)) return;
  // Choosing the keyspace only when a statement needs it saves a round trip, and lets a job create that keyspace.
  if (failure.is(cql::ErrorCode::kInvalid) && failure.message.starts_with("No keyspace") && !session.keyspace.empty() &&
      !flight->had_keyspace) {
    return use_keyspace(flight, target);
  }
  failed(flight, std::move(failure));
}

/// Makes one attempt at a request that `flight` needs, on the connection that needs it.
void Dispatcher::run_aside(const FlightPtr& flight, const Pool::Target& target, cql::Request request,
                           std::function<void(Response)> done) {
  Call call{.request = std::move(request),
            .idempotent = true,
            .before_retry = [](cql::Request&, const Failure&) { return false; },
            .done = std::move(done)};
  transmit(admit(flight->session, std::move(call)), target);
}

void Dispatcher::use_keyspace(const FlightPtr& flight, const Pool::Target& target) {
  cql::Request use = cql::Request::query("USE " + cql::identifier(flight->session->keyspace));
  run_aside(flight, target, std::move(use), [this, flight, target](Response response) {
    if (response.result.kind == cql::Result::Kind::kKeyspace) return transmit(flight, target);
    if (!response.failure) response.failure = Failure{.message = "the node did not take USE"};
    if (response.failure->outcome == Outcome::kUnknown) response.failure->outcome = Outcome::kNotApplied;
    failed(flight, *std::move(response.failure));
  });
}

bool Dispatcher::prepare_again(const FlightPtr& flight, const Pool::Target& target, const std::string& id) {
  const std::vector<cql::PreparedPtr>& statements = flight->call.request.statements;
  const auto found = std::ranges::find(statements, id, &cql::Prepared::id);
  if (found == statements.end() || ++flight->preparations > 2 * statements.size()) return false;

  const std::pair key(target.host->id, id);
  std::vector<FlightPtr>& waiting = flight->session->preparing[key];
  waiting.push_back(flight);
  if (waiting.size() > 1) return true;

  run_aside(flight, target, cql::Request::prepare((*found)->text),
            [this, session = flight->session, old = *found, key, target](const Response& response) {
              const std::optional<Failure> trouble = trouble_with(*old, response);
              if (!trouble && response.result.prepared->id != old->id) {
                session->renamed.erase({key.first, response.result.prepared->id});
                session->renamed[key] = response.result.prepared;
              }
              const auto waited = session->preparing.extract(key);
              for (const FlightPtr& each : waited.mapped()) trouble ? failed(each, *trouble) : transmit(each, target);
            });
  return true;
}

void Dispatcher::failed(const FlightPtr& flight, Failure failure) {
  if (flight->over) return;
  if (!flight->troubled_since) flight->troubled_since = Clock::now();
  // A cluster that still serves other requests is slow and not away, so this one keeps its turn.
  if (failure.shows_overload())
    flight->troubled_since = std::max(*flight->troubled_since, flight->session->last_success);
  const Attempts attempts{
      .idempotent = flight->call.idempotent, .failed = ++flight->failures, .troubled = since(*flight->troubled_since)};
  const std::optional<Duration> delay = retry_delay(failure, attempts, pool_.facts().config.outage_timeout);
  if (!delay || (flight->call.before_retry && !flight->call.before_retry(flight->call.request, failure))) {
    return finish(flight, std::unexpected(std::move(failure)));
  }
  note_trouble(*flight, failure.message);
  flight->preparations = 0;
  // Calls that failed together should not all come back together.
  dispatch_later(flight, *delay / 2 + Duration(jitter_() % (delay->count() / 2 + 1)));
}

void Dispatcher::finish(const FlightPtr& flight, Reply reply) {
  if (std::exchange(flight->over, true)) return;
  Response response{.host = flight->host, .attempts = flight->attempts, .maybe_repeated = flight->maybe_applied};
  if (flight->attempts > 0) {
    response.latency = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - flight->sent);
  }
  if (reply) {
    response.result = *std::move(reply);
    response.result.received = microseconds_since_1970();
  } else {
    response.failure = std::move(reply).error();
    if (response.failure->outcome == Outcome::kNotApplied && (flight->maybe_applied || flight->last_unknown)) {
      response.failure->outcome = Outcome::kUnknown;
    }
  }
  // A connection may still hold a cancelled request.
  const bool cancelled = response.failure && response.failure->cause == Cause::kCancelled;
  response.request = cancelled ? flight->call.request : std::move(flight->call.request);

  flight->call.before_retry = nullptr;
  const std::function<void(Response)> done = std::exchange(flight->call.done, nullptr);
  flight->session->flights.erase(flight->place);
  if (done) done(std::move(response));
}

void Dispatcher::note_trouble(const Flight& flight, const std::string& message) const {
  Session::State& session = *flight.session;
  if (!session.options.note || since(*flight.troubled_since) < kNoteAfter) return;
  if (session.last_note != Clock::time_point() && since(session.last_note) < kNoteInterval) return;
  session.last_note = Clock::now();
  session.options.note(concat(message, "; trying again for up to ", seconds_text(pool_.facts().config.outage_timeout)));
}

void Dispatcher::serve_waiting(Clock::time_point now) {
  while (!waiting_.empty()) {
    const FlightPtr flight = waiting_.front();
    const std::optional<Pool::Target> target = pool_.choose(flight->call.route, flight->host, flight->call.steady);
    if (!target) break;
    waiting_.pop_front();
    transmit(flight, *target);
  }
  // With a connection open, they wait only for their turn.
  if (waiting_.empty() || pool_.any_connection()) return;

  const Duration patience = pool_.facts().config.outage_timeout;
  const std::string reasons = join(pool_.troubles(), "; ");
  for (const FlightPtr& flight : std::exchange(waiting_, {})) {
    if (flight->over) continue;
    if (!flight->troubled_since) flight->troubled_since = now;
    if (now - *flight->troubled_since < patience) {
      note_trouble(*flight, concat("no node can be reached (", reasons, ")"));
      waiting_.push_back(flight);
      continue;
    }
    finish(flight, std::unexpected(Failure{.outcome = Outcome::kNotApplied,
                                           .cause = Cause::kNoNode,
                                           .message = concat("no node could be reached for ", seconds_text(patience),
                                                             " (", reasons, ")")}));
  }
}

void Dispatcher::tick() {
  const Clock::time_point now = Clock::now();
  for (const SessionPtr& session : sessions_) {
    if (session->flights.empty() || !session->options.cancelled || !session->options.cancelled()) continue;
    while (!session->flights.empty()) {
      finish(FlightPtr(session->flights.front()),
             std::unexpected(
                 Failure{.outcome = Outcome::kNotApplied, .cause = Cause::kCancelled, .message = "cancelled"}));
    }
  }
  pool_.tick(now);
  serve_waiting(now);
  while (!delayed_.empty() && delayed_.begin()->first <= now) dispatch(delayed_.extract(delayed_.begin()).mapped());
}

}  // namespace headrace::cluster
