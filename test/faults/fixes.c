// A fix has to be one that can be written where it says. The marks know this program's lines.
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

enum { N = 16 };
static volatile double sink;

static void scale(double *w) {
#pragma acc parallel loop present(w[0:N])
  for (int i = 0; i < N; i++)
    w[i] *= 2; // FAULT stale-device "' after line 42" <part>=a[7:1]
}

static void total(const double *q) {
  for (int i = 0; i < N; i++)
    sink += q[i]; // FAULT stale-host "update self(a[0:N])' before line 41"
}

/* An update before the call would come too early. */
static void write_then_read(double *v) {
#pragma acc serial present(v[0:N])
  v[1] = 7;
  sink = v[1]; // FAULT stale-host "self(v[<start>:<length>])' before line 24" <start>=1 <length>=1
}

static jmp_buf way_out;
static void dive(int depth) {
  if (depth == 0)
    longjmp(way_out, 1);
  dive(depth - 1);
  sink = depth;
}

static void under_other_names(double *a) {
  if (!setjmp(way_out))
    dive(40);
#pragma acc data copy(a[0:N])
  {
    scale(a);
    total(a); // NOTE "called from 'under_other_names'"
    a[7] = 3;
    scale(a); // NOTE "called from 'under_other_names'"
    write_then_read(a);
  }
}

static void in_host_loops(double *a) {
#pragma acc data copyin(a[0:N])
  for (int step = 0; step < 2; step++) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = -i - 1;
    for (int row = 0; row < 4; row++)
      for (int i = 0; i < 4; i++)
        sink += tan(a[4 * row + i]); // FAULT stale-host "before the loop at line 54"
  }
}

static void counters(int *list) {
  int count = 0, fill[2] = {0};
#pragma acc parallel loop copy(list[0:N])
  for (int i = 0; i < N; i++)
    list[count++] = i; // FAULT race "atomic capture" "'copy' clause"
#pragma acc parallel loop copy(list[0:N], fill)
  for (int i = 0; i < N; i++) {
    list[i] = fill[i % 2]; // FAULT race "atomic capture"
    fill[i % 2]++;
  }
#pragma acc parallel loop copy(list[0:N])
  for (int i = 1; i < N; i++)
    list[i] += list[i - 1] - 2 * list[i]; // FAULT race "read from another"
}

static void shallow_copies(double *a) {
  double *rows[2] = {a, a + 8};
#pragma acc parallel loop copy(rows[0:2])
  for (int i = 1; i < 2; i++)
    rows[i][2] = 1; // FAULT host-pointer "'rows[1][2]'" "'rows[0:2][0:<length>]' in place of" <length>=4
  struct {
    double *values;
  } one = {a}, many[2] = {{a + 1}, {a + 2}};
#pragma acc parallel loop copy(many)
  for (int i = 1; i < 2; i++)
    many[i].values[3] = 1; // FAULT host-pointer "'many[1].values[3]'" "each element" <length>=4
#pragma acc enter data copyin(one)
#pragma acc serial present(one)
  one.values[0] = 1; // FAULT host-pointer "add 'copyin(one.values[0:<length>])'" <length>=1
#pragma acc exit data delete(one)
}

static void newer_on_both_sides(void) {
  int both[2] = {0};
#pragma acc data copyin(both)
  {
#pragma acc serial
    both[0] = 1;
    both[1] = 2;
    sink = both[0]; // FAULT stale-host "would lose them" <part>=both[0:1]
  }
}

static void still_queued(void) {
  int result[1] = {0};
#pragma acc data copyin(result)
  {
#pragma acc serial async(4)
    result[0] = 1;
    sink = result[0]; // FAULT stale-host "update self(result) wait(4)"
#pragma acc wait
  }
}

static void one_of_several_in_a_clause(void) {
  int in[2] = {1, 2}, out[2] = {0};
#pragma acc serial copyin(in, out)
  out[0] = in[1];
  sink = out[0]; // FAULT stale-host "move 'out' from 'copyin'"
}

static void fill(int *values) {
  for (int i = 0; i < N; i++)
    values[i] = i + 1;
}

/* Before the construct, an update would undo each step. */
static void written_before_a_time_loop(void) {
  int state[N] = {0}, other[N] = {0};
#pragma acc data copy(state, other)
  {
    fill(state);
    for (int i = 0; i < N; i++)
      other[i] = 1;
    for (int step = 0; step < 3; step++) {
#pragma acc parallel loop
      for (int i = 0; i < N; i++) {
        state[i] += 1; // FAULT stale-device "update device(state)' after line"
        other[i] += 1; // FAULT stale-device "update device(other)' after the loop at line"
      }
    }
  }
  sink = state[1] + other[1];
}

int main(void) {
  written_before_a_time_loop();
  newer_on_both_sides();
  still_queued();
  one_of_several_in_a_clause();
  double a[N] = {1};
  under_other_names(a);
  in_host_loops(a);
  counters((int[N]){0});
  shallow_copies(a);
}
