// Loops keep their order where two accesses meet by a way that neither types nor names show.
// also: -O3 -march=native
#include "check.h"
#include <openacc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline)) static

enum { N = 400000, ROUNDS = 10 };

APART void divide(float *out, const int *divisor, int n) {
#pragma acc kernels num_gangs(8) copy(out[0:n])
  for (int i = 0; i < n; i++)
    out[i] = 8.0f / *divisor;
}

static void last_iteration_reuses_an_operand(void) {
  float *out = malloc(N * sizeof *out);
  for (int round = 0; round < ROUNDS; round++) {
    int *divisor = (int *)(out + N - 1);
    *divisor = 4;
    divide(out, divisor, N);
    CHECK_EACH(i, N, out[i], 2);
  }
  free(out);
}

APART void sum_rows(float *out, const int *length, int n) {
#pragma acc kernels num_gangs(8) copy(out[0:n])
  for (int i = 0; i < n; i++) {
    int sum = 0;
#pragma acc loop seq
    for (int j = 0; j < (*length & 1023); j++)
      sum += j;
    out[i] = sum;
  }
}

static void last_iteration_reuses_a_bound(void) {
  float *out = malloc(N * sizeof *out);
  for (int round = 0; round < ROUNDS; round++) {
    int *length = (int *)(out + N - 1);
    *length = 5;
    sum_rows(out, length, N);
    CHECK_EACH(i, N, out[i], 10);
  }
  free(out);
}

struct holder {
  long *restrict values;
};

APART void count_by_member(struct holder *holder, long *restrict *slot, int n) {
#pragma acc kernels num_gangs(8) copy(holder[0:1], holder->values[0:n])
  for (int i = 1; i < n; i++)
    holder->values[i] = (*slot)[i - 1] + 1;
}

APART void count_by_variable(long *restrict values, int n) {
  long *restrict *slot = &values;
#pragma acc kernels num_gangs(8) copy(values[0:n]) copyin(slot[0:1][0:n])
  for (int i = 1; i < n; i++)
    values[i] = (*slot)[i - 1] + 1;
}

static void one_restrict_pointer_by_two_paths(void) {
  struct holder holder = {calloc(N, sizeof(long))};
  count_by_member(&holder, &holder.values, N);
  CHECK_EACH(i, N, holder.values[i], i);
  FILL(i, N, holder.values, 0);
  count_by_variable(holder.values, N);
  CHECK_EACH(i, N, holder.values[i], i);
  free(holder.values);
}

static long chain[N + 1];

static void private_pointers_to_shared_memory(void) {
  long *pair[2], **ends = pair;
#pragma acc kernels loop num_gangs(8) private(ends[0:2]) copy(chain)
  for (int i = 0; i < N; i++) {
    ends[0] = chain + i;
    ends[1] = chain + i + 1;
    *ends[1] = *ends[0] + 1;
  }
  CHECK_EACH(i, N + 1, chain[i], i);
}

static void private_section_aimed_elsewhere(void) {
  long pair[2], *window = pair;
  FILL(i, N + 1, chain, 0);
#pragma acc kernels loop num_gangs(8) private(window[0:2]) copy(chain)
  for (int i = 0; i < N; i++) {
    if (i > 0)
      window = chain + i;
    else
      window[0] = 0;
    window[1] = window[0] + 1;
  }
  CHECK_EQ(chain[N], N - 1);
}

APART void gather(long *to, const long *from, unsigned long start, unsigned long size, long n) {
#pragma acc kernels num_gangs(8) copy(from[0:size])
  for (long i = 0; i < n; i++)
    to[i] = from[(start + i) % size] + 1;
}

// The sum passes the largest long, and each iteration reads what the one before it wrote.
static void subscript_that_overflows(void) {
  enum { THIRD = 1 << 19, SIZE = 3 * THIRD };
  static long ring[SIZE];
  gather(ring + THIRD, ring, (1UL << 63) - 1, SIZE, N);
  CHECK_EACH(i, N, ring[THIRD + i], i + 1);
}

struct options {
  int is_shifted, shift;
};

APART void mark(int *out, const struct options *options, int n) {
#pragma acc kernels num_gangs(8) copy(out[0:n]) copyin(options->is_shifted)
  for (int i = 0; i < n; i++) {
    if (options->is_shifted)
      out[i + options->shift] = 2;
    else
      out[i] = 1;
  }
}

static void struct_that_is_cut_short(void) {
  static int out[N];
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  mark(out, (struct options *)(pages + page - sizeof(int)), N);
  CHECK_EACH(i, N, out[i], 1);
  munmap(pages, 2 * page);
}

int main(void) {
  last_iteration_reuses_an_operand();
  last_iteration_reuses_a_bound();
  one_restrict_pointer_by_two_paths();
  private_pointers_to_shared_memory();
  private_section_aimed_elsewhere();
  subscript_that_overflows();
  // A device with its own memory would be sent the whole struct.
  if (acc_get_property(0, acc_get_device_type(), acc_property_shared_memory_support))
    struct_that_is_cut_short();
  return check_status();
}
