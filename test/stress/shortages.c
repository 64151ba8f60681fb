// With no more threads or memory to be had, a program gets its result or a message.
// env: ACC_NUM_CORES=4
#define _GNU_SOURCE
#include "stops.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum { N = 200000, MOST_ALLOCATIONS = 1000 };

static atomic_long threads_left = 1000, allocations_left = 1L << 60;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
  __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
  return threads_left-- > 0 ? next(thread, attributes, body, argument) : EAGAIN;
}

// These are glibc's names for its own allocator.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);

static int may_allocate(void) {
  if (allocations_left-- > 0)
    return 1;
  errno = ENOMEM;
  return 0;
}

void *malloc(size_t size) { return may_allocate() ? __libc_malloc(size) : NULL; }
void *calloc(size_t count, size_t size) {
  return may_allocate() ? __libc_calloc(count, size) : NULL;
}
void *realloc(void *old, size_t size) { return may_allocate() ? __libc_realloc(old, size) : NULL; }
int posix_memalign(void **memory, size_t alignment, size_t size) {
  *memory = may_allocate() ? __libc_memalign(alignment, size) : NULL;
  return *memory ? 0 : ENOMEM;
}

static int first[N], second[N];

// Exits with status 2 on a wrong result.
static void compute(int queue) {
  int *rows[2] = {first, second}, bins[N / 10] = {0};
#pragma acc parallel loop gang num_gangs(4) copy(rows[0:2][0:N]) reduction(+:bins) async(queue)
  for (int i = 0; i < 40; i++)
    bins[i % 2] += rows[1][i] = rows[0][i] + 1;
#pragma acc wait
  if (bins[1] != 20 || second[39] != 1)
    _exit(2);
}

static void compute_now(void) { compute(acc_async_sync); }
static void compute_on_queue(void) { compute(1); }

static long allowance;

static void with_few_threads(void) { threads_left = allowance, compute_now(); }
static void with_little_memory(void) { allocations_left = allowance, compute_on_queue(); }

static void queue_without_thread(void) {
  WILL_SAY("cannot start a thread");
  WILL_REPORT(acc_error_system);
  threads_left = 0;
  compute_on_queue();
}

// Each allocation in turn is the first to fail, until the program gets through.
static void every_allocation_fails(void) {
  char output[8192];
  for (allowance = 0; allowance < MOST_ALLOCATIONS; allowance++) {
    int status = run_in_child(with_little_memory, output, sizeof output);
    if (status == 0)
      break;
    if (!CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 1 && strstr(output, "error: ")))
      fprintf(stderr, "  after %ld allocations, the status is %#x:\n%s", allowance, status, output);
  }
  CHECK(allowance > 0 && allowance < MOST_ALLOCATIONS);
}

int main(void) {
  char output[8192];
  for (allowance = 0; allowance < 3; allowance++)
    CHECK_EQ(run_in_child(with_few_threads, output, sizeof output), 0);
  every_allocation_fails();
  if (acc_get_device_type() == acc_device_sim)
    CHECK_STOPS(queue_without_thread);
  return check_status();
}
