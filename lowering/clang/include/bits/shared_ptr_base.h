/* Has shared_ptr count as it does for ThreadSanitizer. Otherwise it reads both of its counts with one
   load, and atomics of different sizes race. Other headers would take the macro to mean that tool's API. */
#pragma push_macro("_GLIBCXX_TSAN")
#undef _GLIBCXX_TSAN
#define _GLIBCXX_TSAN 1
#include_next <bits/shared_ptr_base.h>
#pragma pop_macro("_GLIBCXX_TSAN")
