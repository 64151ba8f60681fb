// Today's side of the program, which shares data, queues and routines with each part.
#include "check.h"
#include "part.h"
#include <stdbool.h>
#include <string.h>

enum { N = 1000, SUM_BELOW_N = N * (N - 1) / 2, PER_BIN = N / BINS };

#pragma acc routine seq
long times_three(long value) { return 3 * value; }

static long data[N];

static void shares_the_runtime(const struct part *part) {
  const char *own = acc_get_property_string(0, acc_device_current, acc_property_driver);
  CHECK(strcmp(part->runtime(), own) == 0);
  CHECK(strcmp(own, "accgo runtime 1") != 0);
}

static void finds_data_that_the_part_mapped(const struct part *part) {
  bool is_sim = acc_get_device_type() == acc_device_sim;
  FILL(i, N, data, i);
  part->enter(data, N);
#pragma acc parallel loop present(data)
  for (int i = 0; i < N; i++)
    data[i] += 1;
  CHECK_EQ(data[5], is_sim ? 5 : 6);
  part->exit(data, N);
  CHECK_EACH(i, N, data[i], i + 1);
  CHECK_EQ(acc_is_present(data, sizeof data), !is_sim);
}

static void shares_reference_counts(const struct part *part) {
  FILL(i, N, data, i);
#pragma acc data copy(data)
  {
    part->enter(data, N);
    part->exit(data, N);
    CHECK(acc_is_present(data, sizeof data));
  }
}

static void reduces(const struct part *part) {
  long bins[BINS] = {0, 1, 2, 3};
#pragma acc data create(data)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      data[i] = i;
    CHECK_EQ(part->sum(data, N), SUM_BELOW_N);
    part->histogram(data, N, bins);
  }
  CHECK_EACH(i, BINS, bins[i], PER_BIN + i);
}

static void makes_private_copies(const struct part *part) {
  const long steps[BINS] = {10, 20, 30, 40};
  FILL(i, N, data, 1);
#pragma acc data copy(data)
  part->add_from_copies(data, N, steps);
  CHECK_EACH(i, N, data[i], 1 + steps[i % BINS] + i);
}

// The steps do not commute, so each must wait for the one before.
static void shares_queues(const struct part *part) {
  FILL(i, N, data, i);
#pragma acc data copyin(data)
  {
    part->scale_async(data, N, 2, 1);
#pragma acc parallel loop async(2) wait(1)
    for (int i = 0; i < N; i++)
      data[i] += 1;
    part->scale_async(data, N, 5, 2);
#pragma acc update self(data) async(2)
    part->wait(2);
    CHECK_EACH(i, N, data[i], (2 * i + 1) * 5);
  }
}

static void is_called_from_the_part(const struct part *part) {
  FILL(i, N, data, i);
#pragma acc data copy(data)
  part->triple(data, N);
  CHECK_EACH(i, N, data[i], 3 * i);
}

static void calls_routines_of_the_parts(void) {
#pragma acc parallel loop copyout(data)
  for (int i = 0; i < N; i++)
    data[i] = object_add_ten(archive_add_ten(library_add_ten(i)));
  CHECK_EACH(i, N, data[i], i + 30);
}

int main(void) {
  const struct part *parts[] = {&object_part, &archive_part, &library_part};
  for (int i = 0; i < 3; i++) {
    shares_the_runtime(parts[i]);
    finds_data_that_the_part_mapped(parts[i]);
    shares_reference_counts(parts[i]);
    reduces(parts[i]);
    makes_private_copies(parts[i]);
    shares_queues(parts[i]);
    is_called_from_the_part(parts[i]);
    printf("%s ", parts[i]->name);
  }
  calls_routines_of_the_parts();
  printf("on %s\n", acc_get_property_string(0, acc_device_current, acc_property_name));
  return check_status();
}
