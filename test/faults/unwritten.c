// Device memory that was never written.
#include <openacc.h>
#include <stdlib.h>

enum { N = 100 };
static volatile double sink;

static void create_for_copyin(void) {
  float x[N], y[N];
  for (int i = 0; i < N; i++)
    x[i] = y[i] = i;
#pragma acc parallel loop copy(y) \
    create(x) // NOTE "create(x)"
  for (int i = 0; i < N; i++)
    y[i] += x[i]; // FAULT never-written "'x[0]'" "from 'create' to a 'copyin' clause at line 13"
}

static void copyout_for_copy(void) {
  int total = 0;
#pragma acc parallel loop copyout(total) reduction(+:total) // FAULT never-written "'total'" "to a 'copy' clause"
  for (int i = 0; i < N; i++)
    total += i;
}

static void update_is_too_short(void) {
  double a[N];
#pragma acc data create(a)
  {
    for (int i = 0; i < N; i++)
      a[i] = i; // NOTE "written on the host"
#pragma acc update device(a[0:N - 1])
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] *= 2; // FAULT never-written "'a[99]'" "update device(a)"
  }
}

static void copyout_over_data(void) {
  double a[N];
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma acc parallel loop copyout(a[0:N]) // FAULT never-written "'a[50]'" "overwrites" <start>=0 <length>=N/2
  for (int i = 0; i < N / 2; i++)
    a[i] = 0;
}

static void copyout_over_nothing_that_is_then_read(void) {
  int *a = malloc(N * sizeof *a);
#pragma acc parallel loop copyout(a[0:N]) // FAULT never-written "'a[0]'"
  for (int i = 1; i < N; i++)
    a[i] = 0;
  sink = a[1];
  sink = a[0]; // NOTE "then read here"
  free(a);
}

static void from_acc_malloc(void) {
  long *memory = acc_malloc(N * sizeof *memory);
#pragma acc serial deviceptr(memory) copyout(sink)
  sink = memory[8]; // FAULT never-written "'memory[8]'" <source>=(long[N]){0} <bytes>=N*8
  acc_free(memory);
}

static double gravity;
#pragma acc declare create(gravity)

/* The device has only the value that the program starts with. */
static void declared(void) {
  double weight;
#pragma acc serial copyout(weight)
  weight = 2 * gravity; // FAULT stale-device "update device(gravity)"
  (void)weight;
}

static void downloads_by_routines(void) {
  int values[4] = {1, 2, 3, 4};
  acc_create(values, sizeof values);
  acc_copyout(values, sizeof values); // FAULT never-written "'values[0]'" <start>=0 <length>=4
  values[0] = values[1] = values[2] = values[3] = 1;
  int *memory = acc_malloc(sizeof values);
  acc_memcpy_to_device(memory, values, 8);
  acc_memcpy_from_device(values, memory, sizeof values); // FAULT never-written <bytes>=8
  acc_free(memory);
}

int main(void) {
  gravity = 9.8; // NOTE "written on the host"
  declared();
  create_for_copyin();
  copyout_for_copy();
  update_is_too_short();
  copyout_over_data();
  copyout_over_nothing_that_is_then_read();
  from_acc_malloc();
  downloads_by_routines();
}
