// With -ftrapv, signed overflow in a region stops the program, and nothing else does.
// flags: -ftrapv
// also: -O0
// needs: fork
#include "stops.h"
#include <limits.h>

enum { N = 100 };
static int ints[N], limit = INT_MAX;
static long longs[N];

#define OVERFLOWS(name, directive, statement) \
  static void name(void) { \
    ACC(directive) \
    for (int i = 0; i < N; i++) { \
      statement; \
    } \
  }
OVERFLOWS(sum, kernels, ints[i] = limit - 5 + i)
OVERFLOWS(product, parallel loop, longs[i] = LONG_MAX / 50 * i)
OVERFLOWS(negation, parallel loop, ints[i] = -(-limit - i / 99))
OVERFLOWS(magnitude, parallel loop, ints[i] = abs(-limit - i / 99))
OVERFLOWS(increment, serial loop, limit++)
OVERFLOWS(atomic_sum, parallel loop copy(limit), ACC(atomic) limit += i)

static int traps(void (*function)(void)) {
  char output[1024];
  int status = run_in_child(function, output, sizeof output);
  // The driver reports a GPU's trap, and the runtime then exits.
  return WIFSIGNALED(status) || (WEXITSTATUS(status) == 1 && strstr(output, "on nvidia device"));
}

static void stays_in_range(int n, int *p) {
  short narrow = SHRT_MAX;
  unsigned wraps = UINT_MAX;
#pragma acc kernels
  {
    narrow++;
    wraps += 2;
    for (int i = 0; i < n; i++)
      p[i] = limit - i;
  }
  CHECK_EQ(narrow, SHRT_MIN);
  CHECK_EQ(wraps, 1);
  CHECK_EACH(i, n, p[i], INT_MAX - i);
}

int main(void) {
  CHECK(traps(sum));
  CHECK(traps(product));
  CHECK(traps(negation));
  CHECK(traps(magnitude));
  CHECK(traps(increment));
  CHECK(traps(atomic_sum));
  stays_in_range(N, ints);
  return check_status();
}
