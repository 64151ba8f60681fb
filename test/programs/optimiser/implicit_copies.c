// What is copied with no clause comes out right, whatever other pointers lead to it and however
// little of it exists.
// flags: -D_GNU_SOURCE -Wno-acc-implicit-reduction
#include "check.h"
#include <stdlib.h>
#include <sys/mman.h>

// The largest page that the target may have.
#ifdef __aarch64__
enum { PAGE = 65536 };
#else
enum { PAGE = 4096 };
#endif
enum { N = PAGE / sizeof(double) };
static int reversed[N], chosen[64 * N];
static double buffer[N], table[N];

static void reverse(double *to, const double *from) {
#pragma acc kernels
  {
    for (int i = 0; i < N; i++)
      buffer[i] = from[reversed[i]];
    for (int i = 0; i < N; i++)
      to[i] = buffer[i];
  }
}

static void add_one(double *to, const double *from) {
#pragma acc kernels
  for (int i = 0; i < N; i++)
    to[reversed[N - 1 - i]] = from[i] + 1;
}

struct row {
  double v[N];
};

static void add_one_from_row(double *to, const struct row *from) {
#pragma acc kernels
  for (int i = 0; i < N; i++)
    to[reversed[N - 1 - i]] = from->v[i] + 1;
}

struct view {
  double *v;
};

static void add_one_to_view(struct view to, const double *from) {
#pragma acc kernels
  for (int i = 0; i < N; i++)
    to.v[i] = from[i] + 1;
}

static double look_up(int i) { return table[i]; }

static void double_table(double *to) {
#pragma acc kernels
  for (int i = 0; i < N; i++)
    to[i] = 2 * look_up(i);
}

static void two_names(void) {
  struct row *row = malloc(sizeof *row);
  FILL(i, N, reversed, N - 1 - i);
  FILL(i, N, row->v, i);
  reverse(row->v, row->v);
  CHECK_EACH(i, N, row->v[i], N - 1 - i);
  add_one(row->v, row->v);
  add_one_from_row(row->v, row);
  add_one_to_view((struct view){row->v}, row->v);
  CHECK_EACH(i, N, row->v[i], N + 2 - i);
  free(row);
  FILL(i, N, table, i);
  double_table(table);
  CHECK_EACH(i, N, table[i], 2 * i);
}

static void raise_chosen(double *a, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    if (chosen[i])
      a[i] += 1;
}

static double first_or_one(const struct row *row, int exists) {
  double value;
#pragma acc kernels
  value = exists ? row->v[0] : 1;
  return value;
}

// The first page is read-only, the second and the tenth hold the chosen elements, and the rest
// cannot be read.
static void short_array(void) {
  char *pages = mmap(NULL, 64 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, PAGE, PROT_READ);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  double *a = (double *)pages;
  mprotect(a + 9 * N, PAGE, PROT_READ | PROT_WRITE);
  FILL(i, 2 * N, chosen, i >= N);
  chosen[9 * N] = 1;
  raise_chosen(a, 64 * N);
  CHECK_EQ(a[9 * N], 1);
  CHECK_EQ(first_or_one((struct row *)(a + 2 * N), 0), 1);
  CHECK_EACH(i, 2 * N, a[i], i >= N);
  munmap(pages, 64 * PAGE);
}

struct list {
  int length;
  double v[1];
};

struct message {
  int kind;
  struct list list;
};

static void tail_of_a_member(void) {
  struct message *message = calloc(1, sizeof *message + N * sizeof(double));
#pragma acc kernels
  for (int i = 0; i < N; i++)
    message->list.v[i] = i;
  double *tail = message->list.v;
  CHECK_EACH(i, N, tail[i], i);
  free(message);
}

static void present_scalar(void) {
  double step = 0;
#pragma acc enter data copyin(step)
#pragma acc kernels
  step = 2;
  step = 2;
#pragma acc kernels
  buffer[0] = step;
#pragma acc exit data delete (step)
  CHECK_EQ(buffer[0], 2);
}

static void queued_reductions(void) {
  int named = 0, implied = 0, seen[2];
  FILL(i, N, reversed, 1);
#pragma acc parallel async(1)
  {
#pragma acc loop reduction(+ : named)
    for (int i = 0; i < N; i++)
      named += reversed[i];
  }
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    implied += 2 * reversed[i];
#pragma acc kernels async(1)
  seen[0] = named, seen[1] = implied;
#pragma acc wait
  CHECK_EQ(seen[0], N);
  CHECK_EQ(seen[1], 2 * N);
#pragma acc parallel loop reduction(+ : implied) async(1)
  for (int i = 0; i < N; i++)
    implied += reversed[i];
#pragma acc serial async(1)
  seen[1] = implied /= 3;
#pragma acc parallel loop reduction(+ : named) async(2)
  for (int i = 0; i < N; i++)
    named += reversed[i];
#pragma acc serial wait(1, 2)
  buffer[0] = named;
  CHECK_EQ(buffer[0], 2 * N);
  CHECK_EQ(seen[1], N);
}

int main(void) {
  two_names();
  short_array();
  tail_of_a_member();
  present_scalar();
  queued_reductions();
  return check_status();
}
