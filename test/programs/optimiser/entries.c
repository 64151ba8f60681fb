// A jump into a nested statement passes over the assignments before it, so a scalar keeps its last
// value.
// also: -O3 -march=native
#include "check.h"

enum { N = 100000, PERIOD = 30000 };
static int got[N], skips[N];

static void case_in_a_branch(int never) {
  int last = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    int seen = 0;
    switch (skips[i]) {
    case 0:
      last = i + 1;
      if (never) {
      case 1:;
      }
      seen = last;
    }
    got[i] = seen;
  }
  CHECK_EACH(i, N, got[i], i / PERIOD * PERIOD + 1);
}

static void case_in_a_loop(int never) {
  int last = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    int seen = 0;
    switch (skips[i]) {
    case 0:
      last = i + 2;
      while (never) {
      case 1:;
      }
      seen = last;
    }
    got[i] = seen;
  }
  CHECK_EACH(i, N, got[i], i / PERIOD * PERIOD + 2);
}

static void label_in_a_branch(int never) {
  int last = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    if (skips[i])
      goto inside;
    last = i + 3;
    if (never) {
    inside:;
    }
    got[i] = last;
  }
  CHECK_EACH(i, N, got[i], i / PERIOD * PERIOD + 3);
}

// The jump lands after the read, which the next turn of the loop then reaches.
static void read_before_the_case(void) {
  int last = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    int seen = 0, turns = 0;
    switch (skips[i]) {
    case 0:
      last = i + 4;
      do {
        seen = last;
        __attribute__((fallthrough));
      case 1:
        turns++;
      } while (turns < 2);
    }
    got[i] = seen;
  }
  CHECK_EACH(i, N, got[i], i / PERIOD * PERIOD + 4);
}

int main(int argc, char **argv) {
  int never = argc > 5 && argv;
  FILL(i, N, skips, i % PERIOD != 0);
  case_in_a_branch(never);
  case_in_a_loop(never);
  label_in_a_branch(never);
  read_before_the_case();
  return check_status();
}
