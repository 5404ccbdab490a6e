// The environment, mappings, temporary files, devices, signal handlers, and errors as text.
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "show.h"

int __xpg_strerror_r(int number, char *buffer, size_t size);

static char buffer[100];

static void environment(void) {
  static char own[] = "OWN=first";
  TEXT(getenv("A")); SHOW(unsetenv("A")); SHOW(setenv("AB", "long", 0)); SHOW(setenv("A", "1=2", 0)); TEXT(getenv("A"));
  SHOW(setenv("A", "kept out", 0)); TEXT(getenv("A")); SHOW(setenv("A", "", 1)); TEXT(getenv("A")); TEXT(getenv(""));
  SHOW(setenv("", "x", 1)); SHOW(setenv("A=B", "x", 1)); SHOW(unsetenv("A=")); SHOW(putenv(own));
  own[4] = 'F';
  for (char **entry = environ; *entry; entry++) puts(*entry);
  SHOW(unsetenv("AB")); SHOW(putenv("A")); TEXT(environ[0]); TEXT(environ[1]);
  environ = (char *[]){"MINE=yes", NULL};
  TEXT(getenv("MINE")); SHOW(clearenv()); TEXT(getenv("MINE")); SHOW(setenv("NEW", "1", 0)); TEXT(environ[0]);
  SHOW(putenv("=nameless")); TEXT(getenv("")); SHOW(putenv("")); TEXT(environ[1]);
}

static void files(void) {
  FILE *f = tmpfile();
  SHOW(fputs("temporary", f)); rewind(f); TEXT(fgets(buffer, 99, f)); SHOW(fclose(f));
  char first[] = "fileXXXXXX", second[] = "fileXXXXXX", wrong[] = "fileXXXXX";
  int fd = mkstemp(first);
  SHOW(mkstemp(second) - fd); SHOW(!strcmp(first, second)); SHOW(access(first, W_OK)); SHOW(mkstemp(wrong));
  char third[] = "fileXXXXXX";
  SHOW(unlink(second)); SHOW(close(mkstemp(third))); SHOW(!strcmp(second, third));
  SHOW(pwrite(fd, "second page", 11, 4096)); SHOW(write(fd, "first", 5)); SHOW(pread(fd, buffer, 99, 4100)); SHOW(pread(fd, buffer, 1, -1));
  SHOW(lseek(fd, 0, SEEK_CUR)); SHOW(pread(0, buffer, 1, 0)); SHOW(ftruncate(fd, 4102)); SHOW(ftruncate(1, 0)); SHOW(fsync(fd)); SHOW(fsync(99));

  char *page = mmap(NULL, 6, PROT_READ, MAP_SHARED, fd, 4096), *copy = mmap(NULL, 5, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  copy[0] = 'F';
  TEXT(page); TEXT(copy); SHOW(page[4095]); SHOW(munmap(page, 6)); SHOW(pread(fd, buffer, 1, 0)); SHOW(buffer[0]);
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 1)); SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, 99, 0));
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, 0, 0)); SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(first, O_WRONLY), 0));
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(".", O_RDONLY), 0)); SHOW(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, open(first, O_RDONLY), 0));

  f = fopen("/dev/null", "w+");
  SHOW(fputs("lost", f)); SHOW(fflush(f)); SHOW(fgetc(f)); SHOW(fclose(f));
  f = fopen("/dev/stdin", "r");
  TEXT(fgets(buffer, 99, f)); SHOW(fputc('x', f)); SHOW(fclose(f));
  fflush(stdout);
  f = fopen("/dev/stdout", "w");
  fputs("through the device\n", f);
  SHOW(fclose(f));
}

static void memory(void) {
  const int both = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
  volatile char *block = mmap(NULL, 5000, both, anonymous, -1, 0);
  SHOW((long)block % 4096); SHOW(block[8191]++); SHOW(block[8191]); SHOW(madvise((char *)block, 5000, MADV_SEQUENTIAL));
  SHOW(munmap((char *)block + 1, 5)); SHOW(munmap((char *)block, 0)); SHOW(munmap((char *)block, 8192));
  SHOW(mmap(NULL, 0, both, anonymous, -1, 0)); SHOW(mmap(NULL, -1, both, anonymous, -1, 0)); SHOW(mmap(NULL, 1, both, MAP_ANONYMOUS, -1, 0));
  SHOW(sysconf(_SC_PAGESIZE)); SHOW(getpagesize()); SHOW(sysconf(_SC_CLK_TCK)); SHOW(sysconf(_SC_OPEN_MAX) > 0);
}

