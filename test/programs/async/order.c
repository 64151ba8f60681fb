// Every form of async and wait keeps the order that it promises (2.16).
#include "check.h"
#include <openacc.h>

enum { N = 20000 };
static unsigned a[N], b[N];

// The steps do not commute, so any change of order shows.
static void step(unsigned *p, unsigned digit, int queue) {
#pragma acc parallel loop present(p[0:N]) async(queue)
  for (int i = 0; i < N; i++)
    p[i] = p[i] * 10 + digit;
}

static void start(void) {
  FILL(i, N, a, 0);
  FILL(i, N, b, 0);
#pragma acc update device(a, b)
}

static void one_queue(void) {
  start();
  for (int digit = 1; digit <= 5; digit++)
    step(a, digit, 1000000);
#pragma acc update self(a) async(1000000)
#pragma acc wait(1000000)
  CHECK_EACH(i, N, a[i], 12345);
  CHECK(acc_async_test(1000000) && acc_async_test_all());
}

static void wait_clauses(void) {
  start();
  step(a, 1, 1);
  step(b, 2, 2);
#pragma acc kernels loop independent wait(1, 2) async(3)
  for (int i = 0; i < N; i++)
    a[i] = a[i] * 10 + b[i];
#pragma acc serial loop wait(queues: 3) async(0)
  for (int i = 0; i < N; i++)
    a[i] = a[i] * 10 + 3;
#pragma acc update self(a) wait
  CHECK_EACH(i, N, a[i], 123);
}

static void wait_directives(void) {
  int number = acc_get_device_num(acc_get_device_type());
  start();
  step(a, 1, 1);
#pragma acc wait(1) async(2)
  step(a, 2, 2);
#pragma acc wait async(3)
  step(a, 3, 3);
#pragma acc wait(devnum: number: queues: 3) async(4) if(number >= 0)
  step(a, 4, 4);
#pragma acc wait(devnum: number: 4, 77)
  step(a, 5, 5);
#pragma acc wait
#pragma acc update self(a)
  CHECK_EACH(i, N, a[i], 12345);
}

static void wait_routines(void) {
  int number = acc_get_device_num(acc_get_device_type());
  start();
  step(a, 1, 1);
  acc_wait_async(1, 2);
  step(a, 2, 2);
  acc_wait_all_async(3);
  step(a, 3, 3);
  acc_wait_device_async(3, 4, number);
  step(a, 4, 4);
  acc_wait_all_device_async(5, number);
  step(a, 5, 5);
  acc_wait_device(5, number);
  CHECK(acc_async_test_device(5, number));
  step(a, 6, 6);
  acc_wait_all_device(number);
  CHECK(acc_async_test_all_device(number));
  step(a, 7, 7);
  acc_async_wait(7);
  step(a, 8, 8);
  acc_async_wait_all();
  step(a, 9, acc_async_sync);
  acc_update_self(a, sizeof a);
  CHECK_EACH(i, N, a[i], 123456789);
}

static void wait_any(void) {
  int queues[3] = {acc_async_sync, 4, acc_async_sync};
  start();
  step(a, 1, 4);
  CHECK_EQ(acc_wait_any(3, queues), 1);
  CHECK(acc_async_test(4));
  CHECK_EQ(acc_wait_any(1, queues), -1);
  CHECK_EQ(acc_wait_any_device(0, queues, 0), -1);
}

static void default_queue(void) {
  int initial = acc_get_default_async();
  start();
#pragma acc set default_async(6)
  CHECK_EQ(acc_get_default_async(), 6);
  step(a, 1, 6);
#pragma acc parallel loop async
  for (int i = 0; i < N; i++)
    a[i] = a[i] * 10 + 2;
  step(a, 3, acc_async_noval);
#pragma acc update self(a) wait(6)
  CHECK_EACH(i, N, a[i], 123);
  acc_set_default_async(acc_async_default);
  CHECK_EQ(acc_get_default_async(), initial);
}

static void data_directives(void) {
  static unsigned c[N];
#pragma acc enter data copyin(c) async(1)
  step(c, 1, 1);
#pragma acc exit data copyout(c) wait(1) async(2)
#pragma acc data copy(c) wait(2) async(3)
  step(c, 2, 3);
#pragma acc parallel loop copy(c) async(3)
  for (int i = 0; i < N; i++)
    c[i] = c[i] * 10 + 3;
  acc_wait(3);
  CHECK_EACH(i, N, c[i], 123);
}

static void reduction_arrives_with_the_queue(void) {
  long sum = 0;
#pragma acc parallel loop reduction(+:sum) async(1)
  for (int i = 0; i < N; i++)
    sum += 2;
#pragma acc wait(1)
  CHECK_EQ(sum, 2 * N);
}

int main(void) {
  acc_create(a, sizeof a), acc_create(b, sizeof b);
  start();
  one_queue();
  wait_clauses();
  wait_directives();
  wait_routines();
  wait_any();
  default_queue();
  data_directives();
  reduction_arrives_with_the_queue();
  return check_status();
}
