// Eight host threads share data and queues.
// env: ACC_NUM_CORES=3
#include "check.h"
#include <openacc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, QUEUES = 3, ROUNDS = 200, N = 300 };

static int constants[N], counts[N], rows[THREADS][N];

static void play_round(int number, int round, int *wrong) {
  int queue = (number + round) % QUEUES, *row = rows[number];
  long sum = 0;
  // Several threads make and drop the mapping of the constants at once.
  acc_copyin(constants, sizeof constants);
#pragma acc enter data copyin(row[0:N]) async(queue)
#pragma acc parallel loop present(constants, counts, row[0:N]) reduction(+:sum) async(queue)
  for (int i = 0; i < N; i++) {
    sum += row[i] += constants[i];
#pragma acc atomic
    counts[i]++;
  }
#pragma acc exit data copyout(row[0:N]) wait(queue) async((queue + 1) % QUEUES)
  if (round % 2)
    acc_wait((queue + 1) % QUEUES);
  else
    acc_wait_all();
  acc_delete(constants, sizeof constants);
  *wrong += sum != 2L * N * (round + 1) || row[N - 1] != 2 * (round + 1);
}

struct job {
  pthread_t thread;
  int number, wrong;
};

static void *play(void *argument) {
  struct job *job = argument;
  for (int round = 0; round < ROUNDS; round++)
    play_round(job->number, round, &job->wrong);
  return NULL;
}

// Before any thread has started, since ThreadSanitizer allows a child none otherwise.
static void child_takes_the_locks_again(void) {
  int status = -1;
  if (fork() == 0) {
#pragma acc parallel loop async
    for (int i = 0; i < N; i++)
      counts[i] = 1;
#pragma acc wait
    exit(counts[N - 1] != 1);
  }
  wait(&status);
  CHECK_EQ(status, 0);
}

int main(void) {
  struct job jobs[THREADS];
  child_takes_the_locks_again();
  FILL(i, N, constants, 2);
#pragma acc data copy(counts)
  {
    for (int t = 0; t < THREADS; t++) {
      jobs[t] = (struct job){.number = t};
      pthread_create(&jobs[t].thread, NULL, play, &jobs[t]);
    }
    for (int t = 0; t < THREADS; t++)
      pthread_join(jobs[t].thread, NULL);
  }
  CHECK_EACH(t, THREADS, jobs[t].wrong, 0);
  CHECK_EACH(i, N, counts[i], THREADS * ROUNDS);
  if (acc_get_device_type() == acc_device_sim)
    CHECK(!acc_is_present(constants, sizeof constants));
  return check_status();
}
