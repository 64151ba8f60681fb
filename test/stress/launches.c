// A million launches, and a thousand host threads that come and go, leave the memory in use as it
// was.
#include "check.h"
#include <pthread.h>
#include <sys/resource.h>

enum { LAUNCHES = 1000000, THREADS = 1000, N = 4, SLACK_KILOBYTES = 2048 };

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static long totals[N];

// Every hundredth launch also maps data, makes copies for its gangs, and uses a queue.
static void launch(int count) {
  for (int n = 0; n < count; n++) {
    if (n % 100) {
#pragma acc serial present(totals)
      totals[0]++;
      continue;
    }
    int steps[N] = {1, 2, 3, 4}, sum = 0;
#pragma acc parallel loop gang num_gangs(2) firstprivate(steps) reduction(+:sum) async(n % 3)
    for (int i = 0; i < N; i++)
      sum += steps[i], totals[i] += steps[i];
#pragma acc wait
    CHECK_EQ(sum, 10);
  }
}

static void *launch_twice(void *unused) {
  launch(2);
  return unused;
}

static void launch_from_threads(int count) {
  for (int n = 0; n < count; n++) {
    pthread_t thread;
    pthread_create(&thread, NULL, launch_twice, NULL);
    pthread_join(thread, NULL);
  }
}

int main(void) {
#pragma acc data copy(totals)
  {
    launch(LAUNCHES / 10);
    launch_from_threads(THREADS / 10);
    long before = peak_kilobytes();
    launch(LAUNCHES - LAUNCHES / 10);
    launch_from_threads(THREADS - THREADS / 10);
    CHECK(peak_kilobytes() < before + SLACK_KILOBYTES);
  }
  CHECK_EQ(totals[0], LAUNCHES + 2 * THREADS);
  return check_status();
}
