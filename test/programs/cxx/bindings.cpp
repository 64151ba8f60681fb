// A structured binding is a variable of its own, so one that is a scalar is firstprivate.
// flags: -std=c++20 -Wno-acc-lost-value
// also: -O0 -g
#include "check.h"
#include <tuple>

enum { N = 8 };

struct Run {
  int count;
  double *values;
  short table[3];
};

struct Range {
  int first, last;
};

static Range whole() { return {2, 5}; }
auto [lowest, highest] = whole();

static void scalars_are_firstprivate() {
  Range range = whole();
  int pair[2] = {2, 5}, seen = 0;
  auto [a, b] = range;
  auto &[c, d] = range;
  auto [e, f] = pair;
  auto &[g, h] = pair;
  auto [i, j] = std::tuple(2, 5);
#pragma acc serial copy(seen)
  seen = ++a + ++b + ++c + ++d + ++e + ++f + ++g + ++h + ++i + ++j + ++lowest + ++highest;
  CHECK_EQ(seen, 54);
  CHECK(a == 2 && c == 2 && e == 2 && g == 2 && i == 2 && lowest == 2);
  CHECK(b == 5 && d == 5 && f == 5 && h == 5 && j == 5 && highest == 5);
}

static void clauses_name_one(Range range) {
  auto &[sum, scratch] = range;
#pragma acc parallel loop reduction(+ : sum) private(scratch)
  for (int i = 0; i < N; i++) {
    scratch = 2 * i;
    sum += scratch;
  }
  CHECK(range.first == 2 + N * (N - 1) && range.last == 5);
#pragma acc serial copy(scratch)
  scratch = sum++;
  CHECK(range.first == 2 + N * (N - 1) && range.last == range.first);
#pragma acc kernels
  sum = 1;
  CHECK_EQ(range.first, 1);
}

static void pointers_and_arrays() {
  double x[N] = {}, y[N] = {}, *both[2] = {x, y};
  auto [count, values, table] = Run{N, x, {1, 2, 3}};
#pragma acc parallel loop
  for (int i = 0; i < count; i++)
    values[i] = table[i % 3];
#pragma acc serial
  table[1] = 7;
  const auto &[from, to] = both;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    to[i] = 2 * from[i];
  CHECK_EACH(i, N, y[i], 2 * (i % 3 + 1));
  CHECK_EQ(table[1], 7);
}

static void references_and_bit_fields() {
  struct Mixed {
    int &target;
    int whole, bits : 4;
  };
  int value = 1, seen = 0;
  Mixed mixed = {value, 2, 3};
  auto &[target, whole, bits] = mixed;
#pragma acc serial copy(seen, target)
  seen = ++target + ++whole + bits;
  CHECK(seen == 8 && value == 2 && mixed.whole == 2);
}

static void bit_fields_come_first() {
  struct Flags {
    int low : 4, high : 9, whole;
    unsigned last : 5;
  } flags = {-2, 100, 7, 9};
  auto [a, b, c, d] = flags;
  auto &[e, f, g, h] = flags;
  int seen = 0;
#pragma acc serial copy(seen)
  seen = 1000 * (a + e) + b + f + c + g + d + h;
  CHECK_EQ(seen, -4000 + 2 * 116);
}

static void one_leads_to_the_next(Range range) {
  auto &[first, last] = range;
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 2; i++)
    sum += (&first)[i];
  CHECK_EQ(sum, first + last);
}

int main() {
  one_leads_to_the_next(whole());
  scalars_are_firstprivate();
  clauses_name_one(whole());
  pointers_and_arrays();
  references_and_bit_fields();
  bit_fields_come_first();
  return check_status();
}
