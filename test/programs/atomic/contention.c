// Atomic constructs on each scalar type lose no update when gangs compete.
// env: ACC_NUM_CORES=4
#include "check.h"
#include <complex.h>
#include <pthread.h>

enum { N = 100001 };

#define CHECK_TYPE(T) \
  do { \
    T up = 0, down = 0, flips = 1, written = 0, seen[1]; \
    ACC(parallel loop num_gangs(16) copy(up, down, flips, written)) \
    for (int i = 0; i < N; i++) { \
      T old; \
      ACC(atomic) \
      up += 1; \
      ACC(atomic capture) \
      old = down = down - 2; \
      ACC(atomic) \
      flips = 3 - flips; \
      ACC(atomic write) \
      written = 9; \
      ACC(atomic read) \
      old = written; \
      if (i == 0) \
        seen[0] = old; \
    } \
    CHECK(up == (T)N && down == (T)(-2 * N) && flips == 2 && seen[0] == 9); \
  } while (0)

static void integers(void) {
  CHECK_TYPE(signed char);
  CHECK_TYPE(unsigned short);
  CHECK_TYPE(int);
  CHECK_TYPE(unsigned long);
  CHECK_TYPE(__int128);
}

static void floating(void) {
  CHECK_TYPE(float);
  CHECK_TYPE(double);
  CHECK_TYPE(WIDEST);
  CHECK_TYPE(float complex);
  CHECK_TYPE(double complex);
  CHECK_TYPE(WIDEST complex);
}

static void beside_plain_stores(void) {
  struct {
    unsigned char count, own[3];
  } s[N / 100] = {{0}};
#pragma acc parallel loop
  for (int i = 0; i < N / 100 * 3; i++) {
#pragma acc atomic
    s[i / 3].count += 2;
    s[i / 3].own[i % 3] = 1;
  }
  CHECK_EACH(i, N / 100, s[i].count + s[i].own[0] + s[i].own[2], 8);
}

static void booleans(void) {
  _Bool odd = 0, any = 0;
#pragma acc parallel loop copy(odd, any)
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    odd ^= 1;
#pragma acc atomic
    any += 2;
  }
  CHECK(odd == 1 && any == 1);
}

static void bit_fields(void) {
  struct {
    unsigned low : 7, high : 20;
  } s = {0, 0};
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    s.low++;
#pragma acc atomic
    s.high += 2;
  }
  CHECK_EQ(s.low, N % 128);
  CHECK_EQ(s.high, 2 * N);
}

static void pointers(void) {
  static int slots[N];
  struct {
    int *next;
  } cursor;
#pragma acc data copy(slots) create(cursor)
  {
#pragma acc serial
    cursor.next = slots;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
      int *mine;
#pragma acc atomic capture
      mine = cursor.next++;
      ++*mine;
    }
  }
  CHECK_EACH(i, N, slots[i], 1);
}

static void exchanges_lose_no_value(void) {
  long slot = 0, sum = 0;
#pragma acc parallel loop copy(slot) reduction(+:sum)
  for (int i = 1; i <= N; i++) {
    long old;
#pragma acc atomic capture
    {
      old = slot;
      slot = i;
    }
    sum += old;
  }
  CHECK_EQ(sum + slot, (long)N * (N + 1) / 2);
}

#pragma acc routine seq
static void count_in(int *bin) {
#pragma acc atomic
  ++*bin;
}

static void histogram_in_vector_lanes(void) {
  int bins[2] = {0};
#pragma acc parallel loop gang vector
  for (int i = 0; i < N; i++)
    count_in(&bins[i % 2]);
  CHECK(bins[0] == N / 2 + 1 && bins[1] == N / 2);
}

static void *count_on_the_host(void *bin) {
  for (int i = 0; i < N; i++)
    count_in((int *)bin);
  return NULL;
}

static void host_threads(void) {
  int bin = 0;
  pthread_t other;
  pthread_create(&other, NULL, count_on_the_host, &bin);
  count_on_the_host(&bin);
  pthread_join(other, NULL);
  CHECK_EQ(bin, 2 * N);
}

int main(void) {
  integers();
  floating();
  beside_plain_stores();
  booleans();
  bit_fields();
  pointers();
  exchanges_lose_no_value();
  histogram_in_vector_lanes();
  host_threads();
  return check_status();
}
