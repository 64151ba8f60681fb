// Regions start from several host threads at once, and after fork.
// env: ACC_NUM_CORES=3
#include "check.h"
#include <openacc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 6, N = 5000, ROUNDS = 50 };
static int common[N];

static long sum_with_offset(int offset, int queue) {
  int own[N];
  long sum = 0;
  FILL(i, N, own, offset);
#pragma acc parallel loop copyin(common, own) reduction(+:sum) async(queue)
  for (int i = 0; i < N; i++)
    sum += common[i] + own[i];
#pragma acc wait(queue)
  return sum;
}

struct job {
  pthread_t thread;
  int number, wrong;
};

static void *work(void *argument) {
  struct job *job = (struct job *)argument;
  acc_set_default_async(job->number);
  for (int round = 0; round < ROUNDS; round++) {
    int queue = round % 2 ? acc_async_noval : acc_async_sync;
    job->wrong += sum_with_offset(job->number, queue) != N * (job->number + 1);
    job->wrong += acc_get_default_async() != job->number;
  }
  return NULL;
}

static void threads(void) {
  struct job jobs[THREADS];
#pragma acc data copyin(common)
  {
    for (int t = 0; t < THREADS; t++) {
      jobs[t] = (struct job){.number = t};
      pthread_create(&jobs[t].thread, NULL, work, &jobs[t]);
    }
    for (int t = 0; t < THREADS; t++)
      pthread_join(jobs[t].thread, NULL);
  }
  CHECK_EACH(t, THREADS, jobs[t].wrong, 0);
}

static void after_fork(void) {
  int status = -1;
  CHECK_EQ(sum_with_offset(1, 1), 2 * N);
  pid_t child = fork();
  if (child == 0)
    _exit(sum_with_offset(2, acc_async_sync) != 3 * N || sum_with_offset(3, 1) != 4 * N);
  CHECK_EQ(sum_with_offset(4, 1), 5 * N);
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
}

int main(void) {
  FILL(i, N, common, 1);
  threads();
#ifndef FOR_GPU // A child cannot use its parent's GPU.
  after_fork();
#endif
  return check_status();
}
