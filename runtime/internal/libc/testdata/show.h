// What the programs print of a call.
#include <errno.h>
#include <stdio.h>

#define COUNT(array) (int)(sizeof array / sizeof *array)

// errno means something only after a failure.
#define SHOW(call) \
  do { \
    errno = 0; \
    long result = (long)(call); \
    printf("%s = %ld, errno %d\n", #call, result, result < 0 ? errno : 0); \
  } while (0)
#define OPENS(call) SHOW((call) ? 0 : -1)
#define TEXT(call) printf("%s = <%s>\n", #call, (call) ?: "null")
