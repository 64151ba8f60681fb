// Pointer members that regions copy, advance and swap come back as host addresses.
// flags: -Wno-acc-bare-pointer
#include "check.h"
#include <openacc.h>
#include <stdint.h>
#include <stdlib.h>

enum { N = 4 };

struct view {
  double *p, weight;
};

static void copied_to_elements(void) {
  double x[N] = {1, 2, 3, 4};
  struct view whole = {x, 0}, parts[N], again[N];
  struct view *heap = calloc(N, sizeof *heap), *in_clause = calloc(N, sizeof *in_clause);
#pragma acc data copy(x, in_clause[0:N])
  {
#pragma acc parallel loop
    for (int i = 1; i < N; i++)
      parts[i].p = heap[i].p = in_clause[i].p = whole.p + i;
  }
  for (int i = 1; i < N; i++)
    CHECK(parts[i].p == x + i && heap[i].p == x + i && in_clause[i].p == x + i);
  parts[0].p = x;
#pragma acc parallel loop copyin(x)
  for (int i = 0; i < N; i++) {
    again[i] = parts[i];
    again[i].weight = *parts[i].p;
  }
  for (int i = 0; i < N; i++)
    CHECK(again[i].p == x + i && again[i].weight == x[i]);
  free(heap);
  free(in_clause);
}

static void copied_by_a_later_region(void) {
  double x[N] = {0};
  struct view v = {x, 1}, copy, *through = malloc(sizeof *through);
#pragma acc data copyin(v) copy(x)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      v.p[i] = 1;
#pragma acc serial copyout(copy, through[0:1])
    {
      copy = v;
      *through = v;
    }
  }
  CHECK(copy.p == x && through->p == x);
  free(through);
}

static double *same(double *p) { return p; }
static void aim(struct view *v, double *p) { v->p = p; }

static void copied_by_the_way(int which) {
  double x[N] = {0}, y[N] = {0};
  struct view v = {x, 0}, w = {y, 0}, chosen, returned, aimed;
#pragma acc serial copyin(x, y)
  {
    chosen.p = which ? v.p : w.p;
    returned.p = same(v.p);
    aim(&aimed, w.p);
  }
  CHECK(chosen.p == x && returned.p == x && aimed.p == y);
}

static void only_looked_at(void) {
  double x[N] = {0}, y[N] = {0}, *list[N] = {y, y, x, y};
  struct view v = {x, 0};
  int matches = 0;
  uintptr_t address;
#pragma acc data copyin(x)
  {
#pragma acc parallel loop reduction(+ : matches)
    for (int i = 0; i < N; i++)
      matches += list[i] == v.p;
#pragma acc serial copyout(address)
    address = (uintptr_t)v.p;
  }
  CHECK(matches == 1 && address == (uintptr_t)x);
}

static void others_stay_as_they_are(void) {
  double x[N] = {0}, y[N] = {0};
#pragma acc data create(x, y)
  {
    struct view views[2] = {{acc_deviceptr(x), 0}, {y, 1}};
#pragma acc data copyin(views)
    for (int k = 1; k <= 2; k++) {
#pragma acc serial
      {
        struct view first = views[0];
        views[0] = views[1];
        views[1] = first;
      }
#pragma acc update self(views)
      CHECK(views[k % 2].p == acc_deviceptr(x) && views[1 - k % 2].p == y);
    }
  }
}

static void device_pointers_stay_when_moved(void) {
  double x[N] = {0}, y[N] = {0};
#pragma acc data create(x, y)
  {
    struct view v = {acc_deviceptr(x), 0}, w = {y, 0};
#pragma acc serial
    {
      double *first = v.p;
      v.p = w.p;
      w.p = first;
    }
    CHECK(v.p == y && w.p == acc_deviceptr(x));
  }
}

static void advanced_across_mappings(void) {
  double x[N] = {0};
  struct view v = {x, 0};
#pragma acc data copy(v)
  for (int k = 1; k <= N; k++) {
#pragma acc serial copy(x)
    *v.p++ = k;
  }
  CHECK_EACH(i, N, x[i], i + 1);
  CHECK(v.p == x + N);
}

static void swapped_and_mapped_anew(void) {
  double a[N] = {1}, b[N] = {2}, got = 0;
  struct {
    double *now, *next;
  } s = {a, b};
#pragma acc enter data copyin(s, a, b)
#pragma acc serial
  {
    double *old = s.now;
    s.now = s.next;
    s.next = old;
  }
  for (int k = 0; k < 2; k++) {
#pragma acc exit data delete(a, b)
    b[0] += 5;
#pragma acc enter data copyin(b, a)
#pragma acc serial copy(got)
    got = s.now[0];
    CHECK_EQ(got, b[0]);
#pragma acc update self(s)
    CHECK(s.now == b && s.next == a);
  }
#pragma acc exit data delete(s, a, b)
}

static void aimed_by_update(void) {
  double x[N] = {0};
  struct view v = {0};
#pragma acc enter data copyin(v, x)
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    x[i] = 1;
  v.p = x;
#pragma acc update device(v.p)
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    v.p[i] += 1;
#pragma acc exit data copyout(v, x)
  CHECK(v.p == x);
  CHECK_EACH(i, N, x[i], 2);
}

static void first_of_an_array(void) {
  double x[N] = {0}, y[N] = {5, 5, 5, 5}, *table[2] = {x, y};
  struct {
    double *fields[2];
  } s = {{y, x}};
#pragma acc parallel loop copy(x, y)
  for (int i = 0; i < N; i++)
    table[0][i] = s.fields[0][i] + 1;
  CHECK_EACH(i, N, x[i], 6);
}

int main(void) {
  copied_to_elements();
  copied_by_a_later_region();
  copied_by_the_way(1);
  only_looked_at();
  others_stay_as_they_are();
  device_pointers_stay_when_moved();
  advanced_across_mappings();
  swapped_and_mapped_anew();
  aimed_by_update();
  first_of_an_array();
  return check_status();
}
