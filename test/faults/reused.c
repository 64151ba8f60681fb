// Memory that ended while it was mapped passes to another variable, which reports have to name.
#include <stdlib.h>

enum { N = 90 };

static void heap_is_reused(void) {
  int *old = calloc(N, sizeof *old);
#pragma acc enter data copyin(old[0:4]) // NOTE "it has the memory of 'old'"
  free(old); // FAULT freed-while-mapped "'old'"
  int *young = malloc(N * sizeof *young);
  young[0] = young[1] = young[2] = young[3] = 0;
#pragma acc enter data copyin(young[0:4])
#pragma acc parallel loop copy(young[0:4])
  for (int i = 0; i < N; i++)
    young[0] = i; // FAULT race "'young[0]'"
#pragma acc serial copy(young[0:4]) async(1)
  young[1] = 1;
#pragma acc update device(young[1:2]) // FAULT missing-wait "'young[1]'"
#pragma acc wait
#pragma acc exit data delete(young[0:4])
  free(young);
}

/* The two functions have frames of one shape. */
__attribute__((noinline)) static void leaves_a_mapping(void) {
  int first[N] = {0};
#pragma acc enter data copyin(first)
#pragma acc parallel loop copy(first)
  for (int i = 0; i < N; i++)
    first[i] = i;
} // FAULT freed-while-mapped "'first'"

__attribute__((noinline)) static void meets_it(void) {
  int second[N] = {0};
#pragma acc enter data copyin(second)
#pragma acc parallel loop copy(second)
  for (int i = 0; i < N; i++)
    second[1] = i; // FAULT race "'second[1]'" "memory of 'first'"
#pragma acc exit data delete(second) finalize
}

static void freed_unseen(void) {
  void (*volatile release)(void *) = free;
  char *old = calloc(N, 9);
#pragma acc enter data copyin(old[0:8]) // FAULT freed-while-mapped "passed to" <the end of its life>={line 46}
  release(old);
  char *volatile young = malloc(N * 9);
  free(young);
}

int main(void) {
  heap_is_reused();
  leaves_a_mapping();
  meets_it();
  freed_unseen();
}
