// Comes before any header of streams or locales.

#include "library.h"

#include <iosfwd>

#include <bits/ios_base.h>

// Threads may share cout, but each insertion resets its width, which would be reported as a data race.
// So in the templates that follow, width(n) stores only a width that differs.
#define width(...) _M_width->*weft::widthAccess(__VA_ARGS__)

namespace weft {

struct ReadWidth {};
struct SetWidth {
  std::streamsize wanted;
};

inline ReadWidth widthAccess() { return {}; }
inline SetWidth widthAccess(std::streamsize wanted) { return {wanted}; }

inline std::streamsize operator->*(const std::streamsize &field, ReadWidth) { return field; }

inline std::streamsize operator->*(std::streamsize &field, SetWidth set) {
  const std::streamsize old = field;
  if (old != set.wanted)
    field = set.wanted;
  return old;
}

// Gives the "C" locale one more facet, before the program starts.
template <typename Facet, typename... Args> Facet *addFacet(Args... args) {
  static Lasting<Facet> storage;
  const size_t neverDeleted = 1;
  Facet *facet = storage.make(args..., neverDeleted);
  std::locale::_S_classic->_M_install_facet(&Facet::id, facet);
  return facet;
}

} // namespace weft

// Instantiates the functions that look a facet up.
#define WEFT_FINDS_FACET(Facet)                                                                                        \
  template const Facet &use_facet<Facet>(const locale &);                                                              \
  template bool has_facet<Facet>(const locale &) noexcept;                                                             \
  WEFT_TRIES_FACET(Facet)

#if _GLIBCXX_RELEASE >= 13
#define WEFT_TRIES_FACET(Facet) template const Facet *__try_use_facet<Facet>(const locale &) noexcept;
#else
#define WEFT_TRIES_FACET(Facet)
#endif
