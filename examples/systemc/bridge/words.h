// Reading the lines of weft's protocol, which docs/guides/system.md describes.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "atomic.h"

namespace weft {

// Words takes a line apart from left to right. It throws on what the protocol does not allow.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) {}

  std::string_view word() {
    std::string_view first = peek();
    rest_.remove_prefix(std::min(first.size() + 1, rest_.size()));
    return first;
  }

  bool accept(std::string_view wanted) {
    if (peek() != wanted) return false;
    word();
    return true;
  }

  uint64_t number() {
    std::string_view digits = word();
    return digits.substr(0, 2) == "0x" ? parse(digits.substr(2), 16) : parse(digits, 10);
  }

  std::vector<unsigned char> bytes() {
    std::string_view digits = word();
    std::vector<unsigned char> data(digits.size() / 2);
    for (size_t i = 0; i < data.size(); i++) data[i] = static_cast<unsigned char>(parse(digits.substr(2 * i, 2), 16));
    return data;
  }

  Ordering ordering() {
    return one_of<Ordering>({"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"});
  }

  Update update() {
    return one_of<Update>({"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
                           "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum",
                           "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"});
  }

 private:
  std::string_view peek() const { return rest_.substr(0, rest_.find(' ')); }

  static uint64_t parse(std::string_view digits, int base) {
    uint64_t value = 0;
    const char *end = digits.data() + digits.size();
    auto [stop, error] = std::from_chars(digits.data(), end, value, base);
    if (error != std::errc{} || stop != end) throw std::runtime_error("'" + std::string(digits) + "' is not a number");
    return value;
  }

  // one_of takes the enumeration's names in its order.
  template <typename Enumeration>
  Enumeration one_of(std::initializer_list<std::string_view> names) {
    std::string_view name = word();
    auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) throw std::runtime_error("the bridge does not know '" + std::string(name) + "'");
    return static_cast<Enumeration>(found - names.begin());
  }

  std::string_view rest_;
};

// read_contract fills in what a contract says, and returns false if it is plain. It skips the
// scope: to treat every access as system-wide is always correct.
inline bool read_contract(Words &words, Atomic &atomic) {
  if (words.accept("plain")) return false;
  words.word();
  if (atomic.operation == Atomic::Operation::Update) atomic.update = words.update();
  words.accept("weak");
  atomic.ordering = words.ordering();
  if (atomic.operation == Atomic::Operation::CompareExchange) atomic.failure_ordering = words.ordering();
  return true;
}

}  // namespace weft
