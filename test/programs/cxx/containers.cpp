// Containers of containers, of bits, and with subscripts that give no range.
// flags: -std=c++20
// also: -O0 -g
#include "check.h"
#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

enum { ROWS = 3, N = 70 };
using Row = std::vector<double>;

static void one_row_at_a_time() {
  std::vector<Row> rows(ROWS, Row(N, 1));
  for (int k = 1; k < ROWS; k++) {
#pragma acc parallel loop
    for (size_t j = 0; j < rows[k].size(); j++)
      rows[k][j] += rows[k - 1][j];
  }
  CHECK_EACH(k, ROWS, rows[k][N - 1], k + 1);
}

static void rows_in_clauses() {
  std::array<Row, 2> both = {Row(N, 1), Row(N)};
  for (int k = 0; k < 2; k++) {
#pragma acc enter data copyin(both[k][0 : N])
  }
  for (unsigned step = 0; step < 3; step++) {
#pragma acc parallel loop present(both[step % 2], both[1 - step % 2][0 : N])
    for (int j = 0; j < N; j++)
      both[1 - step % 2][j] = 2 * both[step % 2][j];
  }
#pragma acc exit data delete (both[0]) copyout(both[1])
  CHECK_EACH(j, N, both[1][j], 8);
}

static void rows_that_are_present() {
  std::vector<Row> rows = {Row(2, 1), Row(5, 1), Row(N, 1)};
  double sums[ROWS];
  for (int k = 0; k < ROWS; k++) {
#pragma acc enter data copyin(rows[k])
  }
#pragma acc parallel loop
  for (int k = 0; k < ROWS; k++) {
    sums[k] = 100 * rows[k].size();
    for (double element : rows[k])
      sums[k] += element;
  }
  for (int k = 0; k < ROWS; k++) {
#pragma acc exit data delete (rows[k])
  }
  CHECK_EACH(k, ROWS, sums[k], 101 * rows[k].size());
}

static void rows_that_are_attached() {
  std::vector<Row> rows = {Row(2, 1), Row(5, 1), Row(N, 1)};
  double sums[ROWS];
#pragma acc enter data copyin(rows)
  for (int k = 0; k < ROWS; k++) {
#pragma acc enter data copyin(rows[k][0 : 2])
  }
#pragma acc parallel loop present(rows)
  for (int k = 0; k < ROWS; k++)
    sums[k] = rows[k].size() + rows[k][1]++;
  for (int k = 0; k < ROWS; k++) {
#pragma acc exit data copyout(rows[k][0 : 2])
  }
#pragma acc exit data copyout(rows)
  CHECK(sums[0] == 3 && sums[1] == 6 && sums[2] == N + 1);
  CHECK(rows[2].size() == N && rows[2][1] == 2);
}

static void gathers(std::span<const int> order) {
  Row from(N), to(N, -1);
  FILL(i, N, from, i);
#pragma acc parallel loop
  for (size_t i = 0; i < order.size(); i++)
    to[order[i]] = from[order[order[i]]];
  CHECK(to[0] == 2 && to[1] == 0 && to[2] == 1 && to[3] == -1);
}

static void bits() {
  std::vector<bool> flags(N);
  flags[3] = flags[N - 1] = true;
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (size_t i = 0; i < flags.size(); i++)
    sum += flags[i] ? i : 0;
  CHECK_EQ(sum, N + 2);
#pragma acc data copy(flags)
#pragma acc kernels
  for (int i = 0; i < N; i++)
    flags[i] = !flags[i];
  CHECK_EACH(i, N, flags[i], i != 3 && i != N - 1);
}

static void strings() {
  std::string word = "cab", alphabet = "abcdefghijklmnopqrstuvwxyz";
#pragma acc data copyin(word)
  {
#pragma acc parallel loop
    for (size_t i = 0; i < word.size(); i++)
      word[i] = alphabet['z' - word[i]];
#pragma acc update self(word)
    CHECK(word == "xzy");
  }
}

struct Stack {
  Row top = Row(3, 1), other = Row(5, 2);
};