static void handler(int number) { printf("signal %d\n", number); }

static void signals(void) {
  signal(SIGUSR1, SIG_DFL);
  SHOW(signal(SIGUSR1, handler)); SHOW(signal(SIGUSR1, SIG_IGN) == handler); SHOW(signal(SIGKILL, handler)); SHOW(signal(99, handler));
  struct sigaction action = {.sa_handler = handler}, old;
  SHOW(sigemptyset(&action.sa_mask)); SHOW(sigaddset(&action.sa_mask, SIGINT)); SHOW(sigaddset(&action.sa_mask, 0));
  SHOW(sigaction(SIGUSR1, &action, &old)); SHOW(old.sa_handler); SHOW(sigaction(SIGUSR1, NULL, &old)); SHOW(old.sa_handler == handler);
  SHOW(sigismember(&old.sa_mask, SIGINT)); SHOW(sigismember(&old.sa_mask, SIGTERM)); SHOW(sigaction(SIGSTOP, NULL, &old));
  SHOW(sigfillset(&old.sa_mask)); SHOW(sigdelset(&old.sa_mask, 64)); SHOW(sigismember(&old.sa_mask, 64)); SHOW(sigismember(&old.sa_mask, 1));
  for (int number = 31; number < 35; number++) {
    SHOW(sigismember(&old.sa_mask, number)); SHOW(sigdelset(&old.sa_mask, number)); SHOW(signal(number, handler) == SIG_ERR);
  }
  SHOW(signal(SIGUSR1, SIG_ERR)); SHOW(sigismember(&old.sa_mask, 65));
  __sighandler_t (*installers[])(int, __sighandler_t) = {signal, __sysv_signal};
  for (int i = 0; i < COUNT(installers); i++) {
    installers[i](SIGINT, handler);
    sigaction(SIGINT, NULL, &old);
    SHOW(old.sa_flags & (SA_RESTART | SA_NODEFER | SA_RESETHAND)); SHOW(sigismember(&old.sa_mask, SIGINT));
  }
}

static void texts(void) {
  for (int number = -1; number < 134; number++) TEXT(strerror(number));
  TEXT(strerror_r(ENOENT, buffer, 3)); TEXT(strerror_r(999, buffer, 10));
  SHOW(__xpg_strerror_r(ENOENT, buffer, 99)); TEXT(buffer); SHOW(__xpg_strerror_r(ENOENT, buffer, 5)); TEXT(buffer);
  SHOW(__xpg_strerror_r(999, buffer, 99)); TEXT(buffer);
  errno = ENOENT;
  printf("%.5m|%30m|\n");
  static const char *paths[] = {"", "/", "//", "//a", "//a/", "///a", "///", "a", "a/", "/a", "/a/", "a/b", "a//b//", "/a/b.c", ".", "../x"};
  for (int i = 0; i < COUNT(paths); i++) {
    TEXT(basename(strcpy(buffer, paths[i]))); TEXT(dirname(strcpy(buffer, paths[i])));
  }
  TEXT(dirname(NULL)); TEXT(strcasestr("\xc9 an Example", "eXA")); TEXT(strcasestr("\xc9", "\xe9"));
  SHOW(strxfrm(buffer, "text", 9)); TEXT(buffer); SHOW(strxfrm(NULL, "text", 0));
}

int main(void) {
  environment();
  files();
  memory();
  signals();
  texts();
  cpu_set_t processors;
  SHOW(sched_getaffinity(0, sizeof processors, &processors)); SHOW(CPU_COUNT(&processors) > 0); SHOW(CPU_ISSET(1000, &processors));
  SHOW(gethostname(buffer, sizeof buffer)); SHOW(gethostname(buffer, 0));
  errno = ENOENT;
  warn("file %d", 1); warn(NULL); warnx("plain %s", "text"); warnx(NULL);
  err(3, "the end");
}
