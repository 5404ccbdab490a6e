// Streams, descriptors and paths in an empty working directory.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "show.h"

static char buffer[10000];

static void streams(void) {
  FILE *f = fopen("a", "w+");
  SHOW(fputs("one\ntwo\n\nlast", f) >= 0); SHOW(ftell(f)); SHOW(fgetc(f)); SHOW(feof(f));
  rewind(f);
  SHOW(fgetc(f)); SHOW(ungetc('O', f)); SHOW(ftell(f)); SHOW(getc_unlocked(f)); SHOW(ungetc(EOF, f));
  SHOW(fseek(f, 1, SEEK_CUR)); SHOW(putc_unlocked('E', f)); SHOW(fseek(f, -99, SEEK_END)); SHOW(fseek(f, 0, 7));
  fpos_t position;
  SHOW(fgetpos(f, &position)); SHOW(fseek(f, -2, SEEK_END)); SHOW(fread(buffer, 1, 9, f));
  SHOW(feof_unlocked(f)); SHOW(fsetpos(f, &position)); SHOW(feof(f)); SHOW(fgetc(f));
  rewind(f);
  char *line = NULL;
  size_t capacity = 0;
  for (long length; (length = getline(&line, &capacity, f)) >= 0;) printf("%ld %s|", length, line);
  SHOW(fclose(f));

  f = fopen("a", "a");
  SHOW(ftell(f)); SHOW(fgetc(f)); SHOW(ferror_unlocked(f));
  clearerr(f);
  for (int i = 0; i < 3000; i++) fprintf(f, "%d ", i);
  SHOW(ferror(f)); SHOW(ftell(f)); SHOW(fclose(f));

  f = fopen("a", "rb");
  SHOW(fputc('x', f)); SHOW(fread(buffer, 13, 1, f));
  long sum = 0;
  for (int value; fscanf(f, "%d", &value) == 1;) sum += value;
  SHOW(sum);
  rewind(f);
  SHOW(fread(buffer, 1000, 10, f)); SHOW(fread(buffer, 1000, 10, f));
  rewind(f);
  SHOW(getdelim(&line, &capacity, '!', f)); SHOW(fclose(f));
  free(line);

  OPENS(fopen("missing", "r")); OPENS(fopen("a", "wx")); OPENS(fopen("a", "q")); OPENS(fopen("", "r"));
  OPENS(fopen(".", "w")); OPENS(fopen("a/b", "r")); OPENS(fopen("missing/../a", "r")); OPENS(fopen("a/", "r"));
  perror("perror");
  OPENS(freopen("a", "r", stdin)); SHOW(getchar()); SHOW(fileno(stdin));
}

static void descriptors(void) {
  struct stat info;
  int fd = open("b", O_RDWR | O_CREAT | O_TRUNC, 0600);
  SHOW(write(fd, "0123456789", 10)); SHOW(lseek(fd, -4, SEEK_CUR)); SHOW(read(fd, buffer, 99)); SHOW(read(fd, buffer, 99));
  SHOW(fstat(fd, &info)); SHOW(info.st_size); SHOW(info.st_mode); SHOW(lseek(fd, 2, SEEK_SET));
  FILE *f = fdopen(fd, "r");
  SHOW(fgetc(f)); SHOW(fflush(f)); SHOW(lseek(fd, 0, SEEK_CUR)); SHOW(fclose(f));
  SHOW(close(fd)); SHOW(read(fd, buffer, 1)); SHOW(open("b", O_RDONLY) == fd); SHOW(write(fd, "x", 1));
  SHOW(lseek(1, 0, SEEK_SET)); SHOW(isatty(1)); SHOW(open("missing", O_RDONLY));

  SHOW(mkdir("d", 0700)); SHOW(mkdir("d", 0700)); SHOW(rename("b", "d/c")); SHOW(rename("b", "d/c"));
  SHOW(stat("d/../d", &info)); SHOW(S_ISDIR(info.st_mode)); SHOW(stat("b", &info));
  SHOW(access("d/c", R_OK)); SHOW(access("d/c", X_OK)); SHOW(unlink("d")); SHOW(rmdir("d")); SHOW(rmdir("a"));
  SHOW(unlink("d/c")); SHOW(unlink("d/c")); SHOW(remove("d"));
}

int main(void) {
  streams();
  descriptors();
}
