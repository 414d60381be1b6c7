#include "steps/cassandra/scan/scanner.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <utility>

#include "steps/cassandra/scan/page_sizer.hpp"
#include "steps/cassandra/scan/piece_sizer.hpp"

namespace headrace::steps {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kMostPageRows = 5000;
constexpr int64_t kPageBytes = 1 << 20;
constexpr int64_t kReadAheadBytes = 32 << 20;
constexpr int64_t kLeastPageCharge = 64 << 10;  ///< Bounds the number of pages that wait, however small they are.
constexpr int64_t kRowWork = 64;                ///< What a row costs the server beyond its bytes, in bytes.
constexpr int64_t kQueriesPerNode = 4;
constexpr int64_t kMostQueries = 32;
constexpr auto kSlowPage = 2s;  ///< A fifth of the time that a server allows by default.

/// Tokens that have one set of replicas, and that no query has been cut from yet.
struct Span {
  cql::TokenRange tokens;
  cluster::Route route;
  std::string paging_state;  ///< Of a piece that an earlier run began. It is not cut again.
};

/// One query, and the pages that it has brought.
struct Piece {
  cql::TokenRange tokens;
  cluster::Route route;
  std::string given_state;    ///< The paging state after the pages that `next` has given.
  std::string fetched_state;  ///< The one after `pages`.
  std::deque<cql::Result> pages;
  int64_t reserved = 0;  ///< The bytes that the request in flight should bring, or 0 if there is none.
  int64_t work = 0;
  bool fetched_all = false;
  bool strained = false;
};

int64_t charge_of(const cql::Result& page) { return std::max(kLeastPageCharge, std::ssize(page.body)); }

int64_t default_concurrency(const cluster::Cluster& cluster) {
  return std::min(cluster.local_nodes() * kQueriesPerNode, kMostQueries);
}

/// Whether asking for less might have helped.
bool asked_too_much(const cluster::Failure& failure) {
  return failure.is(cql::ErrorCode::kReadTimeout) || failure.is(cql::ErrorCode::kReadFailure) ||
         failure.cause == cluster::Failure::Cause::kTimeout ||
         failure.cause == cluster::Failure::Cause::kConnectionLost;
}

std::deque<Span> spans_of(const ScanPosition& position, const cluster::Ring& ring) {
  std::deque<Span> spans;
  for (const auto& range : cut_by_ring(position.untouched, ring)) {
    spans.push_back({range.tokens, ring.replica_sets()[range.replica_set]});
  }
  for (const auto& [tokens, paging_state] : position.begun) {
    spans.push_back({tokens, ring.route(tokens.end), paging_state});
  }
  std::ranges::sort(spans, {}, [](const Span& span) { return span.tokens.start; });
  return spans;
}

}  // namespace

/// Shared with the callbacks, which ask for the next pages themselves, so the server never waits for the reader.
class Scanner::State : public std::enable_shared_from_this<State> {
 public:
  State(cluster::Session& session, ScanQuery query, const ScanPosition& position, const ScanOptions& options)
      : session_(session),
        query_(std::move(query)),
        ordered_(options.ordered),
        concurrency_(options.concurrency.value_or(default_concurrency(session.cluster()))),
        // An aggregate reads the table in pages of this size too, however few rows it gives.
        fixed_page_size_(query_.aggregates ? options.page_size.value_or(kMostPageRows) : options.page_size),
        page_sizer_(std::min(kMostPageRows, options.most_rows), kPageBytes),
        spans_(spans_of(position, query_.splits() ? cluster::read_ring(session, query_.keyspace)
                                                  : cluster::Ring({}, {}, /*murmur3=*/false))) {
    for (const Span& span : spans_) tokens_left_ += width_of(span.tokens);
    piece_sizer_ = PieceSizer(tokens_left_);
  }

