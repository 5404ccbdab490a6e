// The facets that read and write numbers.
#include "streams.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <limits>
#include <locale>

namespace std {

const char *__num_base::_S_atoms_out = "-+xX0123456789abcdef0123456789ABCDEF";
const char *__num_base::_S_atoms_in = "-+xX0123456789abcdefABCDEF";

// Writes the format for printf. The precision is an argument, unless the notation is hexadecimal.
void __num_base::_S_format_float(const ios_base &stream, char *format, char size) noexcept {
  const ios_base::fmtflags flags = stream.flags(), notation = flags & ios_base::floatfield;
  const bool upper = flags & ios_base::uppercase;
  *format++ = '%';
  if (flags & ios_base::showpos)
    *format++ = '+';
  if (flags & ios_base::showpoint)
    *format++ = '#';
  if (notation != ios_base::floatfield) {
    *format++ = '.';
    *format++ = '*';
  }
  if (size)
    *format++ = size;
  if (notation == ios_base::fixed)
    *format++ = 'f';
  else if (notation == ios_base::scientific)
    *format++ = upper ? 'E' : 'e';
  else if (notation == ios_base::floatfield)
    *format++ = upper ? 'A' : 'a';
  else
    *format++ = upper ? 'G' : 'g';
  *format = 0;
}

// The rule gives the sizes of groups from the right, and repeats its last. Those that were found start from the left.
bool __verify_grouping(const char *rule, size_t ruleSize, const string &found) noexcept {
  const size_t last = found.size() - 1;
  auto wanted = [&](size_t group) { return rule[min(last - group, ruleSize - 1)]; };
  for (size_t group = 1; group <= last; group++)
    if (found[group] != wanted(group))
      return false;
  const bool unlimited = static_cast<signed char>(wanted(0)) <= 0 || wanted(0) == CHAR_MAX;
  return unlimited || found[0] <= wanted(0);
}

namespace {

template <typename Float> void convert(Float parse(const char *, char **), const char *text, Float &value, ios_base::iostate &state) {
  char *end;
  value = parse(text, &end);
  if (end == text || *end) {
    value = 0;
    state = ios_base::failbit;
  } else if (__builtin_isinf(value)) {
    value = value > 0 ? numeric_limits<Float>::max() : numeric_limits<Float>::lowest();
    state = ios_base::failbit;
  }
}

} // namespace

template <> void __convert_to_v(const char *text, float &value, ios_base::iostate &state, const __c_locale &) noexcept {
  convert(strtof, text, value, state);
}

template <> void __convert_to_v(const char *text, double &value, ios_base::iostate &state, const __c_locale &) noexcept {
  convert(strtod, text, value, state);
}

template <> void __convert_to_v(const char *text, long double &value, ios_base::iostate &state, const __c_locale &) noexcept {
  convert(strtold, text, value, state);
}

template <> void numpunct<char>::_M_initialize_numpunct(__c_locale) {
  if (!_M_data)
    _M_data = new __numpunct_cache<char>;
  _M_data->_M_grouping = "";
  _M_data->_M_decimal_point = '.';
  _M_data->_M_thousands_sep = ',';
  _M_data->_M_truename = "true";
  _M_data->_M_falsename = "false";
}

template <> numpunct<char>::~numpunct() { delete _M_data; }

template class __cxx11::numpunct<char>;
template class __cxx11::numpunct_byname<char>;
template class num_get<char>;
template class num_put<char>;

WEFT_FINDS_FACET(numpunct<char>)
WEFT_FINDS_FACET(num_get<char>)
WEFT_FINDS_FACET(num_put<char>)

// Fills the cache now, as threads would race to do so later.
WEFT_ADDS_FACETS static void addNumberFacets() {
  weft::addFacet<numpunct<char>>();
  weft::addFacet<num_get<char>>();
  weft::addFacet<num_put<char>>();
  __use_cache<__numpunct_cache<char>>()(locale::classic());
}

} // namespace std
