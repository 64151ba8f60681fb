// A pointer reaches whatever C lets it, and loops that are left to the compiler allow for that.
// also: -O3 -march=native
// also: -fno-strict-aliasing -DANY_TYPE=
#include "check.h"
#include <stdlib.h>
#include <string.h>

#ifndef ANY_TYPE
#define ANY_TYPE __attribute__((may_alias))
#endif

enum { N = 20000 };
static int a[N + 2];

static void follow(int *restrict to, const int *restrict from) { *++to = *from + 1; }

static void restrict_lasts_for_one_call(void) {
  FILL(i, N + 2, a, 0);
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < N; i++)
    follow(a + i, a + i);
  CHECK_EACH(i, N, a[i], i);
}

static void restrict_lasts_for_one_block(void) {
  FILL(i, N + 2, a, 0);
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < N; i++) {
    int *restrict to = a + i + 1;
    const int *restrict from = a + i;
    *to = *from + 1;
  }
  CHECK_EACH(i, N, a[i], i);
}

static int *restrict fenced;

static __attribute__((noinline)) void shift(int *derived) {
#pragma acc kernels num_gangs(8) copy(fenced[0 : N + 1])
  for (int i = 0; i < N; i++)
    derived[i] = fenced[i] + 1;
}

static void parameter_from_a_restrict_global(void) {
  fenced = calloc(N + 1, sizeof *fenced);
  shift(fenced + 1);
  CHECK_EACH(i, N, fenced[i], i);
  free(fenced);
}

static void bytes_of_a_scalar(void) {
  unsigned word = 0;
  const unsigned char *bytes = (unsigned char *)&word;
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < N; i++) {
    word = 0x01010101U * (i % 100);
    a[i] = bytes[i % 4];
  }
  CHECK_EACH(i, N, a[i], i % 100);
}

static void scalar_of_another_type(void) {
  typedef int ANY_TYPE bits;
  float level = 0;
  const bits *view = (bits *)&level;
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < N; i++) {
    level = i % 2 ? -1 : 1;
    a[i] = *view < 0;
  }
  CHECK_EACH(i, N, a[i], i % 2);
}

static void sum_that_is_also_read(void) {
  int sum = 1;
  const int *seen = &sum;
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < N; i++) {
    sum += 2;
    a[i] = *seen;
  }
  CHECK_EACH(i, N, a[i], 2 * i + 3);
}

static void conversion_in_place(void) {
  void *memory = malloc(sizeof(double[N]));
  double *wide = (double *)memory;
  float *narrow = (float *)memory;
  FILL(i, N, wide, i);
#pragma acc kernels num_gangs(8) copy(wide[0 : N])
  for (int i = 0; i < N; i++)
    narrow[i] = (float)wide[i];
  CHECK_EACH(i, N, narrow[i], i);
  free(memory);
}

static void into_the_row_before(void) {
  static int grid[N][4];
#pragma acc kernels num_gangs(8)
  for (int i = 1; i < N; i++) {
    int *row = &grid[i][0];
    row[0] = row[-4] + 1;
  }
  CHECK_EACH(i, N, grid[i][0], i);
}

int first_name;
extern int second_name __attribute__((alias("first_name")));

static void one_object_with_two_names(void) {
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < N; i++) {
    first_name = i;
    a[i] = *(volatile int *)&second_name;
  }
  CHECK_EACH(i, N, a[i], i);
}

int main(void) {
  restrict_lasts_for_one_call();
  restrict_lasts_for_one_block();
  parameter_from_a_restrict_global();
  bytes_of_a_scalar();
  scalar_of_another_type();
  sum_that_is_also_read();
  conversion_in_place();
  into_the_row_before();
  one_object_with_two_names();
  return check_status();
}
