// The functions of the C library that a kernel may call. Each must give what package libc does.
#include "math.h"
#include "text.h"
