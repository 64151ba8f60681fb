// A GPU faults on a misaligned access, so no use of a packed member may assume its type's
// alignment.
// flags: -Wno-acc-implicit-reduction
// also: -O0 -g
#include "check.h"

enum { N = 200, SUM = N * (N - 1) / 2 };

struct inner {
  double x;
  int y;
};

struct __attribute__((packed)) record {
  char tag;
  struct inner in;
  double sum, row[4];
  int counts[80];
  double _Complex z;
  short half;
};

// The tag is aligned, and so no other member is.
static _Alignas(16) struct record one, many[N];

static void reset(void) {
  one = (struct record){.in = {2, 3}, .row = {1, 2, 3, 4}};
  for (int i = 0; i < N; i++)
    many[i] = (struct record){.in = {i, 1}, .row = {i}};
}

static double total(struct inner v) { return v.x + v.y; }
static struct inner member_of(const struct record *r) { return r->in; }
static struct record record_at(int i) { return (struct record){.in = {i, 2}}; }

static void by_value(void) {
  double passed[N], returned[N], chosen[N], temporary[N], assigned[N];
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    passed[i] = total(many[i].in);
    returned[i] = member_of(&many[i]).x;
    chosen[i] = total(i % 2 ? many[i].in : one.in);
    temporary[i] = total(record_at(i).in);
    assigned[i] = total(many[i].in = member_of(&one));
  }
  CHECK_EACH(i, N, passed[i], i + 1);
  CHECK_EACH(i, N, returned[i], i);
  CHECK_EACH(i, N, chosen[i], i % 2 ? i + 1 : 5);
  CHECK_EACH(i, N, temporary[i], i + 2);
  CHECK_EACH(i, N, assigned[i] + many[i].in.x, 7);
}

static void through_expressions(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    *(many[i].row + 1) = *many[i].row + (&many[i].in)->y;
    __imag__ many[i].z = *&many[i].in.x;
    many[i].z *= 2;
  }
  CHECK_EACH(i, N, many[i].row[1], i + 1);
  CHECK_EACH(i, N, __imag__ many[i].z, 2 * i);
}

static void reduced_across_gangs(void) {
#pragma acc parallel loop reduction(+ : one.sum, one.in, one.row[1 : 2], one.counts, one.z)
  for (int i = 0; i < N; i++) {
    one.sum += i;
    one.in.x += 1;
    one.row[1 + i % 2] += 1;
    one.counts[i % 80]++;
    one.z += 1;
  }
  CHECK(one.sum == SUM && one.in.x == N + 2 && one.z == N);
  CHECK(one.row[1] == 2 + N / 2 && one.row[2] == 3 + N / 2);
  CHECK_EACH(i, 80, one.counts[i], i < N % 80 ? 3 : 2);
#pragma acc parallel loop gang reduction(max : one.row) reduction(+ : one.half)
  for (int i = 0; i < N; i++) {
    one.half++;
#pragma acc loop vector
    for (int j = 0; j < 4; j++)
      one.row[j] = one.row[j] > i ? one.row[j] : i;
  }
  CHECK_EACH(j, 4, one.row[j], N - 1);
  CHECK_EQ(one.half, N);
}

#pragma acc routine vector
static void add_up(struct record *r) {
#pragma acc loop vector reduction(+ : r->sum)
  for (int j = 0; j < N; j++)
    r->sum += j;
}

static void reduced_within_gangs(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < 9; i++) {
#pragma acc loop vector reduction(+ : many[i].sum, many[i].in)
    for (int j = 0; j < N; j++) {
      many[i].sum += j;
      many[i].in.y++;
    }
#pragma acc loop seq reduction(+ : many[i].sum)
    for (int j = 0; j < N; j++)
      many[i].sum += j;
    add_up(&many[i]);
  }
  CHECK_EACH(i, 9, many[i].sum + many[i].in.y, 3 * SUM + N + 1);
}

static void reduced_with_no_clause(void) {
#pragma acc kernels
  for (int i = 0; i < N; i++)
    one.sum += many[i].in.x;
#pragma acc kernels
  for (int i = 0; i < one.in.y; i++)
    for (int j = 0; j < N; j++)
      many[i].sum += j;
  CHECK_EQ(one.sum, SUM);
  CHECK_EACH(i, 4, many[i].sum, i < 3 ? SUM : 0);
}

static void made_private(void) {
  double read[N], changed[N];
#pragma acc parallel loop firstprivate(one.in, one.row)
  for (int i = 0; i < N; i++)
    read[i] = total(one.in) + one.row[i % 4];
#pragma acc parallel loop gang num_gangs(N) firstprivate(one.in, one.row[1 : 2]) private(one.sum)
  for (int i = 0; i < N; i++) {
    one.sum = i;
    one.in.x += one.sum;
    one.row[2] += one.row[1];
    changed[i] = total(one.in) + one.row[2];
  }
  CHECK_EACH(i, N, read[i], 6 + i % 4);
  CHECK_EACH(i, N, changed[i], i + 10);
}

typedef long __attribute__((aligned(1))) loose_long;

static void updated_atomically(void) {
  _Alignas(8) struct {
    char tag;
    loose_long count;
  } loose = {0, 0};
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    loose_long *count = &loose.count;
#pragma acc atomic
    one.sum += i;
#pragma acc atomic
    *(one.counts + i % 2) += 1;
#pragma acc atomic
    ++*count;
#pragma acc atomic write
    many[i].half = 7;
  }
  CHECK(one.sum == SUM && one.counts[1] == N / 2 && loose.count == N);
  CHECK_EACH(i, N, many[i].half, 7);
}

static void cached_and_tiled(void) {
  double out[N][4];
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
#pragma acc cache(one.row[0 : 4])
#pragma acc loop vector
    for (int j = 0; j < 4; j++)
      out[i][j] = one.row[j];
  }
  CHECK_EACH(j, 4, out[N - 1][j], j + 1);
#pragma acc parallel loop tile(8, 8)
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < N; i++)
      out[i][j] = many[i].row[j];
  CHECK_EACH(i, N, out[i][0] + out[i][1], i);
}

int main(void) {
  void (*const tests[])(void) = {
      by_value,     through_expressions, reduced_across_gangs, reduced_within_gangs,
      made_private, updated_atomically,  cached_and_tiled,     reduced_with_no_clause,
  };
  for (unsigned i = 0; i < sizeof tests / sizeof *tests; i++) {
    reset();
    tests[i]();
  }
  return check_status();
}
