// Loops that analysis shares out, or must leave in order. Each is checked against its serial
// result.
// flags: -lm -Wno-acc-implicit-reduction -Wno-acc-loop-dependence
// also: -O0 -g
// also: -Msafeptr -DNO_OVERLAP
#include "check.h"
#include <math.h>
#include <stdlib.h>

enum { N = 200, M = 70 };
static double cells[2 * N * M];

static void shift(double *to, const double *from, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

static void overlap_is_found_at_run_time(void) {
  FILL(i, 2 * N * M, cells, 0);
  shift(cells + N * M, cells, N * M);
  CHECK_EACH(i, 2 * N * M, cells[i], i >= N * M);
#ifndef NO_OVERLAP
  shift(cells + 1, cells, N * M);
  CHECK_EACH(i, N * M + 1, cells[i], i);
#endif
}

static void rows_that_are_one(int pitch) {
  double *rows[N];
  FILL(i, N * M, cells, 0);
  FILL(i, N, rows, cells + i * pitch);
#pragma acc kernels copy(cells, rows[0:N][0:M])
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      rows[i][j] += 1;
  CHECK_EACH(j, M, cells[j], pitch ? 1 : N);
}

static void stride_that_is_too_small(int stride) {
  FILL(i, N * M, cells, 0);
#pragma acc kernels
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      cells[i * stride + j] += 1;
  CHECK_EQ(cells[M - 1], stride < M ? M : 1);
}

static void last_values(int width) {
  int i, j = -1, last = -1, chosen = -1;
#pragma acc kernels
  for (i = 0; i < N; i++)
    for (j = 0; j < width; j++) {
      last = i * width + j;
      cells[last] = last;
    }
  CHECK(i == N && j == width && last == N * width - 1);
#pragma acc kernels
  for (i = 0; i < N; i++)
    if (i % 64 == 3)
      chosen = i;
  CHECK_EQ(chosen, 195);
}

#define EVERY_FORM \
  for (int i = 0; i < N * M; i++) { \
    sum += cells[i]; \
    product *= i % 5000 ? 1 : 2; \
    bits ^= i + 1; \
    top = fmax(top, cells[i]); \
    if (cells[i] < bottom) \
      bottom = cells[i]; \
    most = i % 977 > most ? i % 977 : most; \
  }

static void implicit_reductions(int in_kernels) {
  double sum = 1, product = 1, top = 0, bottom = 9;
  int bits = 0, most = 0;
  FILL(i, N * M, cells, i % 7 - 2);
  if (in_kernels) {
#pragma acc kernels
    EVERY_FORM
  } else {
#pragma acc parallel loop
    EVERY_FORM
  }
  CHECK(sum == 1 + N * M && product == 8 && top == 4 && bottom == -2);
  CHECK(bits == N * M && most == 976);
}

static void clause_only_on_the_outer_loop(void) {
  long total = 0;
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < N; i++) {
    int row = 0;
#pragma acc loop vector
    for (int j = 0; j < M; j++) {
      total += j;
      row++;
    }
    cells[i] = row;
  }
  CHECK_EQ(total, N * M * (M - 1) / 2);
  CHECK_EACH(i, N, cells[i], M);
}

static void element_updated_by_an_inner_loop(void) {
  FILL(i, N, cells, 0);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
#pragma acc loop
    for (int j = 0; j < M; j++)
      cells[i] += j;
  CHECK_EACH(i, N, cells[i], M * (M - 1) / 2);
}

static void loops_of_serial_keep_their_order(double *restrict a) {
#pragma acc serial loop
  for (int i = 2; i < N; i++)
    a[i] = a[i - 2] + 2;
}

static void bound_that_the_body_changes(void) {
  int limits[2] = {N, 0}, n = N, count = 0;
#pragma acc kernels
  {
    for (int i = 0; i < limits[0]; i++)
      limits[i < 50] = 60;
    for (int i = 0; i < n; i++)
      n--, count++;
  }
  CHECK(limits[0] == 60 && count == N / 2);
}

