// What <future> needs beside its templates.
#include "library.h"

#include <cerrno>
#include <climits>
#include <future>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

struct FutureCategory final : std::error_category {
  const char *name() const noexcept override { return "future"; }

  std::string message(int code) const override {
    switch (static_cast<std::future_errc>(code)) {
    case std::future_errc::future_already_retrieved:
      return "Future already retrieved";
    case std::future_errc::promise_already_satisfied:
      return "Promise already satisfied";
    case std::future_errc::no_state:
      return "No associated state";
    case std::future_errc::broken_promise:
      return "Broken promise";
    default:
      return "Unknown error";
    }
  }
};

[[clang::no_destroy]] const FutureCategory futureCategory;

// Returns false if the deadline passes. All of weft's clocks agree, so it does not matter whose it is.
bool waitWhileEqual(unsigned *word, unsigned value, bool hasDeadline, std::chrono::seconds seconds, std::chrono::nanoseconds rest) {
  if (!hasDeadline) {
    syscall(SYS_futex, word, FUTEX_WAIT, value, nullptr);
    return true;
  }
  if (seconds.count() < 0)
    return false;
  const timespec deadline = {seconds.count(), rest.count()};
  return syscall(SYS_futex, word, FUTEX_WAIT_BITSET, value, &deadline, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 || errno != ETIMEDOUT;
}

} // namespace

namespace std {

const error_category &future_category() noexcept { return futureCategory; }

future_error::~future_error() noexcept {}
const char *future_error::what() const noexcept { return logic_error::what(); }
void __throw_future_error(int code) { throw future_error(static_cast<future_errc>(code)); }

__future_base::_Result_base::_Result_base() = default;
__future_base::_Result_base::~_Result_base() = default;

using Futex = __atomic_futex_unsigned_base;

bool Futex::_M_futex_wait_until(unsigned *word, unsigned value, bool hasDeadline, chrono::seconds seconds, chrono::nanoseconds rest) {
  return waitWhileEqual(word, value, hasDeadline, seconds, rest);
}

bool Futex::_M_futex_wait_until_steady(unsigned *word, unsigned value, bool hasDeadline, chrono::seconds seconds, chrono::nanoseconds rest) {
  return waitWhileEqual(word, value, hasDeadline, seconds, rest);
}

void Futex::_M_futex_notify_all(unsigned *word) { syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX); }

} // namespace std
