/* Has std::string's members compiled from the headers, as weft has no libstdc++ to link. */
#include_next <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
