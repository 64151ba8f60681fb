// In exit data and update, a pointer with no section means the mapping that it points into.
// devices: sim omptarget nvidia
// flags: -Wno-acc-bare-pointer
#include "check.h"
#include <openacc.h>
#include <stdlib.h>

enum { N = 8 };

static void variable(void) {
  int *p = calloc(N, sizeof *p), *middle = p + 3;
#pragma acc enter data create(p[0:N])
#pragma acc update device(p)
#pragma acc parallel loop present(p)
  for (int i = 0; i < N; i++)
    p[i] += i;
#pragma acc update self(middle)
  CHECK_EACH(i, N, p[i], i);
#pragma acc parallel loop present(p)
  for (int i = 0; i < N; i++)
    p[i] *= 2;
#pragma acc exit data copyout(p)
  CHECK_EACH(i, N, p[i], 2 * i);
  CHECK(!acc_is_present(p, 1));
  free(p);
}

static void members(void) {
  int a[N] = {0}, b[N] = {0};
  struct {
    int *a, *b, *unused;
  } s = {a, b, NULL}, *p = &s;
#pragma acc enter data copyin(p[0:1], p->a[0:N], p->b[2:4])
#pragma acc parallel loop present(p[0:1])
  for (int i = 2; i < 6; i++)
    p->a[i] = p->b[i] = i;
#pragma acc update self(p->a)
  CHECK_EQ(a[5], 5);
#pragma acc exit data delete(p->a, p->unused) copyout(p->b)
  CHECK_EQ(b[5], 5);
  CHECK(!acc_is_present(a, 1) && !acc_is_present(b + 2, 1) && acc_is_present(p, sizeof *p));
#pragma acc exit data delete(p)
  CHECK(!acc_is_present(p, 1));
}

static void rows(void) {
  int first[N], second[N], *table[] = {first, second}, **a = table;
#pragma acc enter data create(a[0:2][0:N])
#pragma acc parallel loop present(a)
  for (int i = 0; i < N; i++)
    a[0][i] = a[1][i] = i;
#pragma acc exit data copyout(a)
  CHECK_EACH(i, N, first[i] + second[i], 2 * i);
  CHECK(a[1] == second && !acc_is_present(a, 1) && !acc_is_present(second, 1));
}

static void pointer_is_mapped_itself(void) {
  int data[N] = {0}, *p = data;
#pragma acc enter data copyin(data, p)
#pragma acc exit data delete(p)
  CHECK(acc_is_present(data, sizeof data) && !acc_is_present(&p, sizeof p));
#pragma acc exit data delete(data)
}

int main(void) {
  variable();
  members();
  rows();
  pointer_is_mapped_itself();
  return check_status();
}
