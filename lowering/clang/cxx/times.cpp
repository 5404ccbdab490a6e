// The facet behind std::put_time.
#include "streams.h"

#include <ctime>
#include <locale>

namespace std {

// time_put needs none of the names that the facet could hold, as strftime has them.
template <> void __timepunct<char>::_M_initialize_timepunct(__c_locale) { _M_c_locale_timepunct = nullptr; }

template <> void __timepunct<char>::_M_put(char *text, size_t size, const char *format, const tm *time) const noexcept {
  if (strftime(text, size, format, time) == 0)
    *text = 0;
}

template class __timepunct<char>;
template class time_put<char>;

WEFT_FINDS_FACET(__timepunct<char>)
WEFT_FINDS_FACET(time_put<char>)

WEFT_ADDS_FACETS static void addTimeFacets() {
  weft::addFacet<__timepunct<char>>();
  weft::addFacet<time_put<char>>();
}

} // namespace std