struct queue {
  int length, items[N];
};

static void push(struct queue *q, int item) { q->items[q->length++] = item; }
static int length_of(const struct queue *q) { return q->length; }
static void bump(int *p) { ++*p; }

static void count_that_the_body_of_a_directive_changes(void) {
  int n = N, count = 0, limits[2] = {N, 0};
#pragma acc kernels loop
  for (int i = 0; i < n; i++)
    n--, count++;
  CHECK_EQ(count, N / 2);
#pragma acc serial loop copy(count)
  for (int i = 0; i < limits[0]; i++)
    limits[0]--, count++;
  CHECK_EQ(count, N);
#pragma acc kernels loop
  for (int i = 0; i < N; i++)
    bump(&i), count--;
  CHECK_EQ(count, N / 2);
#pragma acc kernels loop
  for (int i = 0; i < n; i++)
    if (i % 2)
      bump(&n);
  CHECK_EQ(n, N - 1);
  struct queue q = {1, {N - 1}};
#pragma acc serial loop
  for (int i = 0; i < length_of(&q); i++)
    if (q.items[i] > 0)
      push(&q, q.items[i] - 1);
  CHECK_EQ(q.length, N);
}

static void is_last_index(const int *last) { CHECK_EQ(*last, N - 1); }

static void last_value_that_only_a_cleanup_reads(void) {
  int last __attribute__((cleanup(is_last_index))) = -1;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    cells[i] = last = i;
}

static void gangs_that_round_to_none(int n) {
  FILL(i, n, cells, 0);
#pragma acc parallel loop num_gangs(n / 128)
  for (int i = 0; i < n; i++)
    cells[i]++;
  CHECK_EACH(i, n, cells[i], 1);
}

static void loops_of_one_construct_wait_for_each_other(void) {
  enum { HALF = N * M, STEPS = 6 };
  double whole;
  FILL(i, HALF, cells, i);
#pragma acc parallel
  for (int step = 0; step < STEPS; step++) {
#pragma acc loop
    for (int i = 0; i < HALF; i++) {
      // A variable of one loop's is nothing to the next, though its address is taken.
      double own, fraction = modf(cells[HALF - 1 - i], &own);
      cells[HALF + i] = sqrt((own + fraction) * (own + fraction));
    }
#pragma acc loop
    for (int i = 0; i < HALF; i++)
      cells[i] = modf(cells[HALF + i], &whole), cells[i] += whole + 1;
    cells[0] += 0.5;
  }
  CHECK_EACH(i, HALF, cells[i], i + STEPS + (i == 0 || i == HALF - 1 ? STEPS / 4.0 : 0));
}

static void last_value_leaves_by_break(void) {
  int last = -1, seen = 0;
#pragma acc kernels
  {
    for (int round = 0; round < 3; round++) {
      if (round == 1) {
        for (int i = 0; i < N; i++)
          cells[i] = last = i;
        break;
      }
      last = 0;
    }
    seen = last;
  }
  CHECK_EQ(seen, N - 1);
}

#ifndef NO_OVERLAP
static double *restrict global_cells;

static void parameter_made_from_a_restrict_global(const double *same) {
#pragma acc kernels
  for (int i = 1; i < N * M; i++)
    global_cells[i] = same[i - 1] + 1;
  CHECK_EACH(i, N * M, same[i], i);
  free(global_cells);
}
#endif

static void pointer_moved_across_rows(void) {
  static int grid[N][M];
#pragma acc kernels
  for (int i = 1; i < N; i++)
    for (int j = 0; j < M; j++) {
      int *centre = &grid[i][j];
      *centre = centre[-M] + 1;
    }
  CHECK_EACH(i, N, grid[i][M - 1], i);
#pragma acc kernels
  for (int i = 1; i < N; i++)
    for (int j = 0; j < M; j++)
      grid[i][j] = grid[i][j - 1] + 1;
  CHECK_EACH(i, N, grid[i][M - 1], i * M);
}

