// ACC_NUM_CORES threads run the gangs: each gang waits until all have arrived.
// devices: multicore
// env: ACC_NUM_CORES=3
#include "check.h"
#include <pthread.h>

int main(void) {
  pthread_barrier_t barrier;
  pthread_t threads[3];
  pthread_barrier_init(&barrier, NULL, 3);
#pragma acc parallel loop gang num_gangs(3)
  for (int i = 0; i < 3; i++) {
    threads[i] = pthread_self();
    pthread_barrier_wait(&barrier);
  }
  CHECK_EACH(i, 3, pthread_equal(threads[i], threads[(i + 1) % 3]), 0);
  return check_status();
}
