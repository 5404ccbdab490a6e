// Dates in every conversion, fields out of range, and the errors of clocks.
#define _GNU_SOURCE
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#include "show.h"

static char text[600];

static void describe(const struct tm *t) {
  static const char format[] =
      "%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %k %l %m %M%n%p %P %r %R %s %S%t%T %u %U %V %w %W %x %X %y %Y %z %Z %%"
      " %-d %_m %0e %-j %^a %^B %^P %^c %Ey %Od";
  printf("%zu ", strftime(text, sizeof text, format, t));
  printf("%s %d %s", text, t->tm_isdst, asctime(t));
}

int main(void) {
  setenv("TZ", "UTC0", 1);
  tzset();
  static const time_t moments[] = {0, -1, 43200, 951782400, 2147483648, -2208988801, -40000000000, -70000000000, 253402300800};
  for (int i = 0; i < COUNT(moments); i++) {
    describe(gmtime(&moments[i]));
    TEXT(ctime(&moments[i]));
    TEXT(ctime_r(&moments[i], text));
  }
  struct tm t;
  for (int year = 99; year < 113; year++) {
    for (int day = -4; day < 6; day++) {
      t = (struct tm){.tm_year = year, .tm_mday = day, .tm_hour = rand() % 24, .tm_isdst = -1};
      time_t seconds = mktime(&t);
      describe(localtime_r(&seconds, &t));
    }
  }
  for (int i = 0; i < 40; i++) {
    t = (struct tm){rand() % 9000 - 4500, rand() % 900 - 450, rand() % 90 - 45, rand() % 900 - 450, rand() % 90 - 45, rand() % 300};
    printf("%ld ", i % 2 ? mktime(&t) : timegm(&t));
    describe(&t);
  }
  time_t far = LONG_MAX;
  OPENS(gmtime_r(&far, &t)); OPENS(localtime(&far)); SHOW(mktime(&(struct tm){.tm_year = INT_MAX, .tm_mon = 99}));
  t = (struct tm){.tm_wday = 9, .tm_mon = -1, .tm_gmtoff = -12600};
  SHOW(strftime(text, 4, "%Y", &t)); SHOW(strftime(text, 5, "%Y", &t)); SHOW(strftime(text, 99, "%a %B %z %Z", &t));
  TEXT(text); TEXT(asctime_r(&t, text));
  for (int summer = -1; summer < 2; summer++) {
    t = (struct tm){.tm_year = 70, .tm_mday = 9, .tm_isdst = summer, .tm_gmtoff = 3600 * summer - 20, .tm_zone = summer ? NULL : ""};
    SHOW(strftime(text, 99, "%s|%z|%-z|%_z|%Z", &t)); TEXT(text);
  }
  printf("%.0f %.0f %.0f\n", difftime(LONG_MAX, -5), difftime(LONG_MIN, 5), difftime(3, 3));
  struct timezone zone = {7, 7};
  struct rusage usage;
  SHOW(gettimeofday(&usage.ru_utime, &zone)); SHOW(zone.tz_dsttime == 7);
  SHOW(getrusage(9, &usage)); SHOW(getrusage(RUSAGE_CHILDREN, &usage)); SHOW(usage.ru_utime.tv_usec);

  struct timespec now, brief = {0, 1000}, invalid = {0, -1};
  struct tms used;
  SHOW(clock_gettime(99, &now)); SHOW(clock_getres(99, &now)); SHOW(timespec_get(&now, 0)); SHOW(timespec_get(&now, TIME_UTC));
  SHOW(nanosleep(&invalid, NULL)); SHOW(clock_nanosleep(CLOCK_MONOTONIC, 0, &invalid, NULL));
  SHOW(clock_nanosleep(CLOCK_MONOTONIC, 0, &brief, NULL)); SHOW(times(&used) != -1); SHOW(used.tms_cutime);
  SHOW(clock_gettime(10, &now)); SHOW(clock_nanosleep(CLOCK_THREAD_CPUTIME_ID, 0, &brief, NULL));
  SHOW(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &brief, NULL)); SHOW(clock_nanosleep(CLOCK_BOOTTIME, 0, &brief, NULL));
  clock_gettime(CLOCK_MONOTONIC, &now);
  struct timespec later = {now.tv_sec + (now.tv_nsec + 900000) / 1000000000, (now.tv_nsec + 900000) % 1000000000};
  SHOW(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &later, NULL));
  clock_gettime(CLOCK_MONOTONIC, &now);
  SHOW(now.tv_sec > later.tv_sec || now.tv_nsec >= later.tv_nsec);
}
