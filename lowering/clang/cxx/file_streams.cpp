// The streams of <fstream>. They have buffers of their own, and so use a FILE only for its descriptor.
#include "streams.h"

#include <cstdio>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

namespace std {

locale::id codecvt<char, char, mbstate_t>::id;

using Unconverted = codecvt<char, char, mbstate_t>;

Unconverted::codecvt(size_t users) : __codecvt_abstract_base(users), _M_c_locale_codecvt() {}
codecvt<char, char, mbstate_t>::~codecvt() {}

codecvt_base::result Unconverted::do_out(mbstate_t &, const char *from, const char *, const char *&fromNext, char *to, char *,
                                         char *&toNext) const {
  fromNext = from;
  toNext = to;
  return noconv;
}

codecvt_base::result Unconverted::do_in(mbstate_t &state, const char *from, const char *fromEnd, const char *&fromNext, char *to,
                                        char *toEnd, char *&toNext) const {
  return Unconverted::do_out(state, from, fromEnd, fromNext, to, toEnd, toNext);
}

codecvt_base::result Unconverted::do_unshift(mbstate_t &, char *to, char *, char *&toNext) const {
  toNext = to;
  return noconv;
}

int Unconverted::do_encoding() const noexcept { return 1; }
int Unconverted::do_max_length() const noexcept { return 1; }
bool Unconverted::do_always_noconv() const noexcept { return true; }
int Unconverted::do_length(mbstate_t &, const char *from, const char *end, size_t limit) const { return min<size_t>(limit, end - from); }

WEFT_FINDS_FACET(Unconverted)

WEFT_ADDS_FACETS static void addConversionFacet() { weft::addFacet<Unconverted>(); }

namespace {

// Returns the mode for fopen that the standard gives an open mode, or null.
const char *spell(ios_base::openmode mode) {
  const int in = ios_base::in, out = ios_base::out, trunc = ios_base::trunc, app = ios_base::app;
  const int noReplace = 1 << 6; // of C++23
  switch (static_cast<int>(mode) & (in | out | trunc | app | noReplace)) {
  case in:
    return "r";
  case in | out:
    return "r+";
  case out:
  case out | trunc:
    return "w";
  case out | noReplace:
  case out | trunc | noReplace:
    return "wx";
  case in | out | trunc:
    return "w+";
  case in | out | trunc | noReplace:
    return "w+x";
  case app:
  case out | app:
    return "a";
  case in | app:
  case in | out | app:
    return "a+";
  default:
    return nullptr;
  }
}

} // namespace

using File = __basic_file<char>;

File::__basic_file(__c_lock *) noexcept : _M_cfile(), _M_cfile_created() {}
__basic_file<char>::~__basic_file() { close(); }

File *File::open(const char *name, ios_base::openmode mode, int) {
  if (is_open() || !spell(mode))
    return nullptr;
  _M_cfile = fopen(name, spell(mode));
  _M_cfile_created = true;
  return is_open() ? this : nullptr;
}

File *File::sys_open(int descriptor, ios_base::openmode mode) noexcept {
  if (is_open() || !spell(mode))
    return nullptr;
  _M_cfile = fdopen(descriptor, spell(mode));
  _M_cfile_created = true;
  return is_open() ? this : nullptr;
}

File *File::sys_open(FILE *borrowed, ios_base::openmode) {
  if (is_open() || !borrowed || fflush(borrowed) != 0)
    return nullptr;
  _M_cfile = borrowed;
  _M_cfile_created = false;
  return this;
}

File *File::close() {
  FILE *old = __exchange(_M_cfile, nullptr);
  return old && (!_M_cfile_created || fclose(old) == 0) ? this : nullptr;
}

bool File::is_open() const noexcept { return _M_cfile; }
int File::fd() noexcept { return fileno(_M_cfile); }
FILE *File::file() noexcept { return _M_cfile; }
int File::sync() { return fflush(_M_cfile); }
streamsize File::xsgetn(char *into, streamsize size) { return read(fd(), into, size); }
streamoff File::seekoff(streamoff offset, ios_base::seekdir from) noexcept { return lseek(fd(), offset, from); }

streamsize File::xsputn(const char *bytes, streamsize size) {
  streamsize written = 0;
  while (written < size) {
    const ssize_t more = write(fd(), bytes + written, size - written);
    if (more < 0)
      break;
    written += more;
  }
  return written;
}

streamsize File::xsputn_2(const char *first, streamsize firstSize, const char *second, streamsize secondSize) {
  const streamsize written = xsputn(first, firstSize);
  return written < firstSize ? written : written + xsputn(second, secondSize);
}

streamsize File::showmanyc() {
  struct stat status;
  if (fstat(fd(), &status) != 0 || !S_ISREG(status.st_mode))
    return 0;
  return max<streamsize>(status.st_size - lseek(fd(), 0, SEEK_CUR), 0);
}

template class basic_filebuf<char>;
template class basic_ifstream<char>;
template class basic_ofstream<char>;
template class basic_fstream<char>;

} // namespace std
