// std::istream and its operators. The headers leave the functions that read text to the library.
#include "streams.h"

#include <iomanip>
#include <istream>
#include <limits>

namespace std {

namespace {

const int end = char_traits<char>::eof();
const streamsize unlimited = numeric_limits<streamsize>::max();

enum Spaces { skipSpaces, keepSpaces };

// Runs read, which returns the flags to set, as the standard wants it of every input function.
template <typename Read> istream &extract(istream &in, Spaces spaces, Read read) {
  if (istream::sentry ready(in, spaces == keepSpaces); ready) {
    ios_base::iostate state = ios_base::goodbit;
    try {
      state = read(*in.rdbuf());
    } catch (...) {
      in._M_setstate(ios_base::badbit);
    }
    if (state)
      in.setstate(state);
  }
  return in;
}

ios_base::iostate flagIf(bool condition, ios_base::iostate flag) { return condition ? flag : ios_base::goodbit; }

// Passes characters to take until a space, the end, or the limit or the stream's width.
template <typename Take> ios_base::iostate readWord(istream &in, streamsize limit, streamsize reserved, Take take) {
  const ctype<char> &classes = __check_facet(in._M_ctype);
  if (const streamsize wanted = in.width(0); wanted > 0)
    limit = min(limit, wanted);
  streamsize count = 0;
  int next = in.rdbuf()->sgetc();
  for (; count < limit - reserved && next != end && !classes.is(ctype_base::space, next); next = in.rdbuf()->snextc()) {
    take(static_cast<char>(next));
    count++;
  }
  return flagIf(next == end && count < limit - reserved, ios_base::eofbit) | flagIf(count == 0, ios_base::failbit);
}

// Passes at most limit characters to take, and counts them and the delimiter.
template <typename Take> ios_base::iostate readLine(streambuf &from, char delimiter, streamsize limit, streamsize &count, Take take) {
  const int last = char_traits<char>::to_int_type(delimiter);
  int next = from.sgetc();
  for (; count < limit && next != end && next != last; next = from.snextc()) {
    take(static_cast<char>(next));
    count++;
  }
  if (next == end)
    return ios_base::eofbit | flagIf(count == 0, ios_base::failbit);
  if (next != last)
    return ios_base::failbit;
  from.sbumpc();
  count++;
  return ios_base::goodbit;
}

} // namespace

template <> istream &istream::getline(char *text, streamsize size, char delimiter) {
  _M_gcount = 0;
  if (size > 0)
    *text = 0;
  return extract(*this, keepSpaces, [&](streambuf &from) {
    return readLine(from, delimiter, size - 1, _M_gcount, [&](char c) {
      *text++ = c;
      *text = 0;
    });
  });
}

template <> istream &getline(istream &in, string &text, char delimiter) {
  return extract(in, keepSpaces, [&](streambuf &from) {
    streamsize count = 0;
    text.clear();
    return readLine(from, delimiter, unlimited, count, [&](char c) { text.push_back(c); });
  });
}

template <> istream &istream::ignore(streamsize limit, int delimiter) {
  _M_gcount = 0;
  return extract(*this, keepSpaces, [&](streambuf &from) {
    while (_M_gcount < limit) {
      const int taken = from.sbumpc();
      if (taken == end)
        return eofbit;
      _M_gcount++;
      if (taken == delimiter)
        break;
    }
    return goodbit;
  });
}

template <> istream &istream::ignore(streamsize limit) { return ignore(limit, end); }

template <> istream &operator>>(istream &in, string &text) {
  return extract(in, skipSpaces, [&](streambuf &) {
    text.clear();
    return readWord(in, unlimited, 0, [&](char c) { text.push_back(c); });
  });
}

void __istream_extract(istream &in, char *text, streamsize size) {
  extract(in, skipSpaces, [&](streambuf &) {
    const ios_base::iostate state = readWord(in, size, 1, [&](char c) { *text++ = c; });
    *text = 0;
    return state;
  });
}

// Older headers call this for >> into an array.
istream &readUnbounded(istream &in, char *text) asm("_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_PS3_");
istream &readUnbounded(istream &in, char *text) {
  __istream_extract(in, text, unlimited);
  return in;
}

template class basic_istream<char>;
template class basic_iostream<char>;

template istream &ws(istream &);
template istream &getline(istream &, string &);

template istream &operator>>(istream &, char &);
template istream &operator>>(istream &, unsigned char &);
template istream &operator>>(istream &, signed char &);
template istream &operator>>(istream &, _Setfill<char>);
template istream &operator>>(istream &, _Setiosflags);
template istream &operator>>(istream &, _Resetiosflags);
template istream &operator>>(istream &, _Setbase);
template istream &operator>>(istream &, _Setprecision);
template istream &operator>>(istream &, _Setw);

template istream &istream::_M_extract(bool &);
template istream &istream::_M_extract(unsigned short &);
template istream &istream::_M_extract(unsigned int &);
template istream &istream::_M_extract(long &);
template istream &istream::_M_extract(unsigned long &);
template istream &istream::_M_extract(long long &);
template istream &istream::_M_extract(unsigned long long &);
template istream &istream::_M_extract(float &);
template istream &istream::_M_extract(double &);
template istream &istream::_M_extract(long double &);
template istream &istream::_M_extract(void *&);

} // namespace std
