// Gangs do not depend on the threads that run them, and the pool serves several callers and a
// forked child.
// devices: multicore
// flags: -lm
// env: ACC_NUM_CORES=1
// env: ACC_NUM_CORES=2
// env: ACC_NUM_CORES=7
#include "check.h"
#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// Enough iterations for many gangs.
enum { CALLERS = 4, ROUNDS = 20, N = 400003 };

static void every_gang_runs_once(int gangs) {
  int ran = 0;
#pragma acc parallel num_gangs(gangs) reduction(+:ran)
  ran++;
  CHECK_EQ(ran, gangs);
}

// Each gang numbers its own iterations, which shows where the default shares start.
static void print_shares(void) {
  long starts = 0, done = 0;
#pragma acc parallel loop gang firstprivate(done) reduction(+:starts)
  for (int i = 0; i < N; i++)
    starts += done++ == 0 ? i : 0;
  CHECK(starts > 0);
  printf("%ld\n", starts);
}

// The sum must not depend on how the array is aligned either.
static float scaled_sum(int offset) {
  float *block = calloc(N + offset, sizeof *block), *a = block + offset, sum = 0;
#pragma acc parallel loop copy(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] += 1.0f / (1 + i % 977);
#pragma acc parallel loop copy(a[0:N]) reduction(+:sum)
  for (int i = 0; i < N; i++)
    sum += a[i] *= 3;
  free(block);
  return sum;
}

// The threads were started before the change.
static void threads_round_as_the_caller_does(int direction, int wanted) {
  static volatile double tiny = 0x1p-120;
  int raised = 0, raised_widest = 0;
  fesetround(direction);
#pragma acc parallel loop reduction(+:raised, raised_widest)
  for (int i = 1; i <= N; i++) {
    raised += i + tiny > i;
    raised_widest += (WIDEST)i + tiny > i;
  }
  fesetround(FE_TONEAREST);
  CHECK_EQ(raised, wanted);
  CHECK_EQ(raised_widest, wanted);
}

static float expected;

static void *call_often(void *wrong) {
  for (int round = 0; round < ROUNDS; round++)
    *(int *)wrong += scaled_sum(round) != expected;
  return NULL;
}

// qemu 7 crashes if the child of a process with threads starts more.
#ifdef EMULATED
enum { FORKS = 0 };
#else
enum { FORKS = 3 };
#endif

static void fork_while_others_call(void) {
  pthread_t callers[CALLERS];
  int wrong[CALLERS] = {0}, status = -1;
  for (int i = 0; i < CALLERS; i++)
    pthread_create(&callers[i], NULL, call_often, &wrong[i]);
  for (int i = 0; i < FORKS; i++) {
    pid_t child = fork();
    if (child == 0)
      _exit(scaled_sum(1) != expected);
    waitpid(child, &status, 0);
    CHECK_EQ(status, 0);
  }
  for (int i = 0; i < CALLERS; i++)
    pthread_join(callers[i], NULL);
  CHECK_EACH(i, CALLERS, wrong[i], 0);
}

int main(void) {
  every_gang_runs_once(3);
  every_gang_runs_once(70001);
  print_shares();
  for (int round = 0; round < ROUNDS; round++) {
    threads_round_as_the_caller_does(FE_UPWARD, N);
    threads_round_as_the_caller_does(FE_TONEAREST, 0);
  }
  printf("%a\n", expected = scaled_sum(0));
  fork_while_others_call();
  return check_status();
}
