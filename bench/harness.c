/* Runs one kernel for the seconds given, and prints its checksum and its median time. With a second
 * argument that is processor time. With negative seconds, it runs once and is not timed. */
#include "kernel.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FEWEST_RUNS = 3, MOST_RUNS = 10000 };

int opaque(int value) { return value; }

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) {
    perror("calloc");
    exit(1);
  }
  return memory;
}

double next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (double)(state >> 11) * 0x1p-53;
}

double *random_doubles(size_t count, double low, double high) {
  double *values = allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = low + (high - low) * next_random();
  return values;
}

float *random_floats(size_t count, float low, float high) {
  float *values = allocate(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = low + (high - low) * (float)next_random();
  return values;
}

#define DEFINE_DIGEST(name, type)                                                                  \
  double name(const type *values, size_t count) {                                                  \
    double sum = 0;                                                                                \
    for (size_t i = 0; i < count; i++)                                                             \
      sum += (double)(i % 97 + 1) * (double)(values[i] < 0 ? -2 * values[i] : values[i]);          \
    return sum;                                                                                    \
  }

DEFINE_DIGEST(digest_doubles, double)
DEFINE_DIGEST(digest_floats, float)
DEFINE_DIGEST(digest_ints, int)

static clockid_t timer;

static double seconds(void) {
  struct timespec now;
  clock_gettime(timer, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare(const void *left, const void *right) {
  double x = *(const double *)left, y = *(const double *)right;
  return (x > y) - (x < y);
}

int main(int argc, char **argv) {
  static double times[MOST_RUNS];
  double duration = argc > 1 ? strtod(argv[1], NULL) : 0;
  timer = argc > 2 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
  set_up();
  run();
  double digest = checksum();
  if (duration < 0)
    return printf("%.17g\n", digest) < 0;
  size_t runs = 0;
  for (double end = seconds() + duration;
       runs < FEWEST_RUNS || (runs < MOST_RUNS && seconds() < end);) {
    double start = seconds();
    run();
    times[runs++] = seconds() - start;
  }
  qsort(times, runs, sizeof *times, compare);
  printf("%.17g %.9g\n", digest, times[runs / 2]);
}