static void resized_by_a_region() {
  Stack stack;
  size_t size;
#pragma acc data copy(stack, stack.top, stack.other)
  {
#pragma acc serial
    {
      stack.top.swap(stack.other);
      stack.top.pop_back();
    }
#pragma acc serial copyout(size)
    size = stack.top.size();
  }
  CHECK_EQ(size, 4);
  CHECK(stack.top == Row(4, 2) && stack.other == Row(3, 1) && stack.top.capacity() == 5);
}

static void owners_swapped_by_a_region() {
  auto first = std::make_unique<int[]>(2), second = std::make_unique<int[]>(2);
  second[0] = 1;
#pragma acc serial copy(first[0 : 2], second[0 : 2])
  {
    std::swap(first, second);
    first[1] = 2;
  }
  CHECK(first[0] == 1 && first[1] == 2 && second[1] == 0);
}

static Row table(N, 2);
static double look_up(int i) { return table[i]; }

struct Counts {
  int count = N, seen[N] = {};
  void fill(double *out) {
#pragma acc parallel loop
    for (int i = 0; i < count; i++)
      seen[i] = out[i] = look_up(i);
  }
  void clear(Row &row) const {
#pragma acc kernels
    for (int i = 0; i < count; i++)
      row[i] = 0;
  }
};

static void members_give_ranges() {
  Row row(N);
  Counts().fill(row.data());
  CHECK_EACH(i, N, row[i], 2);
  static constexpr Counts in_read_only_memory;
  in_read_only_memory.clear(row);
  CHECK_EACH(i, N, row[i], 0);
}

static void add_last(double *x, const double &last, double &first) {
#pragma acc kernels
  {
    for (int i = 0; i < N - 1; i++)
      x[i] += last;
    x[N - 1] = 0;
    first++;
  }
}

static void references_to_elements() {
  Row x(N, 2);
  add_last(x.data(), x[N - 1], x[0]);
  CHECK_EACH(i, N, x[i], i == 0 ? 5 : i < N - 1 ? 4 : 0);
}

static void extent_in_the_type(const int *order) {
  double values[ROWS] = {};
  std::span<double, ROWS> view(values);
#pragma acc parallel loop copyout(view)
  for (int i = 0; i < ROWS; i++)
    view[i] = i;
#pragma acc parallel loop
  for (int i = 0; i < ROWS; i++)
    view[order[i]] += 1;
  CHECK_EACH(i, ROWS, view[i], i + 1);
}

static void deleter_is_a_pointer() {
  std::unique_ptr<int[], void (*)(int *)> owner(new int[N],
                                                [](int *elements) { delete[] elements; });
#pragma acc parallel loop copyout(owner[0 : N])
  for (int i = 0; i < N; i++)
    owner[i] = i;
  CHECK_EACH(i, N, owner[i], i);
}

static void derived_from_a_container() {
  struct Field : Row {
    Field() : Row(N) {}
  } whole, part;
#pragma acc parallel loop copyout(whole, part.data()[0 : N])
  for (int i = 0; i < N; i++)
    whole[i] = part[i] = i;
  CHECK_EACH(i, N, whole[i] + part[i], 2 * i);
}

static void resized_in_a_queue() {
  std::vector<int> stack = {1, 2, 4};
  int sum = 0;
#pragma acc data copy(stack, sum)
  {
#pragma acc serial async
    stack.pop_back();
#pragma acc serial async
    for (int each : stack)
      sum += each;
#pragma acc wait
  }
  CHECK_EQ(sum, 3);
}

int main() {
  one_row_at_a_time();
  rows_in_clauses();
  rows_that_are_present();
  rows_that_are_attached();
  static const int order[] = {2, 0, 1};
  gathers(order);
  bits();
  strings();
  resized_by_a_region();
  owners_swapped_by_a_region();
  members_give_ranges();
  references_to_elements();
  extent_in_the_type(order);
  deleter_is_a_pointer();
  derived_from_a_container();
  resized_in_a_queue();
  return check_status();
}
