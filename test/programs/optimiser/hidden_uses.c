// Uses of a variable or a type that its tokens do not show at a glance.
// flags: -Wno-sign-compare -Wno-implicit-fallthrough
// language: c
#include "check.h"
#include <stdlib.h>

enum { N = 4096, ONE_AS_BITS = 0x3f800000 };
static int seen[N];

struct __attribute__((may_alias)) before {
  int bits;
};
union after {
  int bits;
} __attribute__((may_alias));
enum __attribute__((may_alias)) number { ZERO };
typedef int __attribute__((may_alias)) any_int;

#define PUNS(name, type, access) \
  __attribute__((noinline)) static void name(float *real, type *p) { \
    ACC(parallel loop copy(real [0:N], p [0:N])) \
    for (int i = 0; i < N; i++) { \
      access = 0; \
      real[i] = 1; \
      seen[i] = access; \
    } \
    CHECK_EACH(i, N, seen[i], ONE_AS_BITS); \
  }
PUNS(through_struct, struct before, p[i].bits)
PUNS(through_union, union after, p[i].bits)
PUNS(through_enum, enum number, p[i])
PUNS(through_cast, int, ((any_int *)p)[i])

static void stores_through_results(void) {
  int cells[8] = {0}, *cast = cells, *up = cells, *down = cells + 1, chosen = 0, last = 0;
#pragma acc kernels
  {
    cast = cells + 2;
    up = cells + 3;
    down = cells + 7;
    chosen = 5;
  }
  *(int *)cast = 1;
  *++up = 2;
  *--down = 3;
  chosen = cells[2] ? last++, chosen : 0;
  CHECK_EQ(cells[2] + cells[4] + cells[6], 6);
  CHECK_EQ(chosen + last, 6);
}

static void read_after_jump_into_loop(int entry) {
  int value = 0, sum = 0, rounds = 2;
#pragma acc kernels
  value = 7;
  switch (entry) {
  case 0:;
    value = 1;
    do {
      sum += value;
    case 1:;
    } while (--rounds);
  }
  CHECK_EQ(sum, 7);
}

#define SHORTENS(name, address) \
  static void name(void) { \
    int n = N, other = 0, *p = address; \
    FILL(i, N, seen, other); \
    ACC(kernels) \
    for (int i = 0; i < n; i++) { \
      seen[i] = 1; \
      if (i == 10) \
        *p = 20; \
    } \
    CHECK_EACH(i, N, seen[i], i < 20); \
  }
SHORTENS(by_generic, &_Generic(0, long: other, default: (n)))
SHORTENS(by_choice, &(__builtin_choose_expr(0, other, _Generic(0, int: n))))
SHORTENS(by_builtin, __builtin_addressof(n))

// Each walks from 10 down to 0, or from -10 up to -1, and stops where the test sees the counter
// wrap.
#define WALKS(name, step_type, bound_type, test) \
  __attribute__((noinline)) static int name(int from, step_type step, bound_type bound) { \
    int visits = 0; \
    ACC(parallel loop reduction(+ : visits)) \
    for (int j = from; j test bound; j += step) \
      visits++; \
    ACC(kernels loop reduction(+ : visits)) \
    for (int j = from; j test bound; j += step) \
      visits += 100; \
    return visits; \
  }
WALKS(below_size, int, size_t, <)
WALKS(below_unsigned, unsigned, unsigned, <=)
WALKS(above_size, int, size_t, >)

int main(void) {
  void *memory = calloc(N, sizeof(float));
  through_struct(memory, memory);
  through_union(memory, memory);
  through_enum(memory, memory);
  through_cast(memory, memory);
  free(memory);
  stores_through_results();
  read_after_jump_into_loop(1);
  by_generic();
  by_choice();
  by_builtin();
  CHECK_EQ(below_size(10, -1, 100), 1111);
  CHECK_EQ(below_size(10, 30, 100), 303);
  CHECK_EQ(below_unsigned(10, -3, 100), 404);
  CHECK_EQ(above_size(-10, 1, 100), 1010);
  return check_status();
}
