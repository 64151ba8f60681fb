// The queues of sim really are asynchronous. A region that waits on a semaphore holds its queue
// up, so nothing here depends on timing.
// devices: sim
#include "check.h"
#include <openacc.h>
#include <semaphore.h>
#include <stdint.h>

static sem_t gate;

static void hold(int queue) {
  uintptr_t address = (uintptr_t)&gate;
#pragma acc serial async(queue)
  sem_wait((sem_t *)address);
}

static void release(int queue) {
  sem_post(&gate);
  acc_wait(queue);
}

static void host_runs_ahead(void) {
  int x[1] = {0};
  hold(1);
#pragma acc serial copy(x) async(1)
  x[0] = 1;
  CHECK(!acc_async_test(1) && !acc_async_test_all() && acc_async_test(2));
  CHECK_EQ(x[0], 0);
  // The counters change with the host thread.
  CHECK(!acc_is_present(x, sizeof x));
#pragma acc wait(1) if(0)
  release(1);
  CHECK_EQ(x[0], 1);
}

static void queues_are_independent(void) {
  int x[1] = {0}, queues[2] = {1, 2};
  hold(1);
#pragma acc serial copy(x) async(2)
  x[0] = 1;
  CHECK_EQ(acc_wait_any(2, queues), 1);
  CHECK_EQ(x[0], 1);
  release(1);
}

static void queue_waits_for_another(void) {
  int x[1] = {0};
  hold(1);
#pragma acc serial copy(x) wait(1) async(2)
  x[0] = 1;
  CHECK(!acc_async_test(2));
  CHECK_EQ(x[0], 0);
  release(2);
  CHECK_EQ(x[0], 1);
}

static void queue_add(int *out, int index, int n) {
  int values[n];
  FILL(i, n, values, index + 1);
#pragma acc serial present(out[0:4]) firstprivate(values[0:n]) async(1)
  out[index] = values[n - 1] * 100 + n;
  FILL(i, n, values, -1);
}

static void launch_takes_its_values_when_queued(void) {
  int out[4];
#pragma acc data copyout(out)
  {
    hold(1);
    for (int i = 0; i < 4; i++)
      queue_add(out, i, i + 2);
    release(1);
  }
  CHECK_EACH(i, 4, out[i], (i + 1) * 100 + i + 2);
}

int main(void) {
  sem_init(&gate, 0, 0);
  host_runs_ahead();
  queues_are_independent();
  queue_waits_for_another();
  launch_takes_its_values_when_queued();
  return check_status();
}
