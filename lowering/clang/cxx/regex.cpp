// What <regex> needs beside its templates.
#include "streams.h"

#include <cstring>
#include <regex>

namespace std {

regex_error::regex_error(regex_constants::error_type code) : runtime_error("regex_error"), _M_code(code) {}
regex_error::~regex_error() noexcept {}
void __throw_regex_error(regex_constants::error_type code) { throw regex_error(code); }

template <> int collate<char>::_M_compare(const char *a, const char *b) const noexcept {
  const int order = strcmp(a, b);
  return (order > 0) - (order < 0);
}

template <> size_t collate<char>::_M_transform(char *to, const char *from, size_t size) const noexcept {
  const size_t length = strlen(from);
  if (length < size)
    strcpy(to, from);
  return length;
}

template class __cxx11::collate<char>;

WEFT_FINDS_FACET(collate<char>)

WEFT_ADDS_FACETS static void addCollationFacet() { weft::addFacet<collate<char>>(); }

} // namespace std
