// Loads of neighbouring members are made at the first of them, and stores at the last. A load must
// still find what its iteration has stored.
// also: -O3 -march=native
#include "check.h"

enum { N = 203 };
struct pair {
  double x, y;
};

// Enough arithmetic to be worth the lanes. It is exact for small integers.
#define WORK(v) (((((v * v + 1) * v + 2) * v + 3) * v + 4) * v + 5)

#define STORE_AND_LOAD(stored, loaded, result) \
  { \
    double v = WORK(result) / 2 / 4; \
    stored.x = v; \
    double old_y = loaded.y; \
    stored.y = v + 1; \
    result = old_y + 2 * loaded.x; \
  }

static void scattered(struct pair *p, const struct pair *q, const int *to, const int *from,
                      double *results) {
#pragma acc parallel loop present(p[0 : N], q[0 : N], to[0 : N], from[0 : N], results[0 : N])
  for (int i = 0; i < N; i++)
    STORE_AND_LOAD(p[to[i]], q[from[i]], results[i])
}

static void consecutive(struct pair *p, const struct pair *q, const int *from, double *results) {
#pragma acc parallel loop present(p[0 : N], q[0 : N], from[0 : N], results[0 : N])
  for (int i = 0; i < N; i++)
    STORE_AND_LOAD(p[i], q[from[i]], results[i])
}

static void check_stores(int are_scattered) {
  struct pair pairs[N];
  int places[N];
  double results[N];
  for (int i = 0; i < N; i++) {
    pairs[i].x = -1;
    pairs[i].y = i;
    places[i] = i;
    results[i] = i % 5;
  }
#pragma acc data copy(pairs, results) copyin(places)
  if (are_scattered)
    scattered(pairs, pairs, places, places, results);
  else
    consecutive(pairs, pairs, places, results);
  CHECK_EACH(i, N, results[i], i + WORK((i % 5)) / 4.0);
}

int main(void) {
  check_stores(1);
  check_stores(0);
  return check_status();
}
