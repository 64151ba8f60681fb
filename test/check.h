// Checks for test programs. They are for host code, and a failure does not stop the program.
#ifndef CHECK_H
#define CHECK_H

#include "widest.h"
#include <stdio.h>

static int check_failures;

static inline int check_true(const char *file, int line, const char *text, int holds) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s is false\n", file, line, text);
    check_failures++;
  }
  return holds;
}

// A long double holds every 64-bit integer exactly.
static inline int check_equal(const char *file, int line, const char *text, long double got,
                              long double want) {
  if (got != want) {
    fprintf(stderr, "%s:%d: %s is %.21Lg, want %.21Lg\n", file, line, text, got, want);
    check_failures++;
  }
  return got == want;
}

#define CHECK(condition) check_true(__FILE__, __LINE__, #condition, !!(condition))
#define CHECK_EQ(got, want) check_equal(__FILE__, __LINE__, #got, (got), (want))

// Compares for each index from 0 to count-1, and reports only the first difference.
#define CHECK_EACH(index, count, got, want) \
  do { \
    for (long index = 0; index < (long)(count); index++) \
      if (!check_equal(__FILE__, __LINE__, #got, (got), (want))) { \
        fprintf(stderr, "  where " #index " is %ld\n", index); \
        break; \
      } \
  } while (0)

// Assigns to array[index] for each index from 0 to count-1.
#define FILL(index, count, array, value) \
  do { \
    for (long index = 0; index < (long)(count); index++) \
      (array)[index] = (value); \
  } while (0)

// A directive that a macro can produce.
#define ACC(...) PRAGMA(acc __VA_ARGS__)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// What main returns.
static inline int check_status(void) { return check_failures != 0; }

#endif
