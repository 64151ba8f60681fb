// Private arrays that are far larger than any stack.
// also: -O1 -fsanitize=address
#include "check.h"
#include <stdlib.h>

enum { N = 6 << 20, STRIDE = 4096 };
static double big[N];

static void private_array(void) {
  double sum = 0;
#pragma acc parallel loop gang num_gangs(4) private(big) reduction(+:sum)
  for (int g = 0; g < 8; g++) {
    for (int i = 0; i < N; i += STRIDE)
      big[i] = g;
    for (int i = 0; i < N; i += STRIDE)
      sum += big[i];
  }
  CHECK_EQ(sum, 28 * (N / STRIDE));
}

static void firstprivate_array(void) {
  double sum = 0;
  big[N - 1] = 2;
#pragma acc parallel num_gangs(3) firstprivate(big) reduction(+:sum)
  sum += big[N - 1]++;
  CHECK_EQ(sum, 6);
}

// One copy for each of the default number of gangs, all at once, would take gigabytes.
static void reduction_array(void) {
  enum { BINS = 1 << 20 };
  int *bins = calloc(BINS, sizeof *bins);
#pragma acc parallel loop reduction(+:bins[0:BINS])
  for (int i = 0; i < 2 * BINS; i++)
    bins[i % BINS]++;
  CHECK_EACH(i, BINS, bins[i], 2);
  free(bins);
}

static void section_allocates_only_its_extent(void) {
  char *p = NULL;
  long far = 1L << 44, sum = 0;
#pragma acc parallel loop private(p[far:2]) reduction(+:sum)
  for (int i = 0; i < 100; i++) {
    p[far + i % 2] = i;
    sum += p[far + i % 2];
  }
  CHECK_EQ(sum, 4950);
}

int main(void) {
  private_array();
  firstprivate_array();
  reduction_array();
  section_allocates_only_its_extent();
  return check_status();
}
