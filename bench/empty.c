/* A thousand regions that occupy every thread and do nothing. */
#include "kernel.h"

#include <unistd.h>

static int threads;
static volatile int never;

void set_up(void) { threads = (int)sysconf(_SC_NPROCESSORS_ONLN); }

void run(void) {
  for (int i = 0; i < 1000; i++) {
#ifdef _OPENMP
#pragma omp parallel
#else
#pragma acc parallel num_gangs(threads)
#endif
    (void)never;
  }
}

double checksum(void) { return threads; }
