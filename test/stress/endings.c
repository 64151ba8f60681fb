// A process ends, forks or unloads a library while it has work on a device.
// tool: endings_library.c
// env: ACC_NUM_CORES=3
#include "stops.h"
#include <dlfcn.h>
#include <pthread.h>

enum { N = 1000, REGIONS = 50 };

// The parent reads this after a child has gone.
static int *cells;

static void queue_regions(void) {
  int *counts = cells;
#pragma acc enter data copyin(counts[0:N])
  for (int n = 0; n < REGIONS; n++) {
#pragma acc parallel loop present(counts[0:N]) async(1)
    for (int i = 0; i < N; i++)
      counts[i]++;
  }
#pragma acc exit data copyout(counts[0:N]) async(1)
}

static void exit_with_queued_work(void) { queue_regions(), exit(0); }

static void fork_with_queued_work(void) {
  int status = -1;
  queue_regions();
  if (fork() == 0)
    exit_with_queued_work();
  wait(&status);
  exit(status != 0);
}

static void exit_from_every_gang(void) {
#pragma acc parallel num_gangs(8) async(1)
  exit(0);
#pragma acc wait
  _exit(3);
}

static void *launch_forever(void *unused) {
  for (;;) {
#pragma acc parallel loop gang num_gangs(4) async(2)
    for (int i = 0; i < 4; i++) {
    }
  }
  return unused;
}

static void exit_while_another_thread_launches(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, launch_forever, NULL);
  exit_with_queued_work();
}

static void *queue_after_a_while(void *unused) {
  usleep(100000);
  queue_regions();
  return unused;
}

static void main_thread_leaves_first(void) {
  pthread_t thread;
#pragma acc parallel num_gangs(8)
  {
  }
  pthread_create(&thread, NULL, queue_after_a_while, NULL);
  pthread_detach(thread);
  pthread_exit(NULL);
}

static void unload_with_queued_work(void) {
  void *library = dlopen("./tool.so", RTLD_NOW);
  void (*count)(int *, int, int) = dlsym(library, "queue_counting");
  acc_copyin(cells, sizeof(int[N]));
  count(cells, N, REGIONS);
  dlclose(library);
  acc_copyout_async(cells, sizeof(int[N]), 1);
  exit(0);
}

static void check_ending(const char *name, void (*ending)(void), int count) {
  char output[8192];
  memset(cells, 0, sizeof(int[N]));
  if (!CHECK_EQ(run_in_child(ending, output, sizeof output), 0) || !CHECK_EQ(cells[N - 1], count))
    fprintf(stderr, "  in %s, which printed:\n%s", name, output);
}

#define CHECK_ENDING(ending, count) check_ending(#ending, ending, count)

int main(void) {
  // As a tool, the library could never be unloaded.
  unsetenv("ACC_PROFLIB");
  cells = mmap(NULL, sizeof(int[N]), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK_ENDING(exit_with_queued_work, REGIONS);
  CHECK_ENDING(fork_with_queued_work, 2 * REGIONS);
  CHECK_ENDING(exit_from_every_gang, 0);
  CHECK_ENDING(exit_while_another_thread_launches, REGIONS);
  CHECK_ENDING(main_thread_leaves_first, REGIONS);
  CHECK_ENDING(unload_with_queued_work, REGIONS);
  return check_status();
}