  void start() { send_more(std::unique_lock(mutex_)); }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }

  std::optional<Page> next(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [this] { return error_ || all_given() || ready_piece() != pieces_.end(); });
    if (error_) throw Error(*error_);
    const auto piece = ready_piece();
    if (piece == pieces_.end()) return std::nullopt;

    Page page{piece->tokens, std::move(piece->pages.front())};
    piece->pages.pop_front();
    piece->given_state = page.result.paging_state;
    held_bytes_ -= charge_of(page.result);
    if (page.ends_piece()) {
      tokens_left_ -= width_of(piece->tokens);
      pieces_.erase(piece);
    }
    send_more(std::move(lock));
    return page;
  }

  bool finished() const {
    const std::lock_guard lock(mutex_);
    return all_given();
  }

  uint64_t tokens_left() const {
    const std::lock_guard lock(mutex_);
    return tokens_left_;
  }

  ScanPosition position() const {
    ScanPosition position;
    const auto add = [&position](cql::TokenRange tokens, const std::string& paging_state) {
      if (paging_state.empty()) return position.untouched.push_back(tokens);
      position.begun.push_back({tokens, paging_state});
    };
    const std::lock_guard lock(mutex_);
    for (const Piece& piece : pieces_) add(piece.tokens, piece.given_state);
    for (const Span& span : spans_) add(span.tokens, span.paging_state);
    position.untouched = merge_neighbours(std::move(position.untouched));
    return position;
  }

 private:
  using PieceRef = std::list<Piece>::iterator;

  bool all_given() const { return pieces_.empty() && spans_.empty(); }

  PieceRef ready_piece() {
    const auto ready = std::ranges::find_if(pieces_, [](const Piece& piece) { return !piece.pages.empty(); });
    return ordered_ && ready != pieces_.begin() ? pieces_.end() : ready;
  }

  void send_more(std::unique_lock<std::mutex> lock) {
    if (stopped_ || error_) return;
    std::vector<cluster::Call> calls;
    for (auto piece = pieces_.begin(); piece != pieces_.end() && in_flight_ < concurrency_; ++piece) {
      // In order, the pages that fill the memory may all have to wait for the first piece's.
      const bool awaited = ordered_ && piece == pieces_.begin() && piece->pages.size() < 2;
      if (piece->reserved == 0 && !piece->fetched_all && (awaited || held_bytes_ < kReadAheadBytes)) {
        calls.push_back(call_for(piece));
      }
    }
    while (!spans_.empty() && in_flight_ < concurrency_ && held_bytes_ < kReadAheadBytes) {
      calls.push_back(call_for(cut_piece()));
    }
    lock.unlock();
    for (cluster::Call& call : calls) session_.send(std::move(call));
  }

  PieceRef cut_piece() {
    // Neighbouring spans have different replicas, so taking them in turn keeps all nodes busy.
    const auto span = spans_.begin() + (ordered_ ? 0 : turn_++ % std::min(concurrency_, std::ssize(spans_)));
    const uint64_t available = width_of(span->tokens);
    const bool whole = !query_.splits() || !span->paging_state.empty();
    const cql::TokenRange tokens = take_front(span->tokens, whole ? available : piece_sizer_.next(available));
    pieces_.push_back({tokens, span->route, span->paging_state, span->paging_state});
    if (width_of(span->tokens) == 0) spans_.erase(span);
    return std::prev(pieces_.end());
  }

  cql::Request request_for(const Piece& piece) const {
    cql::Request request = cql::Request::execute(query_.statement);
    if (query_.splits()) request.bind_bigint(piece.tokens.start).bind_bigint(piece.tokens.end);
    int64_t rows = fixed_page_size_.value_or(page_sizer_.rows());
    // Asked for a page that could hold the whole LIMIT, Cassandra ignores the paging state and starts again.
    if (query_.limit > 1 && !piece.fetched_state.empty()) rows = std::min(rows, *query_.limit - 1);
    request.page_size = static_cast<int32_t>(rows);
    request.paging_state = piece.fetched_state;
    return request;
  }

  cluster::Call call_for(PieceRef piece) {
    cluster::Call call{.request = request_for(*piece), .route = piece->route, .idempotent = true};
    call.before_retry = [self = shared_from_this(), piece](cql::Request& request, const cluster::Failure& failure) {
      return self->before_retry(piece, request, failure);
    };
    call.done = [self = shared_from_this(), piece](cluster::Response response) {
      self->receive(piece, std::move(response));
    };
    piece->reserved = std::max(kLeastPageCharge, page_sizer_.expected_bytes(call.request.page_size));
    held_bytes_ += piece->reserved;
    ++in_flight_;
    return call;
  }

  bool before_retry(PieceRef piece, cql::Request& request, const cluster::Failure& failure) {
    const std::lock_guard lock(mutex_);
    if (stopped_ || error_) return false;
    if (!asked_too_much(failure)) return true;
    page_sizer_.back_off(request.page_size);
    // Once a piece has a paging state its end must stay, as nobody knows which half that state lies in.
    if (const uint64_t width = width_of(piece->tokens); query_.splits() && piece->fetched_state.empty() && width > 1) {
      piece_sizer_.back_off(width);
      cql::TokenRange rest = piece->tokens;
      piece->tokens = take_front(rest, width / 2);
      pieces_.insert(std::next(piece), {rest, piece->route});
    }
    request = request_for(*piece);
    return true;
  }

  void receive(PieceRef piece, cluster::Response response) {
    std::unique_lock lock(mutex_);
    held_bytes_ -= std::exchange(piece->reserved, 0);
    --in_flight_;
    if (!response.failure) {
      keep(*piece, std::move(response));
    } else if (past_page_size_guardrail(response)) {
      page_sizer_.forbid(response.request.page_size);
    } else if (!error_) {
      error_ = diagnose(*response.failure);
    }
    changed_.notify_one();
    send_more(std::move(lock));
  }

  void keep(Piece& piece, cluster::Response response) {
    cql::Result& page = response.result;
    page_sizer_.observe(page.row_count, std::ssize(page.body));
    const bool slow = response.latency > kSlowPage;
    if (slow && page.row_count == response.request.page_size) page_sizer_.back_off(page.row_count);

    const auto of_tombstones = [](const std::string& warning) { return warning.contains("tombstone"); };
    piece.strained = piece.strained || slow || std::ranges::any_of(page.warnings, of_tombstones);
    piece.work += std::ssize(page.body) + page.row_count * kRowWork;
    piece.fetched_state = page.paging_state;
    piece.fetched_all = page.paging_state.empty();
    if (piece.fetched_all) piece_sizer_.observe(width_of(piece.tokens), piece.work, piece.strained);
    held_bytes_ += charge_of(page);
    piece.pages.push_back(std::move(page));
  }

  bool past_page_size_guardrail(const cluster::Response& response) const {
    return response.failure->is(cql::ErrorCode::kInvalid) && response.failure->message.contains("page_size") &&
           !fixed_page_size_ && response.request.page_size > 1;
  }

  Diagnostic diagnose(const cluster::Failure& failure) const {
    return {concat("cannot read ", query_.source, ": ", failure.message),
            failure.is(cql::ErrorCode::kReadFailure)
                ? "the server's log has the cause, which is often a partition with too many tombstones"
                : ""};
  }

  cluster::Session& session_;
  const ScanQuery query_;
  const bool ordered_;
  const int64_t concurrency_;
  const std::optional<int64_t> fixed_page_size_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  PageSizer page_sizer_;
  PieceSizer piece_sizer_{0};
  std::deque<Span> spans_;   ///< In token order.
  std::list<Piece> pieces_;  ///< In token order too, if the scan is ordered.
  uint64_t tokens_left_ = 0;
  int64_t held_bytes_ = 0;  ///< Of the pages that wait, and of those that are on their way.
  int64_t in_flight_ = 0;
  int64_t turn_ = 0;
  std::optional<Diagnostic> error_;
  bool stopped_ = false;
};

void ScanOptions::declare(job::Options& options) {
  options.group("Tuning");
  options.add("page_size", page_size, "Rows in each reply. By default it follows their size and the server's speed.")
      .at_least(1)
      .at_most(1'000'000)
      .tuning();
  options.add("concurrency", concurrency, "Queries at once. By default, 4 for each local node, up to 32.")
      .at_least(1)
      .at_most(512)
      .tuning();
}

Scanner::Scanner(cluster::Session& session, ScanQuery query, const ScanPosition& position, const ScanOptions& options)
    : state_(std::make_shared<State>(session, std::move(query), position, options)) {
  state_->start();
}

Scanner::~Scanner() { state_->stop(); }

std::optional<Page> Scanner::next(std::chrono::milliseconds patience) { return state_->next(patience); }
bool Scanner::finished() const { return state_->finished(); }
ScanPosition Scanner::position() const { return state_->position(); }
uint64_t Scanner::tokens_left() const { return state_->tokens_left(); }

}  // namespace headrace::steps
