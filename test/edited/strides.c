// The sections of the arrays named even_* get a stride of 2, so that even_a[1:3] is elements 2, 4
// and 6.
#include "check.h"
#include <openacc.h>

enum { N = 3000, ROWS = 8 };
static long got[N], even_a[2 * N], even_b[2 * N];

// Copies that were too small would overlap.
static void private_sections(void) {
  long *even_p = even_b;
#pragma acc parallel loop gang private(even_a[1:N - 1], even_p[1:N - 1])
  for (int row = 0; row < ROWS; row++) {
#pragma acc loop seq
    for (int i = 1; i < N; i++) {
      even_a[2 * i] = row + i;
      even_p[2 * i] = 3 * i;
    }
    long sum = 0;
#pragma acc loop seq
    for (int i = 1; i < N; i++)
      sum += even_a[2 * i] + even_p[2 * i];
    got[row] = sum;
  }
  CHECK_EACH(row, ROWS, got[row], row * (N - 1) + 2L * N * (N - 1));
}

static void firstprivate_sections(void) {
  long *even_p = even_b;
  FILL(i, 2 * N, even_a, i);
  FILL(i, 2 * N, even_b, 10 * i);
#pragma acc parallel num_gangs(3) firstprivate(even_a[1:N - 1], even_p[1:N - 1])
#pragma acc loop gang
  for (int i = 1; i < N; i++)
    got[i] = ++even_a[2 * i] + even_p[2 * i];
  CHECK_EACH(i, N - 1, got[i + 1], 22 * (i + 1) + 1);
  CHECK_EACH(i, 2 * N, even_a[i], i);
}

static int is_in_section(long i) { return i == 2 || i == 4 || i == 6; }

static void updates(void) {
  int is_shared = acc_get_device_type() != acc_device_sim;
  FILL(i, 10, even_a, 1);
#pragma acc data copyin(even_a)
  {
    FILL(i, 10, even_a, 2);
#pragma acc update device(even_a[1:3])
#pragma acc parallel loop
    for (int i = 0; i < 10; i++) {
      got[i] = even_a[i];
      even_a[i] = 3;
    }
    CHECK_EACH(i, 10, got[i], is_shared || is_in_section(i) ? 2 : 1);
#pragma acc update self(even_a[1:3])
    CHECK_EACH(i, 10, even_a[i], is_shared || is_in_section(i) ? 3 : 2);
  }
}

int main(void) {
  private_sections();
  firstprivate_sections();
  updates();
  return check_status();
}
