// Seeded sequences of the operations that C allows on a stream, in every mode, and then the odd cases.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "show.h"

static char buffer[20000];
static struct stat info;

static unsigned digest(long size) {
  unsigned sum = 0;
  for (long i = 0; i < size; i++) sum = sum * 31 + buffer[i];
  return sum;
}

static void fill(const char *name, int size) {
  FILE *f = fopen(name, "w");
  for (int i = 0; i < size; i++) buffer[i] = i % 53 ? 'a' + i % 26 : '\n';
  fwrite(buffer, 1, size, f);
  fclose(f);
}

static void contents(const char *name) {
  FILE *f = fopen(name, "r");
  long size = fread(buffer, 1, sizeof buffer, f);
  printf("%s: %ld bytes, %x\n", name, size, digest(size));
  fclose(f);
}

static long readSome(FILE *f) {
  int c;
  switch (rand() % 4) {
  case 0: return fgetc(f);
  case 1: return digest(7 * fread(buffer, 7, rand() % 3 ? rand() % 9 : 700, f));
  case 2: return fgets(buffer, 1 + rand() % 70, f) ? (long)strlen(buffer) : -1;
  default: return (c = fgetc(f)) == EOF ? -1 : ungetc(c, f);
  }
}

static long writeSome(FILE *f) {
  switch (rand() % 3) {
  case 0: return fputc('A' + rand() % 26, f);
  case 1: return fprintf(f, "%d\n", rand());
  default: return fwrite(memset(buffer, '#', 4500), 3, rand() % 5 ? rand() % 9 : 1500, f);
  }
}

static void wander(const char *mode) {
  fill("file", 5000);
  FILE *f = fopen("file", mode);
  printf("%s: at %ld\n", mode, ftell(f));
  for (int round = 0; round < 30; round++) {
    int writes = rand() % 2;
    for (int i = rand() % 4; i >= 0; i--) {
      long result = writes ? writeSome(f) : readSome(f);
      printf("%c %ld at %ld, %d%d; ", "rw"[writes], result, ftell(f), feof(f), ferror(f));
    }
    if (rand() % 2) clearerr(f);
    int whence = rand() % 3;
    printf("seek %d\n", fseek(f, rand() % 100 - (whence ? 70 : 0), whence) ? fseek(f, 0, SEEK_CUR) - 1 : 0);
  }
  fclose(f);
  contents("file");
}

static void oddStreams(void) {
  fill("file", 100);
  FILE *f = fopen("file", "r");
  SHOW(fgets(buffer, 0, f) != 0); SHOW(fgets(buffer, 1, f) != 0); SHOW(fread(buffer, 0, 5, f)); SHOW(fwrite(buffer, 0, 5, f));
  SHOW(fputs("", f)); SHOW(ferror(f));
  SHOW(fgetc(f)); SHOW(fgetc(f)); SHOW(ungetc('1', f)); SHOW(ungetc(0x1ff, f)); SHOW(ftell(f)); SHOW(fgetc(f));
  SHOW(fseek(f, 0, SEEK_CUR)); SHOW(fgetc(f));
  SHOW(fseek(f, 500, SEEK_SET)); SHOW(fgetc(f)); SHOW(ungetc('x', f)); SHOW(feof(f)); SHOW(fgetc(f)); SHOW(fgetc(f));
  size_t capacity = 0;
  char *line = NULL;
  SHOW(getline(&line, &capacity, f)); SHOW(setvbuf(f, NULL, 7, 0));
  free(line);
  capacity = 0;
  rewind(f);
  SHOW(getline(&line, &capacity, f)); SHOW(fputc('x', f)); SHOW(getline(&line, &capacity, f));
  fclose(f);

  f = fopen("file", "r");
  setbuf(f, NULL);
  SHOW(fgetc(f)); SHOW(lseek(fileno(f), 0, SEEK_CUR)); SHOW(fread(buffer, 1, 5, f)); SHOW(lseek(fileno(f), 0, SEEK_CUR));
  fclose(f);

  f = fdopen(open("file", O_WRONLY), "a");
  SHOW(ftell(f)); SHOW(fputs("end", f)); SHOW(fseek(f, 0, SEEK_SET)); SHOW(fputs("more", f)); SHOW(fclose(f));
  contents("file");

  f = fopen("file", "w");
  SHOW(fputs("early", f)); SHOW(setvbuf(f, NULL, _IONBF, 0)); contents("file");
  SHOW(fscanf(f, "%*d")); SHOW(fclose(f));
  f = fopen(".", "r");
  SHOW(fgetc(f)); SHOW(ferror(f)); SHOW(feof(f)); SHOW(fclose(f));

  int spare = open("file", O_RDONLY);
  f = fopen("file", "r");
  int number = fileno(f);
  close(spare);
  SHOW(fileno(freopen("other", "w", f)) == number); SHOW(fclose(f));
  SHOW(fclose(stdin)); SHOW(fileno(stdin)); SHOW(getchar());
}

static void oddPaths(void) {
  SHOW(isatty(99) ? 0 : -errno); SHOW(open("file", O_RDONLY | O_DIRECTORY)); SHOW(access("file", 64));
  SHOW(mkdir("d", 0700)); SHOW(mkdir("e/", 0700)); SHOW(mkdir("d/f", 0700)); SHOW(mkdir("missing/d", 0700)); SHOW(mkdir(".", 0700));
  SHOW(rename("file", "e")); SHOW(rename("e", "file")); SHOW(rename("e", "d")); SHOW(rename("d", "d/f/g")); SHOW(rename("d", "d"));
  SHOW(rename("file", "file")); SHOW(rename("d", "e")); SHOW(stat("e/f", &info)); SHOW(stat("file/", &info));
  SHOW(rmdir(".")); SHOW(rmdir("e/f/.")); SHOW(remove("e")); SHOW(unlink("file/")); SHOW(rmdir("e/f/")); SHOW(unlink("."));
  SHOW(open("new/", O_CREAT | O_WRONLY, 0600)); SHOW(open("e", O_WRONLY)); SHOW(open("e", O_CREAT, 0600));
  SHOW(mkdir("e/f", 0700)); SHOW(rename("e/.", "g")); SHOW(rename("e/f/..", "g")); SHOW(rename("file", ".")); SHOW(rename("e", ".."));
  SHOW(rename("e//", "e/f")); SHOW(stat("e/f", &info)); SHOW(rename("file", "e/f/")); SHOW(rmdir("e/..")); SHOW(remove("e/.."));
  // Unless the user is root this fails, and must leave the target in its place.
  SHOW(mkdir("locked", 0500)); SHOW(rename("locked", "e/f")); SHOW(stat("e/f", &info)); SHOW(info.st_mode);
  SHOW(remove("file/")); SHOW(rename("file/", "g")); SHOW(rename("file", "g/")); SHOW(stat("/dev/null", &info));
  SHOW(access("/dev/null", R_OK | W_OK)); SHOW(access("/dev/null", X_OK));
  int fd = open("file", O_RDWR | O_APPEND);
  SHOW(write(fd, "", 0)); SHOW(write(fd, "abc", 3)); SHOW(lseek(fd, 0, SEEK_CUR)); SHOW(read(fd, buffer, 0)); SHOW(lseek(fd, -1, SEEK_SET));
}

int main(void) {
  static const char *modes[] = {"r", "w", "a", "r+", "w+", "a+", "rb+", "a+b"};
  for (int i = 0; i < COUNT(modes); i++) wander(modes[i]);
  oddStreams();
  oddPaths();
}
