// Locales. Only "C" has a name, but a program may replace the facets in copies of it.
#include "streams.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <locale>

namespace std {

locale::_Impl *locale::_S_classic;
locale::_Impl *locale::_S_global;
_Atomic_word locale::id::_S_refcount;

size_t locale::id::_M_id() const noexcept {
  if (_M_index == 0) {
    size_t unset = 0;
    const size_t fresh = __atomic_add_fetch(&_S_refcount, 1, __ATOMIC_RELAXED);
    __atomic_compare_exchange_n(&_M_index, &unset, fresh, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
  return _M_index - 1;
}

namespace {

using Facets = const locale::facet **;

void release(Facets facets, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (facets[i])
      facets[i]->_M_remove_reference();
  delete[] facets;
}

void grow(Facets &facets, size_t count, size_t wanted) {
  Facets larger = new const locale::facet *[wanted]();
  copy_n(facets, count, larger);
  delete[] facets;
  facets = larger;
}

// The "C" locale lasts for ever, so threads need not share a count of its users.
locale::_Impl *retain(locale::_Impl *shared) {
  if (shared != locale::_S_classic)
    shared->_M_add_reference();
  return shared;
}

void release(locale::_Impl *shared) {
  if (shared != locale::_S_classic)
    shared->_M_remove_reference();
}

void requireC(const char *name) {
  if (!name || (*name && strcmp(name, "C") != 0 && strcmp(name, "POSIX") != 0))
    __throw_runtime_error("locale::facet::_S_create_c_locale name not valid");
}

weft::Lasting<locale> classicLocale;

} // namespace

// The headers clear the first name, so there must be one.
locale::_Impl::_Impl(size_t users) noexcept
    : _M_refcount(users), _M_facets(), _M_facets_size(), _M_caches(), _M_names(new char *[1]()) {}

locale::_Impl::_Impl(const _Impl &other, size_t users) : _Impl(users) {
  _M_facets_size = other._M_facets_size;
  grow(_M_facets, 0, _M_facets_size);
  grow(_M_caches, 0, _M_facets_size);
  for (size_t i = 0; i < _M_facets_size; i++)
    if ((_M_facets[i] = other._M_facets[i]))
      _M_facets[i]->_M_add_reference();
}

locale::_Impl::~_Impl() noexcept {
  release(_M_facets, _M_facets_size);
  release(_M_caches, _M_facets_size);
  delete[] _M_names;
}

// Only a locale that is being made gets here, so it has no cache of the facet yet.
void locale::_Impl::_M_install_facet(const locale::id *id, const facet *added) {
  if (!added)
    return;
  const size_t index = id->_M_id();
  if (index >= _M_facets_size) {
    const size_t wanted = index + 8;
    grow(_M_facets, _M_facets_size, wanted);
    grow(_M_caches, _M_facets_size, wanted);
    _M_facets_size = wanted;
  }
  added->_M_add_reference();
  if (_M_facets[index])
    _M_facets[index]->_M_remove_reference();
  _M_facets[index] = added;
}

void locale::_Impl::_M_replace_facet(const _Impl *from, const locale::id *id) {
  const size_t index = id->_M_id();
  if (index >= from->_M_facets_size || !from->_M_facets[index])
    __throw_runtime_error("locale::_Impl::_M_replace_facet");
  _M_install_facet(id, from->_M_facets[index]);
}

void locale::_Impl::_M_install_cache(const facet *cache, size_t index) {
  const facet *none = nullptr;
  cache->_M_add_reference();
  if (!__atomic_compare_exchange_n(&_M_caches[index], &none, cache, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    cache->_M_remove_reference();
}

locale::locale() noexcept : _M_impl(retain(_S_global)) {}
locale::locale(const locale &other) noexcept : _M_impl(retain(other._M_impl)) {}
locale::locale(_Impl *taken) noexcept : _M_impl(taken) {}
locale::locale(const char *name) : _M_impl(_S_classic) { requireC(name); }
locale::~locale() noexcept { release(_M_impl); }

const locale &locale::operator=(const locale &other) noexcept {
  _Impl *old = _M_impl;
  _M_impl = retain(other._M_impl);
  release(old);
  return *this;
}

bool locale::operator==(const locale &other) const noexcept { return _M_impl == other._M_impl; }
string locale::name() const { return _M_impl == _S_classic ? "C" : "*"; }
const locale &locale::classic() { return classicLocale.get(); }

locale locale::global(const locale &wanted) {
  _Impl *old = _S_global;
  _S_global = retain(wanted._M_impl);
  return locale(old);
}

// The C library has one locale, so its handle is always null.
locale::facet::~facet() {}
__c_locale locale::facet::_S_get_c_locale() { return nullptr; }
__c_locale locale::facet::_S_clone_c_locale(__c_locale &) noexcept { return nullptr; }
void locale::facet::_S_create_c_locale(__c_locale &, const char *name, __c_locale) { requireC(name); }
void locale::facet::_S_destroy_c_locale(__c_locale &) {}
const char *locale::facet::_S_get_c_name() noexcept { return "C"; }

locale::id ctype<char>::id;

ctype<char>::ctype(const mask *table, bool owned, size_t users)
    : facet(users), _M_c_locale_ctype(), _M_del(table && owned), _M_toupper(*__ctype_toupper_loc()),
      _M_tolower(*__ctype_tolower_loc()), _M_table(table ? table : classic_table()), _M_widen_ok(), _M_widen(),
      _M_narrow(), _M_narrow_ok() {}

ctype<char>::~ctype() {
  if (_M_del)
    delete[] _M_table;
}

const ctype_base::mask *ctype<char>::classic_table() noexcept { return *__ctype_b_loc(); }
char ctype<char>::do_toupper(char c) const { return _M_toupper[static_cast<unsigned char>(c)]; }
char ctype<char>::do_tolower(char c) const { return _M_tolower[static_cast<unsigned char>(c)]; }

const char *ctype<char>::do_toupper(char *first, const char *last) const {
  for (; first < last; first++)
    *first = ctype::do_toupper(*first);
  return last;
}

const char *ctype<char>::do_tolower(char *first, const char *last) const {
  for (; first < last; first++)
    *first = ctype::do_tolower(*first);
  return last;
}

namespace {

// What the headers read from _M_widen_ok and _M_narrow_ok.
const char tableIsIdentity = 1, tableDiffers = 2;

struct AllCharacters {
  char first[ctype<char>::table_size];

  constexpr AllCharacters() : first() {
    for (size_t i = 0; i < sizeof first; i++)
      first[i] = static_cast<char>(i);
  }
  const char *last() const { return first + sizeof first; }
  char compare(const char *table) const { return memcmp(first, table, sizeof first) == 0 ? tableIsIdentity : tableDiffers; }
};

constexpr AllCharacters characters;

} // namespace

void ctype<char>::_M_widen_init() const {
  do_widen(characters.first, characters.last(), _M_widen);
  _M_widen_ok = characters.compare(_M_widen);
}

void ctype<char>::_M_narrow_init() const {
  do_narrow(characters.first, characters.last(), 0, _M_narrow);
  _M_narrow_ok = do_narrow(0, 1) == 0 ? characters.compare(_M_narrow) : tableDiffers;
}

WEFT_FINDS_FACET(ctype<char>)

// Fills the tables now, as threads would race to do so later.
WEFT_MAKES_LOCALE static void makeClassicLocale() {
  static weft::Lasting<locale::_Impl> classic;
  locale::_S_global = locale::_S_classic = classic.make(size_t{1});
  classicLocale.make(locale::_S_classic);
  const ctype<char> *facet = weft::addFacet<ctype<char>>(nullptr, false);
  facet->_M_widen_init();
  facet->_M_narrow_init();
}

} // namespace std

extern "C" locale_t __gnu_cxx::__uselocale(locale_t) noexcept { return nullptr; }
