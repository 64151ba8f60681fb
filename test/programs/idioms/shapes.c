// A shape directive makes every clause that names a struct copy what its members point to.
#include "check.h"
#include <openacc.h>
#include <stdlib.h>

enum { N = 6 };

typedef struct {
#pragma acc shape(v[0:n], pairs[0:2 * n]) init_needed(n)
  int n;
  double *v;
  int *pairs;
} vector;

struct mesh {
  vector own[2], *parts;
  unsigned count : 4;
  float **rows;
#pragma acc shape(parts[0:count])
#pragma acc shape(rows[0:count][0:N])
};

struct ring {
  int value;
  struct ring *next;
#pragma acc shape(next[0:1])
};

#pragma acc routine seq
static double total(const vector *x) {
  double sum = 0;
  for (int i = 0; i < x->n; i++)
    sum += x->v[i];
  return sum;
}

static void each_clause(void) {
  double in[N] = {1, 2, 3}, out[N];
  vector x = {N, in, NULL}, y = {N, out, NULL};
#pragma acc parallel loop copyin(x) copyout(y)
  for (int i = 0; i < y.n; i++)
    y.v[i] = total(&x);
  CHECK_EACH(i, N, out[i], 6);
  CHECK(y.v == out && y.n == N);
#pragma acc enter data create(x)
  in[0] = 11;
#pragma acc update device(x)
#pragma acc serial present(x)
  x.v[1] = total(&x);
#pragma acc update self(x)
  CHECK_EQ(in[1], 16);
#pragma acc exit data delete(x)
  CHECK(acc_get_device_type() == acc_device_multicore || !acc_is_present(in, 1));
#pragma acc serial
  x.v[2] = total(&y);
  CHECK_EQ(in[2], 36);
}

static void nested(void) {
  double data[4][N] = {{1}, {2}, {3}, {4}};
  float cells[2][N] = {{0}}, *rows[] = {cells[0], cells[1]};
  vector parts[] = {{N, data[2], NULL}, {N, data[3], NULL}};
  struct mesh mesh = {{{N, data[0], NULL}, {N, data[1], NULL}}, parts, 2, rows}, *m = &mesh;
#pragma acc parallel loop copy(m[0:1])
  for (int k = 0; k < 2; k++)
    m->rows[k][N - 1] = total(&m->own[k]) + total(&m->parts[k]);
  CHECK(cells[0][N - 1] == 4 && cells[1][N - 1] == 6);
  CHECK(mesh.parts == parts && parts[1].v == data[3] && rows[1] == cells[1]);
}

static void long_cycle(void) {
  enum { LINKS = 20000 };
  struct ring *links = malloc(LINKS * sizeof *links);
  for (int i = 0; i < LINKS; i++)
    links[i] = (struct ring){i, &links[(i + 1) % LINKS]};
#pragma acc serial copy(links[0:1])
  {
    struct ring *at = links;
    do {
      at->value += 1;
      at = at->next;
    } while (at != links);
  }
  CHECK_EACH(i, LINKS, links[i].value, i + 1);
  free(links);
}

int main(void) {
  each_clause();
  nested();
  long_cycle();
  return check_status();
}
