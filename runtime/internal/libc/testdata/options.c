// Seeded command lines through each function of the getopt family.
#define _GNU_SOURCE
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "show.h"

static char *words[] = {
    "-a", "-ab", "-bvalue", "-b", "-c", "-cx", "-abc", "-z", "-az", "-:", "-\xe9", "-", "--", "", "one", "two", "three",
    "--all", "--al", "--all=1", "--size", "--size=", "--si=9", "--s", "--s=1", "--colo", "--color=red", "--flag", "--none",
    "-size", "-s", "-al", "-col", "-none=1", "--=",
};
static const char *letters[] = {"ab:c::", ":ab:c::", "+ab:c::", "-ab:c::", "-:ab:", ""};
static int flag;
static const struct option table[] = {
    {"allow", no_argument, NULL, 'w'},        {"all", no_argument, NULL, 'a'},
    {"size", required_argument, NULL, 1000},  {"seed", required_argument, NULL, 's'},
    {"colour", optional_argument, NULL, 'c'}, {"color", optional_argument, NULL, 'c'},
    {"flag", no_argument, &flag, 7},          {0},
};

static void parse(int function, const char *letters, int argc, char **argv) {
  printf("%d '%s':", function, letters);
  for (int result = 0, index = -1; result != -1;) {
    if (function == 0) result = getopt(argc, argv, letters);
    if (function == 1) result = getopt_long(argc, argv, letters, table, &index);
    if (function == 2) result = getopt_long_only(argc, argv, letters, table, &index);
    printf(" [%d %d %d %d %d %s]", result, optind, optopt, index, flag, optarg ?: "null");
  }
  for (int i = 1; i < argc; i++) printf(" '%s'", argv[i]);
  puts("");
}

int main(void) {
  printf("%d %d %d %p\n", optind, opterr, optopt, optarg);
  for (int round = 0; round < 1500; round++) {
    char *argv[9] = {"program"};
    int argc = 1 + rand() % 8;
    for (int i = 1; i < argc; i++) argv[i] = words[rand() % COUNT(words)];
    if (round == 1400) setenv("POSIXLY_CORRECT", "1", 1);
    flag = 0, opterr = rand() % 4, optind = round == 0 || rand() % 8 == 0;
    parse(round % 3, letters[rand() % COUNT(letters)], argc, argv);
  }
}
