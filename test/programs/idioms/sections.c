// Sections of parameters, of flexible members, of corners, and at the end of any path.
// flags: -Wno-acc-array-parameter
// language: c
#include "check.h"
#include <stdlib.h>

enum { N = 12 };

static void parameters(int n, int weights[4], double y[static n], double grid[n][n],
                       int bins[n / 3]) {
  int length = n;
  n = 0;
#pragma acc parallel loop copy(y, grid) firstprivate(weights) reduction(+ : bins)
  for (int i = 0; i < length; i++) {
    y[i] += weights[i % 4];
    grid[i][length - 1] = i;
    bins[i % 4] += 1;
  }
}

static void array_parameters(void) {
  int weights[4] = {1, 2, 3, 4}, bins[4] = {0};
  double y[N] = {0}, grid[N][N] = {{0}};
  parameters(N, weights, y, grid, bins);
  CHECK_EACH(i, N, y[i], i % 4 + 1);
  CHECK_EACH(i, N, grid[i][N - 1], i);
  CHECK_EACH(i, 4, bins[i], 3);
}

static int evaluations;
static int counted_length(void) { return evaluations++, N; }

static void bounds_are_the_hosts(void) {
  struct {
    int bins;
  } options = {2};
  int *h = calloc(N, sizeof *h), *scratch = NULL;
#pragma acc data copyin(options)
  {
    options.bins = N;
#pragma acc parallel loop reduction(+ : h[0:counted_length()]) private(scratch[0:options.bins])
    for (int i = 0; i < 10 * N; i++) {
      scratch[i % N] = 1;
      h[i % N] += scratch[i % N];
    }
  }
  CHECK_EQ(evaluations, 1);
  CHECK_EACH(i, N, h[i], 10);
  free(h);
}

static void reduction_covers_its_loop(void) {
  int h[4] = {0}, *g = calloc(4, sizeof *g);
#pragma acc parallel num_gangs(3) reduction(+ : h, g[1:3])
#pragma acc loop gang vector
  for (int i = 0; i < 1200; i++) {
    h[i % 4] += 1;
    g[1 + i % 3] += 1;
  }
  CHECK_EACH(i, 4, h[i] + g[i], i == 0 ? 300 : 700);
  free(g);
}

static void reduction_is_the_gangs_in_each_loop(void) {
  int h[8] = {0};
#pragma acc parallel num_gangs(1) reduction(+ : h)
  {
#pragma acc loop vector
    for (int i = 0; i < 64; i++)
      h[i % 4] += 1;
#pragma acc loop vector
    for (int i = 0; i < 4; i++)
      h[4 + i] += h[i] * h[i];
#pragma acc loop vector
    for (int i = 0; i < 4; i++)
      h[i] *= 2;
  }
  CHECK_EACH(i, 8, h[i], i < 4 ? 32 : 256);
}

struct field {
  double scale, *values;
};
struct model {
  struct field *pressure, *tiles;
};

static void paths(int k) {
  double values[3][N] = {{0}};
  struct field fields[3] = {{1, values[0]}, {2, values[1]}, {3, values[2]}}, *t = fields;
  struct model model = {fields, fields}, *m = &model;
#pragma acc parallel loop copy(m->pressure->values[0:N])
  for (int i = 0; i < N; i++)
    m->pressure->values[i] = i * m->pressure->scale;
#pragma acc data copy(m->tiles[k].values[0:N])
#pragma acc kernels
  for (int i = 0; i < N; i++)
    m->tiles[k].values[i] = i * m->tiles[k].scale;
#pragma acc parallel loop copy(t[k - 1].values[0:N])
  for (int i = 0; i < N; i++)
    t[k - 1].values[i] = 2 * i;
  CHECK_EACH(i, 3 * N, values[i / N][i % N], i % N * (i / N + 1));
#pragma acc parallel loop copy(t[0].values[0:N], t[1].values[0:N], t[2].values[0:N])
  for (int j = 0; j < 3; j++)
    t[j].values[0] = t[j].scale;
  CHECK_EACH(j, 3, values[j][0], j + 1);
  CHECK(model.pressure == fields && fields[2].values == values[2]);
}

struct list {
  int n;
  double v[];
};

static void flexible_member(void) {
  struct list *p = calloc(1, sizeof *p + N * sizeof(double));
  struct {
    struct list *list;
  } holder = {p};
  p->n = N;
#pragma acc parallel loop copyout(p->v[0:N])
  for (int i = 0; i < p->n; i++)
    p->v[i] = i;
#pragma acc enter data copyin(holder, holder.list[0:1])
#pragma acc enter data copyin(p->v[0:N])
#pragma acc parallel loop present(holder)
  for (int i = 0; i < holder.list->n; i++)
    holder.list->v[i] += holder.list->n;
#pragma acc exit data copyout(p->v[0:N])
#pragma acc exit data delete(holder.list[0:1], holder)
  CHECK_EACH(i, N, p->v[i], i + N);
  free(p);
}

static void corners(int n) {
  static int a[N][N];
#pragma acc data copy(a[1:n][0:n])
  {
    a[1][N - 1] = 7;
#pragma acc parallel loop collapse(2)
    for (int i = 1; i <= n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] += 1;
    a[2][n] = 5;
#pragma acc parallel loop copy(a[1:n][n:2])
    for (int i = 1; i <= n; i++)
      a[i][n] += 2;
  }
  CHECK(a[n][n - 1] == 1 && a[1][N - 1] == 7 && a[2][n] == 7 && a[0][0] == 0);
}

static void add_on_device(double *d) {
#pragma acc parallel loop deviceptr(d)
  for (int i = 0; i < N; i++)
    d[i] += 1;
}

static void device_addresses(int k) {
  double data[N] = {0}, *table[2] = {NULL, data};
  struct {
    double *v, own[N];
  } s = {data, {0}}, *p = &s;
#pragma acc data copy(s, data)
#pragma acc host_data use_device(p->v, s.own[0:N], table[k], data[0:N])
  {
    add_on_device(p->v);
    add_on_device(s.own);
    add_on_device(table[k]);
    add_on_device(&data[0]);
  }
  CHECK_EACH(i, N, data[i] * 10 + s.own[i], 31);
}

int main(void) {
  array_parameters();
  bounds_are_the_hosts();
  reduction_covers_its_loop();
  reduction_is_the_gangs_in_each_loop();
  paths(2);
  flexible_member();
  corners(4);
  device_addresses(1);
  return check_status();
}
