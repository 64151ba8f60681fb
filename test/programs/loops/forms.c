// Every canonical loop form must visit the values that C visits.
// flags: -Wno-sign-compare
// also: -O0 -g
#include "check.h"
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

// Runs a loop header on the host and in parallel, and compares the count and a hash of the values.
#define CHECK_LOOP(value, ...) \
  do { \
    unsigned long count = 0, hash = 0, want_count = 0, want_hash = 0; \
    for (__VA_ARGS__) \
      want_count++, want_hash += scramble(value); \
    ACC(parallel loop reduction(+ : count, hash)) \
    for (__VA_ARGS__) \
      count++, hash += scramble(value); \
    CHECK_EQ(count, want_count); \
    CHECK_EQ(hash, want_hash); \
  } while (0)

static unsigned long scramble(unsigned long n) { return (n ^ n >> 29) * (n | 1) + n; }

static void conditions(int low, int high) {
  CHECK_LOOP(i, int i = low; i < high; i++);
  CHECK_LOOP(i, int i = low; i <= high; ++i);
  CHECK_LOOP(i, int i = high; i > low; i--);
  CHECK_LOOP(i, int i = high; i >= low; --i);
  CHECK_LOOP(i, int i = low; high > i; i++);
  CHECK_LOOP(i, int i = high; (low <= (i)); (i--));
}

static void steps(int low, int high, int step) {
  int i;
  CHECK_LOOP(i, i = low; i < high; i += step);
  CHECK_LOOP(i, i = low; i <= high; i = i + step);
  CHECK_LOOP(i, i = low; i < high; i = step + i);
  CHECK_LOOP(i, i = high; i > low; i -= step);
  CHECK_LOOP(i, i = high; i >= low; i = i - step * 2);
  CHECK_LOOP(i, i = high; i > low; i += -step);
  CHECK_LOOP(i, i = low; i < high; i -= -step);
}

static void ranges(void) {
  static const int bounds[][2] = {{0, 0}, {0, 1}, {5, 2}, {-7, 14}, {-3000, -5}, {3, 70001}};
  for (int n = 0; n < 6; n++) {
    conditions(bounds[n][0], bounds[n][1]);
    steps(bounds[n][0], bounds[n][1], 3);
    steps(bounds[n][0], bounds[n][1], 100);
  }
}

static void inequality(void) {
  int n = 37;
  CHECK_LOOP(i, int i = -2; i != n; i++);
  CHECK_LOOP(i, unsigned i = n; i != 0; i--);
  CHECK_LOOP(i, unsigned i = n; i != 0; i += -1u);
}

static void counter_types(void) {
  int n = 200;
  CHECK_LOOP(c, signed char c = -128; c < 127; c++);
  CHECK_LOOP(c, unsigned char c = 3; c < n; c += 7);
  CHECK_LOOP(s, short s = 30000; s > -30000; s -= 999);
  CHECK_LOOP(u, unsigned u = n; u > 0; u--);
  CHECK_LOOP(u, size_t u = n; u >= 5; u -= 5);
#ifndef __cplusplus
  enum day { FIRST, LAST = 6 };
  CHECK_LOOP(d, enum day d = FIRST; d <= LAST; d++);
#endif
  CHECK_LOOP(i, int i = 0; i < (size_t)n; i++);
  CHECK_LOOP(i, int i = -1; i < (unsigned)n; i++);
  CHECK_LOOP(u, unsigned u = 0; u < -1L * n; u++);
}

static void distances_beyond_the_type(void) {
  CHECK_LOOP(i, int i = INT_MIN; i < INT_MAX - (1 << 24); i += 1 << 24);
  CHECK_LOOP(i, int i = INT_MAX - 9; i < INT_MAX; i++);
  CHECK_LOOP(u, unsigned u = 0x7FFFFFF0; u <= 0xF0000000; u += 0x1000000);
  CHECK_LOOP(i, int64_t i = INT64_MAX; i > INT64_MIN / 2; i -= 1LL << 58);
  CHECK_LOOP(i, long long i = 1LL << 40; i < (1LL << 40) + 99; i++);
  CHECK_LOOP(u, uint64_t u = UINT64_MAX; u > 1ULL << 60; u -= 1ULL << 59);
}

static void pointer_counters(void) {
  struct triple {
    char c[3];
  } a[101], *q;
  int n = 100;
#pragma acc data create(a)
  {
    CHECK_LOOP(p - a, struct triple *p = a; p < a + n; p++);
    CHECK_LOOP(p - a, const struct triple *p = &a[n]; p > a + 3; p -= 3);
    CHECK_LOOP(q - a, q = a + 1; q != a + n; ++q);
  }
}

static void pointer_to_the_end(void) {
  double a[50] = {0}, *begin = a, *end = a + 50;
#pragma acc parallel loop copy(begin[0:50])
  for (double *p = begin; p < end; p++)
    *p += 1;
  CHECK_EACH(i, 50, a[i], 1);
}

static void sequential_loops_take_any_form(void) {
  int count = 0;
#pragma acc serial copy(count)
  {
#pragma acc loop seq
    for (int i = 1; i < 100; i *= 2)
      count++;
#pragma acc loop seq
    for (double x = 0; x < 1; x += 0.25)
      count += 10;
#pragma acc loop seq
    for (int i = 0, j = 9; i < j; i++, j--) {
      if (i == 2)
        break;
      count += 100;
    }
  }
  CHECK_EQ(count, 247);
}

// From 2^24 on, the comparison rounds the counter.
static void float_bounds(float bound) {
  long low = (long)bound - 300, high = low + 600;
  CHECK_LOOP(i, long i = low; i < bound; i++);
  CHECK_LOOP(i, long i = low; i <= bound; i++);
  CHECK_LOOP(i, long i = high; i > bound; i--);
  CHECK_LOOP(i, long i = high; i >= bound; i--);
}

static void either_direction(int direction) {
  CHECK_LOOP(j, unsigned j = 7; j < 10; j += direction);
  CHECK_LOOP(j, unsigned j = 7; j <= 10; j += (unsigned)direction);
  CHECK_LOOP(j, size_t j = 7; j < 10; j -= direction);
  CHECK_LOOP(j, unsigned char j = 240; j > 100; j += direction);
}

int main(void) {
  const float bounds[] = {0,       0.25f,    7,        7.5f, 0x1p23f + 1,
                          0x1p24f, 16777300, 16777302, 1e8f, 0x1p31f};
  for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
    float_bounds(bounds[i]), float_bounds(-bounds[i]);
  for (int size = 1; size < 4; size++)
    either_direction(size), either_direction(-size);
  ranges();
  inequality();
  counter_types();
  distances_beyond_the_type();
  pointer_counters();
  pointer_to_the_end();
  sequential_loops_take_any_form();
  return check_status();
}
