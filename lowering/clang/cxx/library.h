// What all parts of weft's C++ library share.
//
// The parts define what libstdc++'s headers declare and leave to its shared library. They are
// compiled against the installed headers, with access control off, so templates come from there.

// As in the program, the members of std::string come from the headers.
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

#include <new>

// The order of the library's constructors, which all come before the program's.
#define WEFT_MAKES_LOCALE __attribute__((constructor(90)))
#define WEFT_ADDS_FACETS __attribute__((constructor(91)))
#define WEFT_OPENS_STREAMS __attribute__((constructor(92)))

// Keeps a function that only weft's C library calls.
#define WEFT_KEPT __attribute__((used))

namespace weft {

// Holds an object that is never destroyed, since the program's destructors may still need it.
template <typename T> struct Lasting {
  alignas(T) char bytes[sizeof(T)];

  template <typename... Args> T *make(Args... args) { return new (bytes) T(args...); }
  T &get() { return *reinterpret_cast<T *>(bytes); }
};

} // namespace weft
