// What all streams have in common.
#include "streams.h"

#include <algorithm>
#include <ios>
#include <streambuf>

namespace {

struct StreamCategory final : std::error_category {
  const char *name() const noexcept override { return "iostream"; }
  std::string message(int code) const override {
    return code == static_cast<int>(std::io_errc::stream) ? "iostream error" : "Unknown error";
  }
};

[[clang::no_destroy]] const StreamCategory streamCategory;

} // namespace

namespace std {

const error_category &iostream_category() noexcept { return streamCategory; }

ios_base::failure::failure(const string &message) : failure(message, io_errc::stream) {}
ios_base::failure::failure(const string &message, const error_code &code) : system_error(code, message) {}
ios_base::failure::failure(const char *message, const error_code &code) : system_error(code, message) {}
ios_base::failure::~failure() noexcept {}
const char *ios_base::failure::what() const noexcept { return runtime_error::what(); }

void __throw_ios_failure(const char *message) { throw ios_base::failure(message); }

void __throw_ios_failure(const char *message, int code) {
  throw ios_base::failure(message, code ? error_code(code, system_category()) : io_errc::stream);
}

ios_base::ios_base() noexcept
    : _M_precision(), _M_width(), _M_flags(), _M_exception(), _M_streambuf_state(), _M_callbacks(),
      _M_word_size(_S_local_word_size), _M_word(_M_local_word) {}

ios_base::~ios_base() {
  _M_call_callbacks(erase_event);
  _M_dispose_callbacks();
  if (_M_word != _M_local_word)
    delete[] _M_word;
}

void ios_base::_M_init() noexcept {
  _M_precision = 6;
  _M_width = 0;
  _M_flags = skipws | dec;
  _M_ios_locale = locale();
}

locale ios_base::imbue(const locale &wanted) noexcept {
  const locale old = _M_ios_locale;
  _M_ios_locale = wanted;
  _M_call_callbacks(imbue_event);
  return old;
}

void ios_base::register_callback(event_callback callback, int index) {
  _M_callbacks = new _Callback_list(callback, index, _M_callbacks);
}

void ios_base::_M_call_callbacks(event what) noexcept {
  for (_Callback_list *entry = _M_callbacks; entry; entry = entry->_M_next)
    entry->_M_fn(what, *this, entry->_M_index);
}

// After copyfmt, two streams share the tail of a list.
void ios_base::_M_dispose_callbacks() noexcept {
  while (_M_callbacks && _M_callbacks->_M_remove_reference() == 0)
    delete __exchange(_M_callbacks, _M_callbacks->_M_next);
  _M_callbacks = nullptr;
}

int ios_base::xalloc() noexcept {
  static int next = 4; // the first that libstdc++ gives
  return __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED);
}

ios_base::_Words &ios_base::_M_grow_words(int index, bool) {
  if (index < 0 || index == __INT_MAX__) {
    if ((_M_streambuf_state |= badbit) & _M_exception)
      __throw_ios_failure("ios_base::_M_grow_words is not valid");
    return _M_word_zero = _Words();
  }
  _Words *words = new _Words[index + 1];
  copy_n(_M_word, _M_word_size, words);
  if (_M_word != _M_local_word)
    delete[] _M_word;
  _M_word = words;
  _M_word_size = index + 1;
  return words[index];
}

void ios_base::_M_swap(ios_base &other) noexcept {
  std::swap(_M_precision, other._M_precision);
  std::swap(_M_width, other._M_width);
  std::swap(_M_flags, other._M_flags);
  std::swap(_M_exception, other._M_exception);
  std::swap(_M_streambuf_state, other._M_streambuf_state);
  std::swap(_M_callbacks, other._M_callbacks);
  std::swap(_M_ios_locale, other._M_ios_locale);
  std::swap(_M_local_word, other._M_local_word);
  std::swap(_M_word_size, other._M_word_size);
  std::swap(_M_word, other._M_word);
  if (_M_word == other._M_local_word)
    _M_word = _M_local_word;
  if (other._M_word == _M_local_word)
    other._M_word = other._M_local_word;
}

// The other stream keeps its format and state, and loses its words and callbacks.
void ios_base::_M_move(ios_base &other) noexcept {
  _M_swap(other);
  other._M_precision = _M_precision;
  other._M_width = _M_width;
  other._M_flags = _M_flags;
  other._M_exception = _M_exception;
  other._M_streambuf_state = _M_streambuf_state;
  other._M_ios_locale = _M_ios_locale;
}

template <> streamsize __copy_streambufs_eof(streambuf *from, streambuf *to, bool &sawEnd) {
  const int end = char_traits<char>::eof();
  streamsize copied = 0;
  int next = from->sgetc();
  for (; next != end && to->sputc(static_cast<char>(next)) != end; next = from->snextc())
    copied++;
  sawEnd = next == end;
  return copied;
}

template class basic_streambuf<char>;
template class basic_ios<char>;
template streamsize __copy_streambufs(streambuf *, streambuf *);

} // namespace std
