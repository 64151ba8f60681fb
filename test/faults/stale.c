// Reads of data whose newer value is on the other side.
#include <openacc.h>
#include <stdlib.h>

enum { N = 100 };
static volatile double sink;

static void no_update_self(double *a) {
#pragma acc data copy(a[0:N]) // NOTE "copy(a[0:N])"
  {
#pragma acc parallel loop
    for (int i = 10; i < N; i++)
      a[i] = i; // NOTE "written on the device"
    for (int i = 0; i < N; i++)
      sink = a[i]; // FAULT stale-host "'a[10]'" "update self(a[0:N])"
  }
}

static void no_update_device(double *a) {
#pragma acc enter data copyin(a[0:N]) // NOTE "copyin(a[0:N])"
  a[7] = -1; // NOTE "written on the host"
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++)
    sum += a[i]; // FAULT stale-device "'a[7]'" "update device(a[0:N])"
#pragma acc exit data delete(a[0:N])
}

static void no_copyout(double *a) {
#pragma acc parallel loop copyin(a[0:N]) // NOTE "copyin(a[0:N])"
  for (int i = 0; i < N; i++)
    a[i] = -2; // NOTE
  sink = a[3]; // FAULT stale-host "'a[3]'" "from 'copyin' to a 'copy' clause"
}

static void deleted(double *a) {
#pragma acc enter data create(a[0:N])
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = -3;
#pragma acc exit data delete(a[0:N]) // NOTE "deleted it"
#pragma acc serial copyin(a[0:N]) copyout(sink)
  sink = a[4]; // FAULT stale-host "'a[4]'" "update self(a[0:N])"
}

static void halo_is_one_short(void) {
  static int grid[10][20];
#pragma acc data copy(grid)
  {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < 10; i++)
      for (int j = 0; j < 20; j++)
        grid[i][j] = 1;
#pragma acc update self(grid[8:1][0:19])
    for (int j = 0; j < 20; j++)
      sink = grid[8][j]; // FAULT stale-host "'grid[8][19]'"
  }
}

static void each_copy_overwrites_newer_data(void) {
  int up[4] = {0}, down[4] = {0};
#pragma acc data copy(up, down)
  {
#pragma acc serial
    up[1] = 1;
    down[2] = 1;
#pragma acc update device(up) // NOTE "copied the host's older value"
  }
  sink = up[1];   // FAULT stale-host "'up[1]'" "overwritten" <part>=up[1:1]
  sink = down[2]; // FAULT stale-device "'down[2]'" "overwritten" <part>=down[2:1]
}

static void scalar_passed_by_value(double *a) {
  int scale = 1;
#pragma acc enter data copyin(scale)
#pragma acc serial present(scale)
  scale = 2;
#pragma acc parallel loop copyout(a[0:N]) firstprivate(scale) // FAULT stale-host "'scale'"
  for (int i = 0; i < N; i++)
    a[i] = scale;
#pragma acc exit data delete(scale)
}

static void members_and_rows(int width) {
  struct body {
    char tag;
    float position[3];
  } bodies[4] = {0};
  short first[3] = {0}, second[3] = {0}, *rows[2] = {first, second}, **table = rows;
  double (*plate)[width] = calloc(3, sizeof *plate);
#pragma acc serial copyin(bodies, table[0:2][0:3], plate[0:3][0:width])
  bodies[2].position[1] = table[1][2] = plate[2][3] = 1;
  sink = bodies[2].tag + bodies[2].position[0] + second[1];
  sink = bodies[2].position[1]; // FAULT stale-host "'bodies[2].position[1]'"
  sink = second[2];             // FAULT stale-host "'table[1][2]'"
  sink = plate[2][3];           // FAULT stale-host "'plate[2][3]'"
  free(plate);
}

static void by_library_routines(double *values) {
  acc_copyin(values, N * sizeof *values); // NOTE "acc_copyin"
#pragma acc serial present(values[0:N])
  values[5] = -4;
  sink = values[5]; // FAULT stale-host "'values[5]'" <start>=0 <length>=N
  acc_delete(values, N * sizeof *values);
}

static int setting = 1;
#pragma acc declare copyin(setting) // NOTE "copyin(setting)"

static void declared(void) {
#pragma acc serial copyout(sink)
  sink = setting; // FAULT stale-device "'setting'"
}

static void region_on_the_host(double *a) {
#pragma acc data copy(a[0:N])
  {
#pragma acc serial
    a[6] = -5;
#pragma acc serial if(0) copyout(sink)
    sink = a[6]; // FAULT stale-host "'a[6]'"
  }
}

int main(void) {
  setting = 2; // NOTE "written on the host"
  void (*const cases[])(double *) = {no_update_self,    no_update_device,       no_copyout,
                                     deleted,           scalar_passed_by_value, by_library_routines,
                                     region_on_the_host};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    double *a = calloc(N, sizeof *a);
    cases[i](a);
    free(a);
  }
  halo_is_one_short();
  each_copy_overwrites_newer_data();
  members_and_rows(5);
  declared();
}
