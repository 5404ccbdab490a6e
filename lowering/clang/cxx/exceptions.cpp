// The standard exceptions, and the functions through which the headers throw them.
#include "library.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <typeinfo>

namespace std {

// Each copy of an exception owns its message.
__cow_string::__cow_string(const char *text, size_t size) {
  char *copy = new char[size + 1];
  memcpy(copy, text, size);
  copy[size] = 0;
  _M_p = copy;
}
__cow_string::__cow_string() : __cow_string("", 0) {}
__cow_string::__cow_string(const string &text) : __cow_string(text.data(), text.size()) {}
__cow_string::__cow_string(const __cow_string &other) noexcept : __cow_string(other._M_p, strlen(other._M_p)) {}
__cow_string::__cow_string(__cow_string &&other) noexcept : __cow_string(other) {}
__cow_string::~__cow_string() { delete[] _M_p; }

__cow_string &__cow_string::operator=(const __cow_string &other) noexcept {
  __cow_string copy(other);
  std::swap(_M_p, copy._M_p);
  return *this;
}
__cow_string &__cow_string::operator=(__cow_string &&other) noexcept { return *this = other; }

#define WITH_FIXED_MESSAGE(Class, message)                                                                             \
  Class::~Class() noexcept {}                                                                                          \
  const char *Class::what() const noexcept { return message; }

WITH_FIXED_MESSAGE(exception, "std::exception")
WITH_FIXED_MESSAGE(bad_exception, "std::bad_exception")
WITH_FIXED_MESSAGE(bad_alloc, "std::bad_alloc")
WITH_FIXED_MESSAGE(bad_array_new_length, "std::bad_array_new_length")
WITH_FIXED_MESSAGE(bad_cast, "std::bad_cast")
WITH_FIXED_MESSAGE(bad_typeid, "std::bad_typeid")
WITH_FIXED_MESSAGE(bad_function_call, "bad_function_call")
WITH_FIXED_MESSAGE(bad_weak_ptr, "bad_weak_ptr")

nested_exception::~nested_exception() noexcept = default;

#define THROWN_WITH_MESSAGE(Class)                                                                                     \
  Class::~Class() noexcept {}                                                                                          \
  void __throw_##Class(const char *message) { throw Class(message); }

#define HOLDS_MESSAGE(Class)                                                                                           \
  Class::Class(const string &message) : _M_msg(message) {}                                                             \
  Class::Class(const char *message) : _M_msg(message, strlen(message)) {}                                              \
  Class::Class(const Class &) noexcept = default;                                                                      \
  Class::Class(Class &&) noexcept = default;                                                                           \
  Class &Class::operator=(const Class &) noexcept = default;                                                           \
  Class &Class::operator=(Class &&) noexcept = default;                                                                \
  const char *Class::what() const noexcept { return _M_msg._M_p; }                                                     \
  THROWN_WITH_MESSAGE(Class)

#define INHERITS_MESSAGE(Class, Base)                                                                                  \
  Class::Class(const string &message) : Base(message) {}                                                               \
  Class::Class(const char *message) : Base(message) {}                                                                 \
  THROWN_WITH_MESSAGE(Class)

HOLDS_MESSAGE(logic_error)
HOLDS_MESSAGE(runtime_error)
INHERITS_MESSAGE(domain_error, logic_error)
INHERITS_MESSAGE(invalid_argument, logic_error)
INHERITS_MESSAGE(length_error, logic_error)
INHERITS_MESSAGE(out_of_range, logic_error)
INHERITS_MESSAGE(range_error, runtime_error)
INHERITS_MESSAGE(overflow_error, runtime_error)
INHERITS_MESSAGE(underflow_error, runtime_error)

void __throw_out_of_range_fmt(const char *format, ...) {
  char message[512];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  throw out_of_range(message);
}

WEFT_KEPT void __throw_bad_alloc() { throw bad_alloc(); }
void __throw_bad_exception() { throw bad_exception(); }
void __throw_bad_array_new_length() { throw bad_array_new_length(); }
void __throw_bad_cast() { throw bad_cast(); }
void __throw_bad_typeid() { throw bad_typeid(); }
void __throw_bad_function_call() { throw bad_function_call(); }

} // namespace std

extern "C" {
void __cxa_bad_cast() { throw std::bad_cast(); }
void __cxa_bad_typeid() { throw std::bad_typeid(); }
void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }
}
