// cin, cout, cerr and clog. They always go through stdio, whatever sync_with_stdio is told.
#include "streams.h"

#include <ext/stdio_sync_filebuf.h>
#include <istream>
#include <malloc.h>
#include <ostream>

template class __gnu_cxx::stdio_sync_filebuf<char>;

namespace weft {

Lasting<std::istream> cin asm("_ZSt3cin");
Lasting<std::ostream> cout asm("_ZSt4cout");
Lasting<std::ostream> cerr asm("_ZSt4cerr");
Lasting<std::ostream> clog asm("_ZSt4clog");

WEFT_OPENS_STREAMS static void openStandardStreams() {
  static Lasting<__gnu_cxx::stdio_sync_filebuf<char>> input, output, errors;
  cout.make(output.make(stdout));
  cin.make(input.make(stdin))->tie(&cout.get());
  cerr.make(errors.make(stderr))->tie(&cout.get());
  cerr.get().setf(std::ios_base::unitbuf);
  clog.make(&errors.get());
  for (std::ostream *stream : {&cout.get(), &cerr.get(), &clog.get()})
    stream->fill(' '); // or threads would race to look it up
}

// Many programs leave cout with the buffer of a local stream, and get away with it.
// weft's malloc_usable_size takes any address, and gives 0 for one that is gone.
__attribute__((destructor(90))) static void flushStandardStreams() {
  for (std::ostream *stream : {&cout.get(), &cerr.get(), &clog.get()})
    if (malloc_usable_size(stream->rdbuf()) > 0)
      stream->rdbuf()->pubsync();
}

} // namespace weft
