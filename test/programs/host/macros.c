// Directives and the preprocessor. Each region counts its gangs, which shows that it was seen.
// also: -w
#include "macros.h"
#include "check.h"

#if _OPENACC != 202211
#error "_OPENACC is not that of version 3.3"
#endif

#define GANGS 5
#define TWICE(n) (2 * (n))
#define COUNTING(variable) reduction(+ : variable)
#define CONSTRUCT parallel
#define NOTHING

static void macros_in_clauses(void) {
  int gangs = 0;
#pragma acc CONSTRUCT NOTHING num_gangs(TWICE(GANGS)) COUNTING(gangs)
  gangs++;
  CHECK_EQ(gangs, 10);
}

static void redefined_macros(void) {
  int inner = 0, outer = 0;
#pragma push_macro("GANGS")
#undef GANGS
#define GANGS 2
#pragma acc parallel num_gangs(GANGS) reduction(+:inner)
  inner++;
#pragma pop_macro("GANGS")
#pragma acc parallel num_gangs(GANGS) reduction(+:outer)
  outer++;
  CHECK_EQ(inner, 2);
  CHECK_EQ(outer, 5);
}

#define COUNT_TWO(a, b) \
  ACC(parallel num_gangs(2) reduction(+ : a)) \
  a++; \
  ACC(parallel num_gangs(GANGS) reduction(+ : b)) \
  b++

static void two_on_one_line(void) {
  int a = 0, b = 0;
  COUNT_TWO(a, b);
  CHECK_EQ(a, 2);
  CHECK_EQ(b, 5);
}

static void spellings(void) {
  int gangs = 0;
  // clang-format off
  #  pragma   acc	parallel /* a comment */ num_gangs ( 2 ) \
      reduction ( + : gangs ) // another
  gangs++;
%:pragma acc para\
llel num_gangs(4)reduction(+:gangs)

  // Blank lines and comments may come between.
  gangs++;
  // clang-format on
#if 0
#pragma acc parallel num_gangs(100) reduction(+:gangs)
#endif
  gangs++;
  CHECK_EQ(gangs, 7);
}

static void in_a_system_header(void) { CHECK_EQ(count_gangs_in_header(), 3); }

int main(void) {
  macros_in_clauses();
  redefined_macros();
  two_on_one_line();
  spellings();
  in_a_system_header();
  return check_status();
}