static void atomics_that_do_not_commute(void) {
  unsigned x = 0, wanted = 0;
#pragma acc kernels
  for (int i = 0; i < N * M; i++) {
#pragma acc atomic
    x *= 3;
#pragma acc atomic
    x += i;
  }
  for (int i = 0; i < N * M; i++)
    wanted = wanted * 3 + i;
  CHECK_EQ(x, wanted);
}

static void queued_kernels_take_their_scalars_along(void) {
  int i;
#pragma acc data copyout(cells[0:N * M])
  {
    for (int block = 0; block < N; block++) {
      int low = block * M, high = low + M;
#pragma acc kernels async(block % 2)
      for (i = low; i < high; i++)
        cells[i] = block;
    }
    i = -1;
#pragma acc wait
  }
  CHECK_EQ(i, -1);
  CHECK_EACH(k, N * M, cells[k], k / M);
}

static void scratch_array_in_no_clause(void) {
  int scratch[4];
#pragma acc kernels loop independent
  for (int i = 0; i < N * M; i++) {
    for (int k = 0; k < 4; k++)
      scratch[k] = i + k;
    cells[i] = scratch[3];
  }
  CHECK_EACH(i, N * M, cells[i], i + 3);
}

static double used_elsewhere;

__attribute__((unused)) static void scalar_that_only_some_iterations_set(void) {
  FILL(i, N, cells, i % 2);
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++)
    if (cells[i] > 0) {
      used_elsewhere = 0;
      for (int j = 0; j < M; j++)
        used_elsewhere += 2;
      cells[i] = used_elsewhere;
    }
  CHECK_EACH(i, N, cells[i], i % 2 * 2 * M);
  CHECK_EQ(used_elsewhere, 2 * M);
  // A value that takes two stores is that of one iteration.
  static double _Complex pair;
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++)
    if (cells[i] > 0) {
      pair = __builtin_complex(1.0 * i, -1.0 * i);
      cells[i] = __builtin_creal(pair);
    }
  CHECK(__real__ pair > 0 && __real__ pair == -__imag__ pair);
}

static void running_sum_called_independent(void) {
  int sum = 0, *through_macros = &((sum));
#pragma acc kernels loop independent
  for (int i = 0; i < N * M; i++)
    cells[i] = ++sum;
  CHECK_EACH(i, N * M, cells[i], i + 1);
#pragma acc kernels
  sum = 5;
  CHECK_EQ(*through_macros, 5);
}

int main(void) {
#if !__has_feature(thread_sanitizer) // Its iterations do race, if only to store the same value.
  scalar_that_only_some_iterations_set();
#endif
  running_sum_called_independent();
  last_value_leaves_by_break();
#ifndef NO_OVERLAP
  parameter_made_from_a_restrict_global(global_cells = calloc(N * M, sizeof(double)));
#endif
  pointer_moved_across_rows();
  atomics_that_do_not_commute();
  queued_kernels_take_their_scalars_along();
  scratch_array_in_no_clause();
  loops_of_one_construct_wait_for_each_other();
  gangs_that_round_to_none(M);
  overlap_is_found_at_run_time();
  rows_that_are_one(M);
#ifndef NO_OVERLAP
  rows_that_are_one(0);
#endif
  stride_that_is_too_small(M);
  stride_that_is_too_small(1);
  last_values(M);
  last_values(0);
  implicit_reductions(0);
  implicit_reductions(1);
  clause_only_on_the_outer_loop();
  element_updated_by_an_inner_loop();
  FILL(i, 2, cells, i);
  loops_of_serial_keep_their_order(cells);
  CHECK_EACH(i, N, cells[i], i);
  bound_that_the_body_changes();
  count_that_the_body_of_a_directive_changes();
  last_value_that_only_a_cleanup_reads();
  return check_status();
}
