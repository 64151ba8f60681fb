/* Prints the processor time, in seconds for each worker, that a program uses while it sleeps after
 * a region. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile int never;

int main(void) {
  int threads = (int)sysconf(_SC_NPROCESSORS_ONLN);
#pragma acc parallel num_gangs(threads)
  (void)never;
  clock_t start = clock();
  usleep(200000);
  printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / (threads > 1 ? threads - 1 : 1));
}
