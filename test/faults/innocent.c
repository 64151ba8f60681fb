// Correct code that comes close to each fault.
#include <math.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 64 };
static volatile double sink;
static int a[N], b[N], matrix[N][N];

static void halo_exchange(void) {
#pragma acc data copy(matrix)
  for (int step = 0; step < 3; step++) {
#pragma acc parallel loop collapse(2)
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < N; j++)
        matrix[i][j] += matrix[0][j] + 1;
#pragma acc update self(matrix[N - 2:1][0:N])
    memcpy(matrix[0], matrix[N - 2], sizeof matrix[0]);
#pragma acc update device(matrix[0:1][0:N])
  }
}

static void each_side_has_its_own_members(void) {
  struct {
    char on_host, on_device;
    unsigned low : 3, high : 3;
    double value;
  } items[N], results[N];
  memset(items, 0, sizeof items);
  memset(results, 0, sizeof results);
#pragma acc data copyin(items)
  {
#pragma acc parallel loop copyout(results)
    for (int i = 0; i < N; i++) {
      items[i].on_device = results[i].on_host = results[i].on_device = 1;
      results[i].low = results[i].high = 2;
      results[i].value = i;
    }
    for (int i = 0; i < N; i++)
      sink = ++items[i].on_host + results[i].value;
  }
}

static void output_is_partly_used(void) {
  double *found = malloc(N * sizeof *found);
#pragma acc parallel loop copyout(found[0:N])
  for (int i = 0; i < N / 2; i++)
    found[i] = i;
  sink = found[N / 2 - 1];
  free(found);
}

static void scratch_is_dropped_and_reused(void) {
#pragma acc parallel loop create(a)
  for (int i = 0; i < N; i++)
    a[i] = i + 1;
#pragma acc parallel loop copy(a)
  for (int i = 0; i < N; i++)
    a[i] = 0;
  sink = a[1];
#pragma acc parallel loop create(a)
  for (int i = 0; i < N; i++)
    a[i] = i + 1;
  sscanf("7", "%d", &a[1]);
  sink = a[1];
  memset(a, 0, sizeof a);
}

static void both_sides_agree(void) {
#pragma acc data copyin(b)
  {
    for (int i = 0; i < N; i++)
      b[i] = i;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      b[i] = i;
    sink = b[5];
    /* A library overwrites the stale value before the host reads it. */
#pragma acc serial
    b[6] = -1;
    sscanf("8", "%d", &b[6]);
    sink = b[6];
  }
}

static void old_style_temporaries(void) {
  int i, j, t, sum, pair[2];
#pragma acc parallel loop private(pair)
  for (i = 0; i < N; i++) {
    sum = 0;
    for (j = 0; j < N; j++) {
      t = pair[j % 2] = matrix[i][j];
      sum += t;
    }
    a[i] = sum + pair[0];
  }
}

static void each_gang_keeps_a_count(void) {
  int total = 0;
#pragma acc parallel num_gangs(4) copy(total)
  {
    int own = 0;
    b[0] = 1;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      own += a[i] * b[0];
#pragma acc atomic update
    total += own;
  }
  sink = total;
}

static void reduction_on_the_construct(void) {
  int sum = 0;
#pragma acc parallel reduction(+:sum)
  {
#pragma acc loop
    for (int i = 0; i < N; i++)
      sum += a[i];
  }
  sink = sum;
}

static void queues_are_ordered(void) {
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N / 2; i++)
      a[i] = i;
#pragma acc parallel loop async(2)
    for (int i = N / 2; i < N; i++)
      a[i] = i;
#pragma acc wait(1) async(2)
#pragma acc parallel loop async(3) wait(2)
    for (int i = 0; i < N; i++)
      b[i] = a[N - 1 - i];
#pragma acc update self(b) async(3)
    while (!acc_async_test(3))
      continue;
    sink = b[0];
  }
}

#pragma acc routine seq
static int length_of(const char *text) {
  int length = 0;
  while (text[length])
    length++;
  return length;
}

static void the_library_works_in_regions(void) {
  double whole[N];
#pragma acc parallel loop copyout(whole)
  for (int i = 0; i < N; i++) {
    int *own = malloc(2 * sizeof *own), *kept[2] = {own, own + 1};
    *kept[i % 2] = length_of("text");
    modf(i + 0.5, &whole[i]);
    whole[i] += *kept[i % 2];
    free(own);
  }
  sink = whole[3];
}

static void many_store_one_value(void) {
  struct point {
    double x, y;
  } origin = {1, 2}, points[2] = {0};
  struct {
    unsigned is_set : 1, other : 7;
  } bits = {0};
  int found = 0, is_used[4] = {0};
  char letters[16] = "";
#pragma acc parallel loop copy(found, is_used, points, bits, letters)
  for (int i = 0; i < N; i++) {
    if (i > 3)
      found = 1;
    if (i % 5 == 0)
      found = 1;
    is_used[i * i % 4] = 1;
    points[i % 2] = origin;
    bits.is_set = 1;
    memset(letters, 'x', 8);
  }
  sink = found + is_used[1] + points[1].y + bits.is_set + letters[7];
}

static void lanes_store_one_value(void) {
#pragma acc parallel loop gang copyout(a)
  for (int i = 0; i < N; i++) {
    int any = 0, is_used[4] = {0};
#pragma acc loop vector
    for (int j = 0; j < N; j++) {
      if (j >= i)
        any = 1;
      is_used[j % 4] = i;
    }
    a[i] = any + is_used[2];
  }
}

static void the_default_queue(void) {
#pragma acc serial copyout(a[0:1]) async
  a[0] = 1;
  acc_wait(acc_get_default_async());
  sink = a[0];
#pragma acc serial copyout(a[0:1]) async
  a[0] = 2;
  while (!acc_async_test_all())
    continue;
  sink = a[0];
  acc_set_default_async(0);
#pragma acc serial copyout(a[0:1]) async
  a[0] = 3;
#pragma acc wait(0)
  sink = a[0];
  acc_set_default_async(acc_async_default);
}

int main(void) {
  many_store_one_value();
  lanes_store_one_value();
  the_default_queue();
  halo_exchange();
  each_side_has_its_own_members();
  output_is_partly_used();
  scratch_is_dropped_and_reused();
  both_sides_agree();
  old_style_temporaries();
  each_gang_keeps_a_count();
  reduction_on_the_construct();
  queues_are_ordered();
  the_library_works_in_regions();
}
