// The tests of profiling know this program's lines and sizes.
#include <openacc.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1000 };
static double state[N], table[N], fresh[N];

static void step(void) {
#pragma acc parallel loop num_gangs(4) copy(state) copyin(table, fresh)
  for (int i = 0; i < N; i++)
    state[i] += table[i] + fresh[i] + 1;
}

static void changes_now_and_then(void) {
  for (int round = 0; round < 3; round++) {
    table[0] = round + 1;
    for (int i = 0; i < 5; i++)
#pragma acc serial copyin(table) copyout(fresh[0:1])
      fresh[0] = table[0];
  }
}

static void queues(void) {
#pragma acc data copy(state)
  {
#pragma acc serial async(1)
    usleep(30000);
#pragma acc update self(state[0:1]) async(2)
#pragma acc wait
  }
}

int main(int argc, char **argv) {
  for (int i = 0; i < 1000; i++) {
    fresh[0] = i;
    step();
  }
  changes_now_and_then();
  queues();
  if (fork() == 0) {
    step();
    exit(0);
  }
  wait(NULL);
  if (argc > 1)
    acc_update_self(argv, 1);
#line 50 "a \"quoted\\\" name.c"
#pragma acc wait(1)
}
