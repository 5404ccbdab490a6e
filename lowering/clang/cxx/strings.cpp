// The members of std::string, for LLVM text that was compiled without weft's headers.
#include <string>

namespace std {

template class allocator<char>;
template class basic_string<char>;

template string operator+(const char *, const string &);
template string operator+(char, const string &);
template string operator+(const string &, const string &);

} // namespace std
