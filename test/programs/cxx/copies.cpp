// An object that goes to the device member by member still behaves as one object.
// also: -O0
// with: copies_elsewhere.cpp
#include "copies.h"
#include "check.h"

struct Weighted {
  const double *values;
  Vector weights;
};

static double dot(Weighted w) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 3; i++)
    sum += w.values[i] * w.weights[i];
  return sum;
}

template <class F> static double sum_of(F f) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 3; i++)
    sum += f(i);
  return sum;
}

static void members_as_an_array() {
  Vector v = {1, 20, 300};
  double values[] = {3, 2, 1};
  CHECK_EQ(dot({values, v}), 343);
  CHECK_EQ(sum_of([v](int i) { return v[i]; }), 321);
}

static void const_method_gives_address(Vector v) {
  double seen = 0, *first = v.raw();
#pragma acc serial copy(seen, first[0 : 1])
  {
    first[0] = 50;
    seen = v.x;
  }
  CHECK_EQ(seen, 50);
}

static void unseen_const_method_gives_address(Vector v) {
  double seen = 0, *first = v.raw_from_elsewhere();
#pragma acc serial copy(seen, first[0 : 1])
  {
    first[0] = 60;
    seen = v.x;
  }
  CHECK_EQ(seen, 60);
}

static void changed_in_a_queue(Vector v) {
  double seen = 0;
#pragma acc serial async
  v.y = 7;
#pragma acc serial async copy(seen)
  seen = v.y;
#pragma acc wait
  CHECK_EQ(seen, 7);
}

static void firstprivate_ignores_the_original() {
  int values[] = {1, 2, 3, 4}, seen = 0;
  struct {
    int *values, first, more[2];
    bool is_on;
    float scale;
  } view = {values, 1, {0, 1}, true, 10};
  int *first = &view.first, *more = view.more;
#pragma acc serial firstprivate(view) copy(seen, view.values[0 : 4], first[0 : 1], more[0 : 2])
  {
    first[0] = more[0] = 2;
    seen = view.is_on * view.scale * view.values[view.first] + view.more[seen];
  }
  CHECK_EQ(seen, 20);
}

int main() {
  members_as_an_array();
  const_method_gives_address({1, 2, 3});
  unseen_const_method_gives_address({1, 2, 3});
  changed_in_a_queue({1, 2, 3});
  firstprivate_ignores_the_original();
  return check_status();
}
