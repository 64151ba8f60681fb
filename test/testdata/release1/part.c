// The code that release 1 compiled, with PART defined as object, archive or library.
#include "part.h"

#define JOIN(part, name) part##_##name
#define PREFIXED(part, name) JOIN(part, name)
#define QUOTE(part) #part
#define QUOTED(part) QUOTE(part)

static long ten = 10;
#pragma acc declare copyin(ten)

#pragma acc routine seq
long PREFIXED(PART, add_ten)(long value) { return value + ten; }

static const char *runtime(void) {
  return acc_get_property_string(0, acc_device_current, acc_property_driver);
}

static void enter_data(long *data, int n) {
#pragma acc enter data copyin(data[0 : n])
}

static void exit_data(long *data, int n) {
#pragma acc exit data copyout(data[0 : n])
}

static void scale_async(long *data, int n, long factor, int queue) {
#pragma acc parallel loop present(data[0 : n]) async(queue)
  for (int i = 0; i < n; i++)
    data[i] *= factor;
}

static void wait_for(int queue) {
#pragma acc wait(queue)
}

static long sum(const long *data, int n) {
  long total = 0;
#pragma acc parallel loop present(data[0 : n]) reduction(+ : total)
  for (int i = 0; i < n; i++)
    total += data[i];
  return total;
}

static void histogram(const long *data, int n, long bins[BINS]) {
#pragma acc parallel loop present(data[0 : n]) reduction(+ : bins[0 : BINS])
  for (int i = 0; i < n; i++)
    bins[data[i] % BINS]++;
}

// Adds steps[i % BINS] + i to each element, by way of a private array.
static void add_from_copies(long *data, int n, const long steps[BINS]) {
  long work[BINS];
#pragma acc parallel loop gang present(data[0 : n]) firstprivate(steps[0 : BINS]) private(work)
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
    for (int j = 0; j < BINS; j++)
      work[j] = steps[j] + i;
    data[i] += work[i % BINS];
  }
}

static void triple(long *data, int n) {
#pragma acc parallel loop present(data[0 : n])
  for (int i = 0; i < n; i++)
    data[i] = times_three(data[i]);
}

const struct part PREFIXED(PART, part) = {
    .name = QUOTED(PART),
    .runtime = runtime,
    .enter = enter_data,
    .exit = exit_data,
    .scale_async = scale_async,
    .wait = wait_for,
    .sum = sum,
    .histogram = histogram,
    .add_from_copies = add_from_copies,
    .triple = triple,
};
