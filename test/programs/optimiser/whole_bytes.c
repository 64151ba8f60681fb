// Lanes and gangs keep to the bytes, the buffers and the functions that the program means.
// flags: -march=native -Wno-acc-loop-dependence
// with: strong_routine.c
#include "check.h"
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1024 };
static double in[N], out[N];

static void padding(void) {
  static struct record {
    int key;
    double value;
  } cleared[N], copies[N], filled[N];
  static const char zeros[sizeof cleared] = {0};
  memset(cleared, 0xff, sizeof cleared);
  memset(filled, 0x11, sizeof filled);
#pragma acc parallel loop copy(cleared, copies)
  for (int i = 0; i < N; i++) {
    memset(&cleared[i], 0, sizeof cleared[i]);
    memcpy(&copies[i], &filled[i], sizeof filled[i]);
    out[i] = exp(in[i] * 1e-3) + sin(in[i]);
  }
  CHECK(memcmp(cleared, zeros, sizeof zeros) == 0);
  CHECK(memcmp((char *)copies, (char *)filled, sizeof filled) == 0);
}

static void aligned_scratch(void) {
  static int which[N];
  FILL(i, N, which, i * 7 % 4);
#pragma acc parallel num_gangs(2)
  {
    double room[16], *scratch = (double *)(((uintptr_t)room + 63) & ~(uintptr_t)63);
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < 4; k++)
        scratch[k] = in[i] + k;
      out[i] = sqrt(scratch[which[i]]) + exp(-in[i]);
    }
  }
  CHECK_EACH(i, N, fabs(out[i] - sqrt(in[i] + which[i]) - exp(-in[i])) < 1e-9, 1);
}

__attribute__((noinline)) static void reused_buffer(int step, int m) {
#pragma acc parallel
  {
    double *work = malloc((size_t)(N * step + m) * sizeof *work);
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < m; k++)
        work[i * step + k] = in[i];
      double sum = 0;
      for (int k = 0; k < m; k++)
        sum += work[i * step + k];
      out[i] = sum;
    }
    free(work);
  }
  CHECK_EACH(i, N, out[i], m * in[i]);
}

static void endless_tiles(long size) {
#pragma acc parallel loop tile(LONG_MAX)
  for (int i = 0; i < N; i++)
    out[i] = 1;
#pragma acc parallel loop tile(size)
  for (int i = 0; i < N; i++)
    out[i] += 1;
#pragma acc parallel loop tile(size, LONG_MAX)
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < N / 2; j++)
      out[i * (N / 2) + j] += 1;
  CHECK_EACH(i, N / 2 * 2, out[i], 3);
}

#ifndef FOR_GPU // The host's linker cannot replace a GPU's code.
#pragma acc routine seq
__attribute__((weak)) int replaced(int i) { return i; }

static void weak_routine(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    out[i] = replaced(i);
  CHECK_EACH(i, N, out[i], 2 * i);
}
#endif

int main(int argc, char **argv) {
  (void)argv;
  FILL(i, N, in, i);
  padding();
  aligned_scratch();
  reused_buffer(argc - 1, 500);
  endless_tiles(LONG_MAX - argc + 1);
#ifndef FOR_GPU
  weak_routine();
#endif
  return check_status();
}
