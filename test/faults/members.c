// Faults in what pointer members lead to, and in implicit ranges.
#include <stdlib.h>

enum { N = 8 };
static volatile double sink;

struct vector {
  int n;
  double *x;
#pragma acc shape(x[0:n])
};

struct pair {
  double *u, *v;
};

static void deep_copy(void) {
  struct vector w = {N, calloc(N, sizeof(double))};
#pragma acc data copy(w)
  {
#pragma acc parallel loop
    for (int i = 0; i < w.n; i++)
      w.x[i] = i;
    sink = w.x[3]; // FAULT stale-host "'w.x[3]'" "update self(w)"
  }
  free(w.x);
}

static double first_of(const struct pair *p) {
  return p->u[0]; // FAULT stale-device "enter data attach(s.u)"
}

static void swapped_for_a_routine(void) {
  double a[N] = {1}, b[N] = {2}, got;
  struct pair s = {a, b};
#pragma acc data copyin(s, s.u[0:N], s.v[0:N])
  {
    s.u = b;
#pragma acc serial copyout(got)
    got = first_of(&s);
  }
  sink = got;
}

static void put(struct pair *p, double value) {
  p->v[0] = value; // FAULT host-pointer "attach(t.v)"
}

static void unattached_in_a_routine(void) {
  double a[N] = {0};
  struct pair t = {NULL, a};
#pragma acc data copy(a)
  {
#pragma acc serial
    put(&t, 1);
  }
}

static void past_a_heap_block(int n) {
  double *c = malloc((size_t)n * sizeof *c);
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    c[i + 1] = 1; // FAULT out-of-section "'c[8]'" <index>=i
  free(c);
}

static void beside_a_corner(void) {
  static double a[N][N];
  double got;
#pragma acc serial copyin(a[0:2][0:3]) copyout(got)
  got = a[0][3]; // FAULT out-of-section "parts of its array" <section>=a[0:2][0:4]
  sink = got;
}

int main(void) {
  deep_copy();
  swapped_for_a_routine();
  unattached_in_a_routine();
  past_a_heap_block(N);
  beside_a_corner();
}
