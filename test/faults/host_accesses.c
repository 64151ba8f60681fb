// Every way in which the host touches memory counts, in files with and without directives.
// with: host_accesses_plain.c
// also: -O3 -march=native -D_FORTIFY_SOURCE=2 -flto
#include "host_accesses.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile double sink;

static void change_on_device(double *a) {
#pragma acc parallel loop present(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] += i + 1;
}

static int by_value(struct record r) { return r.count; }

static void reads(double *a, FILE *file) {
  double copy[N];
  change_on_device(a);
  memcpy(copy, a + 2, sizeof *a * 8); // FAULT stale-host "'a[2]'"
  change_on_device(a);
  fwrite(a + 3, sizeof *a, 4, file);  // FAULT stale-host "'a[3]'"
  change_on_device(a);
  sink = copy[0] + sum_of(a + 4, N - 4);
  double seen;
  change_on_device(a);
  __atomic_load(&a[5], &seen, __ATOMIC_RELAXED); // FAULT stale-host "'a[5]'"

  struct record records[2] = {0};
  char text[8] = "host";
#pragma acc data copy(records, text)
  {
#pragma acc serial
    records[1].count = text[1] = 'x';
    struct record other = records[1]; // FAULT stale-host "'records[1].count'"
    sink = other.count + by_value(records[0]);
    sink = by_value(records[1]); // SAME
    fprintf(file, "%d %s\n", 1, text); // FAULT stale-host "'text[1]'"
  }
}

static void writes(double *a, FILE *file) {
  change_on_device(a);
#pragma acc update self(a[0:N])
  rewind(file);
  sink = fread(a + 10, sizeof *a, 2, file); // NOTE "written on the host"
  memset(a + 20, 0, sizeof *a);
  sscanf("-1", "%lf", &a[30]);
  clear(a + 40, 32);
  double sum = 0;
#pragma acc serial present(a[0:N]) copy(sum)
  {
    sum += a[9] + a[12] + a[21] + a[31] + a[39] + a[72];
    sum += a[11]; // FAULT stale-device "'a[11]'"
    sum += a[20]; // SAME
    sum += a[30]; // SAME
    sum += a[71]; // SAME
  }
  clear(a + 80, 1);
#pragma acc serial present(a[0:N]) copy(sum)
  sum += a[80]; // FAULT stale-device "'a[80]'"
  sscanf("-1", "%lf", &a[90]); // NOTE "written on the host"
#pragma acc serial present(a[0:N]) copy(sum)
  sum += a[90]; // FAULT stale-device "'a[90]'"
}

static void assignment(void) {
  struct record record = {0}, other = {.count = 3};
#pragma acc enter data copyin(record)
  record = other; // NOTE "written on the host"
#pragma acc serial copyout(sink)
  sink = record.count; // FAULT stale-device "'record.count'"
#pragma acc exit data delete(record)
}

int main(void) {
  double *a = calloc(N, sizeof *a);
  FILE *file = tmpfile();
#pragma acc data copyin(a[0:N])
  {
    reads(a, file);
    writes(a, file);
  }
  assignment();
  free(a);
}
