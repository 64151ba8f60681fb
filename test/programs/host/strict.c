// A build that is silent under clang's strictest options stays silent.
// flags: -std=c99 -pedantic-errors -Wshadow -Wconversion -Wcast-qual -Wcast-align -Wvla
// flags: -Wmissing-prototypes -Wstrict-prototypes -Wdeclaration-after-statement
// flags: -Wreserved-identifier -Wunreachable-code -Wextra-semi-stmt -Wmissing-variable-declarations
// also: -O0 -g
// language: c
#include <stdlib.h>

// Clang warns about what these expand to, except where it comes from a macro.
#define TOUCH(x) ((x) = (x))
#define SAME(a, b) ((a) == (b))

static const int weights[2] = {1, 2};
static int only_the_region_calls(int n) { return n + 1; }

static int sum(const int *values, size_t n, int only_the_region_reads) {
  int total = 0;
  size_t i;
#pragma acc data copyin(values[0:n])
  {
#pragma acc parallel loop reduction(+:total)
    for (i = 0; i < n; i++)
      total += only_the_region_calls(values[i]) * weights[i % 2] * only_the_region_reads;
  }
  return total;
}

int main(void) {
  int values[2] = {3, 4}, only_the_region_writes, scratch;
#pragma acc serial copyout(only_the_region_writes) private(scratch)
  {
    scratch = 2;
    only_the_region_writes = scratch;
  }
  TOUCH(only_the_region_writes);
  if (SAME(only_the_region_writes, only_the_region_writes))
    values[0]++;
  if (SAME(sum(values, 2, only_the_region_writes), 30))
    return EXIT_SUCCESS;
  return EXIT_FAILURE;
}
