// Every reduction operator on each shape of variable.
// also: -O1 -fsanitize=address
#include "check.h"
#include "shapes.h"

enum { N = 200 };

// Reduces into two elements, and compares with the same steps on the host.
#define CHECK_REDUCTION(operator, step, variable, first, last) \
  do { \
    int want_first = first = 6, want_last = last = 3; \
    for (int i = 0; i < N; i++) \
      step(want_first, i), step(want_last, N - i); \
    ACC(parallel loop reduction(operator : variable)) \
    for (int i = 0; i < N; i++) \
      step(first, i), step(last, N - i); \
    CHECK_EQ(first, want_first); \
    CHECK_EQ(last, want_last); \
  } while (0)

#define ADD(x, i) x += i
#define MULTIPLY(x, i) x *= (i) % 70 ? 1 : 2
#define MAX(x, i) x = x > (i) ? x : (i)
#define MIN(x, i) x = x < (i) + 1 ? x : (i) + 1
#define AND(x, i) x &= (i) | 2
#define OR(x, i) x |= (i) & 48
#define XOR(x, i) x ^= (i) * (i)
#define ALL(x, i) x = x && (i)
#define ANY(x, i) x = x || (i)

#define CHECK_SUM(...) CHECK_REDUCTION(+, ADD, __VA_ARGS__)
#define CHECK_EVERY_OPERATOR(...) \
  do { \
    CHECK_SUM(__VA_ARGS__); \
    CHECK_REDUCTION(*, MULTIPLY, __VA_ARGS__); \
    CHECK_REDUCTION(max, MAX, __VA_ARGS__); \
    CHECK_REDUCTION(min, MIN, __VA_ARGS__); \
    CHECK_REDUCTION(&, AND, __VA_ARGS__); \
    CHECK_REDUCTION(|, OR, __VA_ARGS__); \
    CHECK_REDUCTION(^, XOR, __VA_ARGS__); \
    CHECK_REDUCTION(&&, ALL, __VA_ARGS__); \
    CHECK_REDUCTION(||, ANY, __VA_ARGS__); \
  } while (0)

static void arrays(void) {
  int a[10] = {0}, grid[4][5] = {{0}};
  CHECK_SUM(a, a[0], a[9]);
  a[2] = a[7] = 55;
  CHECK_EVERY_OPERATOR(a [3:4], a[3], a[6]);
  CHECK(a[2] == 55 && a[7] == 55);
  CHECK_SUM(grid, grid[0][0], grid[3][4]);
  CHECK_SUM(grid[2], grid[2][0], grid[2][4]);
  CHECK_SUM(grid [1:2] [0:5], grid[1][0], grid[2][4]);
}

static void variable_length_arrays(void) {
  int n = 4, vla[n][n + 1];
  for (int j = 0; j < n; j++)
    FILL(i, n + 1, vla[j], 1);
  CHECK_EVERY_OPERATOR(vla, vla[0][0], vla[3][4]);
  CHECK_SUM(vla [2:2] [0:n + 1], vla[2][0], vla[3][4]);
  CHECK_EQ(vla[1][1], 1);
}

static void pointers(void) {
  int **table = new_table(4, 8), *p = table[3], *rows[2] = {table[1], table[2]};
  CHECK_SUM(p [0:8], p[0], p[7]);
  CHECK_SUM(p [5:3], p[5], p[7]);
  CHECK_SUM(table [0:4] [0:8], table[0][0], table[3][7]);
  CHECK_EVERY_OPERATOR(table [1:2] [3:4], table[1][3], table[2][6]);
  CHECK_SUM(rows [0:2] [2:2], rows[0][2], rows[1][3]);
  CHECK(table[1][1] == 101 && table[2][7] == 207);
  free_table(table, 4);
}

static void structs(void) {
  int row[4] = {0};
  struct totals {
    int x;
    struct {
      int a[4];
    } inner;
  } s = {0}, list[3] = {{0}}, *q = &s;
  struct {
    int *p;
  } holder = {row};
  CHECK_EVERY_OPERATOR(s, s.x, s.inner.a[3]);
  CHECK_SUM(list [1:2], list[1].x, list[2].inner.a[3]);
  CHECK_SUM(s.inner, s.inner.a[0], s.inner.a[3]);
  CHECK_SUM(q->inner.a [1:2], q->inner.a[1], q->inner.a[2]);
  CHECK_SUM(holder.p [1:3], holder.p[1], holder.p[3]);
}

static void members_of_different_types(void) {
  struct {
    signed char c;
    unsigned long u;
    float f;
  } high = {-100, 0, -100};
#pragma acc parallel loop reduction(max:high)
  for (int i = 1; i < 50; i++) {
    MAX(high.c, -i);
    MAX(high.u, -(unsigned long)i);
    MAX(high.f, -i);
  }
  CHECK(high.c == -1 && high.u == -1UL && high.f == -1);
}

static void elements_and_members(void) {
  int grid[3][3] = {{0}}, k = 2, *p = grid[0];
  struct {
    int scale, sum, count;
  } s = {3, 1, 0};
#pragma acc parallel loop reduction(+:grid[k][1], s.sum) reduction(max:p[k], s.count)
  for (int i = 0; i < N; i++) {
    grid[k][1]++;
    MAX(p[k], i);
    s.sum += s.scale;
    MAX(s.count, i + 1);
  }
  CHECK(grid[2][1] == N && grid[0][2] == N - 1);
  CHECK(s.sum == 3 * N + 1 && s.count == N && s.scale == 3);
}

static void empty_sections(void) {
  int *p = NULL, none = 0, count = 0;
#pragma acc parallel loop reduction(+:p[0:none], count)
  for (int i = 0; i < N; i++)
    none ? p[0]++ : count++;
  CHECK_EQ(count, N);
}

int main(void) {
  arrays();
  variable_length_arrays();
  pointers();
  structs();
  members_of_different_types();
  elements_and_members();
  empty_sections();
  return check_status();
}
