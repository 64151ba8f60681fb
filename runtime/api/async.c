/* The wait directive, and the library routines for queues (sections 3.2.9 to 3.2.14). */
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/queue.h"
#include "../selection/selection.h"

#include <sched.h>
#include <time.h>

void rt_accgo1_wait(const struct accgo_directive *directive) {
  struct action action = action_begin(directive->site, directive->async);
  action_wait_clause(&action, directive);
}

static void wait_for_one(const struct accgo_site *site, int queue, int async, int number) {
  struct action action = action_begin(site, async);
  action_wait(&action, device_numbered(site, number), queue);
}

static void wait_for_all(const struct accgo_site *site, int async, int number) {
  struct action action = action_begin(site, async);
  action_wait_all(&action, device_numbered(site, number));
}

void rt_acc_wait(int queue) { wait_for_one(THIS_ROUTINE, queue, acc_async_sync, ACCGO_CURRENT_DEVICE); }

void rt_acc_wait_device(int queue, int number) { wait_for_one(THIS_ROUTINE, queue, acc_async_sync, number); }

void rt_acc_wait_async(int queue, int async) { wait_for_one(THIS_ROUTINE, queue, async, ACCGO_CURRENT_DEVICE); }

void rt_acc_wait_device_async(int queue, int async, int number) { wait_for_one(THIS_ROUTINE, queue, async, number); }

void rt_acc_wait_all(void) { wait_for_all(THIS_ROUTINE, acc_async_sync, ACCGO_CURRENT_DEVICE); }

void rt_acc_wait_all_device(int number) { wait_for_all(THIS_ROUTINE, acc_async_sync, number); }

void rt_acc_wait_all_async(int async) { wait_for_all(THIS_ROUTINE, async, ACCGO_CURRENT_DEVICE); }

void rt_acc_wait_all_device_async(int async, int number) { wait_for_all(THIS_ROUTINE, async, number); }

/* Programs poll in a tight loop, on a core that the queue's thread may need. */
static bool yield_unless(bool is_done) {
  if (!is_done)
    sched_yield();
  return is_done;
}

static bool test_one(const struct accgo_site *site, int queue, int number) {
  return yield_unless(queue_is_idle(device_numbered(site, number), site, async_value(site, queue)));
}

int rt_acc_async_test(int queue) { return test_one(THIS_ROUTINE, queue, ACCGO_CURRENT_DEVICE); }

int rt_acc_async_test_device(int queue, int number) { return test_one(THIS_ROUTINE, queue, number); }

int rt_acc_async_test_all(void) { return yield_unless(queues_are_idle(device_current(THIS_ROUTINE), THIS_ROUTINE)); }

int rt_acc_async_test_all_device(int number) {
  return yield_unless(queues_are_idle(device_numbered(THIS_ROUTINE, number), THIS_ROUTINE));
}

static int wait_for_any(const struct accgo_site *site, int count, const int *queues, int number) {
  struct device *device = device_numbered(site, number);
  if (count < 0)
    fail(site, acc_error_invalid_argument, "the count is negative, %d", count);
  for (;;) {
    bool has_candidate = false;
    for (int i = 0; i < count; i++) {
      if (queues[i] == acc_async_sync)
        continue;
      if (queue_is_idle(device, site, async_value(site, queues[i])))
        return i;
      has_candidate = true;
    }
    if (!has_candidate)
      return -1;
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
  }
}

int rt_acc_wait_any(int count, int *queues) { return wait_for_any(THIS_ROUTINE, count, queues, ACCGO_CURRENT_DEVICE); }

int rt_acc_wait_any_device(int count, int *queues, int number) {
  return wait_for_any(THIS_ROUTINE, count, queues, number);
}

void rt_accgo1_set_default_async(const struct accgo_site *site, int64_t queue) {
  this_thread.default_async = async_value(site, queue);
  this_thread.has_default_async = true;
}

void rt_acc_set_default_async(int queue) { rt_accgo1_set_default_async(THIS_ROUTINE, queue); }

int rt_acc_get_default_async(void) { return (int)async_value(THIS_ROUTINE, acc_async_noval); }
