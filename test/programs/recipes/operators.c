// The nine reduction operators on each arithmetic type. The inputs are such that a wrong identity
// or a lost original value changes the result.
// flags: -Wno-int-in-bool-context
#include "check.h"
#include <complex.h>
#include <float.h>
#include <limits.h>
#include <math.h>

enum { N = 300 };

#define CHECK_ARITHMETIC(T) \
  do { \
    T sum = 3, product = 3, all = 1, not_all = 1, any = 0, none = 0; \
    ACC(parallel loop reduction(+ : sum) reduction(* : product) reduction(&& : all, not_all) \
            reduction(|| : any, none)) \
    for (int i = 0; i < N; i++) { \
      sum += i % 7 == 0; \
      product *= i % 100 ? 1 : 2; \
      all = all && i >= 0; \
      not_all = not_all && i != 200; \
      any = any || i == 200; \
      none = none || i < 0; \
    } \
    CHECK(sum == (T)46 && product == (T)24); \
    CHECK(all == 1 && not_all == 0 && any == 1 && none == 0); \
  } while (0)

// The values stay next to the type's limits, so only the true least and largest are identities.
#define CHECK_ORDER(T, least, largest) \
  do { \
    T high = least, low = largest, kept = largest, across = least; \
    ACC(parallel loop reduction(max : high, kept, across) reduction(min : low)) \
    for (int i = 0; i < N; i++) { \
      T bottom = least, top = largest, either = i == 123 ? top : bottom; \
      high = high > bottom ? high : bottom; \
      low = low < top ? low : top; \
      kept = kept > bottom ? kept : bottom; \
      across = across > either ? across : either; \
    } \
    CHECK(high == least && low == largest && kept == largest && across == largest); \
  } while (0)

#define CHECK_BITS(T) \
  do { \
    T both = (T)~1, either = 1, odd = 1; \
    ACC(parallel loop reduction(& : both) reduction(| : either) reduction(^ : odd)) \
    for (int i = 0; i < N; i++) { \
      both &= ~(T)(i == 77 ? 4 : 0); \
      either |= i == 78 ? 4 : 0; \
      odd ^= i % 100 ? 0 : 6; \
    } \
    CHECK(both == (T)~5 && either == 5 && odd == 7); \
  } while (0)

#define CHECK_INTEGER(T, least, largest) \
  do { \
    CHECK_ARITHMETIC(T); \
    CHECK_ORDER(T, least, largest); \
    CHECK_BITS(T); \
  } while (0)

static void integers(void) {
  CHECK_INTEGER(char, CHAR_MIN, CHAR_MAX);
  CHECK_INTEGER(unsigned char, 0, UCHAR_MAX);
  CHECK_INTEGER(short, SHRT_MIN, SHRT_MAX);
  CHECK_INTEGER(int, INT_MIN, INT_MAX);
  CHECK_INTEGER(unsigned, 0, UINT_MAX);
  CHECK_INTEGER(long long, LLONG_MIN, LLONG_MAX);
  CHECK_INTEGER(unsigned long, 0, ULONG_MAX);
}

static void booleans(void) {
  CHECK_ARITHMETIC(_Bool);
  CHECK_ORDER(_Bool, 0, 1);
  _Bool both = 1, odd = 0;
#pragma acc parallel loop reduction(&:both) reduction(^:odd)
  for (int i = 0; i < N; i++) {
    both &= i >= 0;
    odd ^= i % 100 == 0;
  }
  CHECK(both == 1 && odd == 1);
}

static void reals(void) {
  CHECK_ARITHMETIC(float);
  CHECK_ARITHMETIC(double);
  CHECK_ARITHMETIC(WIDEST);
  CHECK_ORDER(float, -FLT_MAX, FLT_MAX);
  CHECK_ORDER(double, -DBL_MAX, DBL_MAX);
  CHECK_ORDER(double, -INFINITY, INFINITY);
  CHECK_ORDER(WIDEST, -WIDEST_MAX, WIDEST_MAX);
}

static void complex_values(void) {
  CHECK_ARITHMETIC(float complex);
  CHECK_ARITHMETIC(WIDEST complex);
  double complex sum = I, product = 2;
#pragma acc parallel loop reduction(+:sum) reduction(*:product)
  for (int i = 0; i < N + 1; i++) {
    sum += 1 + 2 * I;
    product *= I;
  }
  CHECK(sum == 301 + 603 * I);
  CHECK(product == 2 * I);
}

static void logical_results_are_zero_or_one(void) {
  int all = 6, any = 0;
#pragma acc parallel loop reduction(&&:all) reduction(||:any)
  for (int i = 0; i < N; i++) {
    all = all && i + 1;
    any = any || i;
  }
  CHECK_EQ(all, 1);
  CHECK_EQ(any, 1);
}

static void minus_is_a_sum(void) {
  int rest = 1000;
#pragma acc parallel loop reduction(-:rest)
  for (int i = 0; i < N; i++)
    rest -= 2;
  CHECK_EQ(rest, 400);
}

int main(void) {
  integers();
  booleans();
  reals();
  complex_values();
  logical_results_are_zero_or_one();
  minus_is_a_sum();
  return check_status();
}
