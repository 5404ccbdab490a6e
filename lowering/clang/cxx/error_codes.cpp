// system_error and the categories of error codes.
#include "library.h"

#include <cstring>
#include <system_error>

namespace {

struct Generic : std::error_category {
  const char *name() const noexcept override { return "generic"; }
  std::string message(int code) const override { return strerror(code); }
};

struct System final : Generic {
  const char *name() const noexcept override { return "system"; }
  std::error_condition default_error_condition(int code) const noexcept override { return {code, std::generic_category()}; }
};

[[clang::no_destroy]] const Generic genericCategory;
[[clang::no_destroy]] const System systemCategory;

} // namespace

namespace std {

const error_category &_V2::generic_category() noexcept { return genericCategory; }
const error_category &_V2::system_category() noexcept { return systemCategory; }

error_category::~error_category() = default;
__cow_string error_category::_M_message(int code) const { return message(code); }
error_condition error_category::default_error_condition(int code) const noexcept { return {code, *this}; }

bool error_category::equivalent(int code, const error_condition &condition) const noexcept {
  return default_error_condition(code) == condition;
}

bool error_category::equivalent(const error_code &code, int condition) const noexcept {
  return code.category() == *this && code.value() == condition;
}

error_condition error_code::default_error_condition() const noexcept { return category().default_error_condition(value()); }

system_error::~system_error() noexcept = default;

WEFT_KEPT void __throw_system_error(int code) { throw system_error(code, generic_category()); }

} // namespace std
