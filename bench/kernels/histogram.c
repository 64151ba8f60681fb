/* A histogram by array reduction. */
#include "../kernel.h"

enum { BINS = 1024 };

static int count, totals[BINS];
static float *samples;

void set_up(void) {
  count = opaque(4000000);
  samples = random_floats(count, 0, 0.999f);
}

static void tally(int n, const float *x, int *bins) {
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : bins[0 : BINS])
#else
#pragma acc parallel loop reduction(+ : bins[0 : BINS]) copyin(x[0 : n])
#endif
  for (int i = 0; i < n; i++)
    bins[(int)(x[i] * BINS)]++;
}

void run(void) { tally(count, samples, totals); }

double checksum(void) { return digest_ints(totals, BINS); }
