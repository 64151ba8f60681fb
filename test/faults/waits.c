// Data that unfinished async work uses.
#include <openacc.h>
#include <stdlib.h>

enum { N = 100 };
static volatile double sink;
static int a[N], b[N];

static void read_before_download(void) {
#pragma acc parallel loop copyout(a) async(1) // NOTE "queued by"
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma acc wait(2)
  sink = a[3]; // FAULT missing-wait "'a[3]'" "wait(1)"
#pragma acc wait(1)
  sink = a[3];
}

static void write_before_upload(void) {
#pragma acc enter data copyin(a) async(2) // NOTE "queued by"
  sink = a[4];
  a[4] = 0; // FAULT missing-wait "'a[4]'" "wait(2)"
#pragma acc exit data delete(a) wait
}

static void reduction_result(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+:sum) async
  for (int i = 0; i < N; i++)
    sum += i;
  sink = sum; // FAULT missing-wait "'sum'"
#pragma acc wait
}

static void two_queues(void) {
#pragma acc data create(a, b)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      a[i] = i; // NOTE "written here"
#pragma acc parallel loop async(2)
    for (int i = 0; i < N; i++)
      b[i] = a[i]; // FAULT missing-wait "'a[0]'" "wait(1)"
#pragma acc update self(b[5:5]) // FAULT missing-wait "'b[5]'" "wait(2)"
#pragma acc wait
  }
}

static void region_ends_too_soon(void) {
#pragma acc data copyout(a) // FAULT missing-wait "'a[0]'" "before the end of the 'data'"
  {
#pragma acc parallel loop async(3)
    for (int i = 0; i < N; i++)
      a[i] = -i;
  }
#pragma acc wait
}

static void freed_before_download(void) {
  int *c = malloc(N * sizeof *c);
#pragma acc serial copyout(c[0:1]) async(1)
  c[0] = 1;
  free(c); // FAULT missing-wait "'c[0]'"
#pragma acc wait
}

static void bare_async_is_not_queue_0(void) {
#pragma acc serial copyout(a[0:1]) async
  a[0] = 1;
#pragma acc wait(0)
  sink = a[0]; // FAULT missing-wait "the default queue" "acc wait' before"
#pragma acc wait
#pragma acc serial copyout(a[0:1]) async(0)
  a[0] = 2;
  acc_wait(acc_async_noval);
  sink = a[0]; // FAULT missing-wait "queue 0" "wait(0)"
#pragma acc wait
}

int main(void) {
  bare_async_is_not_queue_0();
  read_before_download();
  write_before_upload();
  reduction_result();
  two_queues();
  region_ends_too_soon();
  freed_before_download();
}
