// accgo attaches the pointers that a region reads, but never replaces one that the program has set
// on the device.
// devices: sim nvidia
#include "check.h"
#include <openacc.h>
#include <stdlib.h>

enum { N = 64 };
struct vector {
  int n;
  double *v;
};

#pragma acc routine seq
static void bump(struct vector *s, int i) { s->v[i] += 1; }

static void read_member(struct vector *s) {
#pragma acc parallel loop present(s[0:1])
  for (int i = 0; i < N; i++)
    s->v[i] = i;
}

static void read_in_routine(struct vector *s) {
#pragma acc parallel loop present(s[0:1])
  for (int i = 0; i < N; i++)
    bump(s, i);
}

enum setter { BY_MEMCPY, BY_UPLOAD, BY_REGION };

// The host's own target is present too, so there is something to attach to.
static void set_to_other_memory(enum setter setter) {
  double decoy[N] = {0}, result[N];
  double *memory = acc_malloc(sizeof result);
  struct vector s = {N, decoy};
#pragma acc enter data copyin(decoy)
#pragma acc enter data copyin(s)
  read_member(&s);
#pragma acc update self(decoy)
  FILL(i, N, decoy, 0);
#pragma acc update device(decoy)
  if (setter == BY_MEMCPY) {
    acc_memcpy_to_device(&((struct vector *)acc_deviceptr(&s))->v, &memory, sizeof memory);
  } else if (setter == BY_UPLOAD) {
    s.v = memory;
#pragma acc update device(s)
    s.v = decoy;
  } else {
#pragma acc serial present(s) deviceptr(memory)
    s.v = memory;
  }
  read_member(&s);
  read_in_routine(&s);
  acc_memcpy_from_device(result, memory, sizeof result);
#pragma acc exit data copyout(decoy) delete(s)
  CHECK_EACH(i, N, result[i], i + 1);
  CHECK_EACH(i, N, decoy[i], 0);
  acc_free(memory);
}

static void many_queues(void) {
  struct vector s = {N, calloc(N, sizeof(double))};
  double *v = s.v;
#pragma acc enter data copyin(v[0:N])
#pragma acc enter data copyin(s)
  for (int queue = 0; queue < 8; queue++) {
#pragma acc parallel loop present(s) async(queue)
    for (int i = 8 * queue; i < 8 * queue + 8; i++)
      for (int k = 0; k < 2000; k++)
        s.v[i] = s.v[i] / 2 + 1;
  }
#pragma acc wait
#pragma acc exit data copyout(s, v[0:N])
  CHECK(s.v == v);
  CHECK_EACH(i, N, v[i], 2);
  free(v);
}

static void cursor_comes_back(void) {
  int slots[4] = {0};
  struct {
    int *next;
  } queue = {slots};
#pragma acc data copy(slots, queue)
  for (int t = 1; t <= 3; t++) {
#pragma acc serial
    *queue.next++ = t;
  }
  CHECK_EACH(i, 3, slots[i], i + 1);
  CHECK(queue.next == slots + 3);
}

static void swapped_on_both_sides(void) {
  double a[N] = {0}, b[N] = {0};
  struct {
    double *now, *next;
  } f = {a, b};
#pragma acc enter data copyin(f, f.now[0:N], f.next[0:N])
  for (int t = 0; t < 4; t++) {
#pragma acc parallel loop present(f)
    for (int i = 0; i < N; i++)
      f.next[i] = f.now[i] + 1;
    double *old = f.now;
    f.now = f.next, f.next = old;
#pragma acc serial present(f)
    {
      double *old = f.now;
      f.now = f.next, f.next = old;
    }
  }
#pragma acc exit data copyout(f.now[0:N]) delete(f.next[0:N], f)
  CHECK_EACH(i, N, a[i], 4);
}

static void target_is_mapped_anew(void) {
  double data[N];
  struct vector s = {N, data};
#pragma acc data copy(s)
  for (int round = 0; round < 3; round++) {
    void *taken = acc_malloc(sizeof data);
#pragma acc data copyout(data)
    read_member(&s);
    CHECK_EACH(i, N, data[i], i);
    acc_free(taken);
  }
  CHECK(s.v == data);
}

int main(void) {
  set_to_other_memory(BY_MEMCPY);
  set_to_other_memory(BY_UPLOAD);
  set_to_other_memory(BY_REGION);
  many_queues();
  cursor_comes_back();
  swapped_on_both_sides();
  target_is_mapped_anew();
  return check_status();
}
