// Each element of a private copy of a class is constructed once and destroyed once.
// also: -O0
#include "check.h"
#include <algorithm>
#include <array>

int made, copied, gone;
#pragma acc declare create(made, copied, gone)

static void bump(int &count) {
#pragma acc atomic
  count++;
}

struct Counted {
  int value = 7;
  Counted() { bump(made); }
  Counted(const Counted &other) : value(other.value + 100) { bump(copied); }
  ~Counted() { bump(gone); }
  void operator+=(int more) { value += more; }
};

static void start_counting() {
  made = copied = gone = 0;
#pragma acc update device(made, copied, gone)
}

static void stop_counting() {
#pragma acc update self(made, copied, gone)
  CHECK_EQ(gone, made + copied);
}

static void of_gangs() {
  Counted one, grid[2][3], *heap = new Counted[9];
  int out[4];
  one.value = heap[3].value = 1;
  start_counting();
#pragma acc parallel num_gangs(4) private(grid) firstprivate(one, heap[2 : 5])
#pragma acc loop gang
  for (int i = 0; i < 4; i++)
    out[i] = one.value + grid[i % 2][i % 3].value + heap[3].value;
  stop_counting();
  CHECK_EQ(made, 4 * 6);
  CHECK_EQ(copied, 4 * 6);
  CHECK_EACH(i, 4, out[i], 209);
  delete[] heap;
}

static void of_sections() {
  Counted cube[4][5][6], first[3], second[3], *rows[] = {first, second};
  int out = 0;
  start_counting();
#pragma acc serial private(cube[1 : 2][0 : 5][0 : 6], rows[0 : 2][1 : 2]) copy(out)
  out = cube[2][4][5].value + rows[1][2].value;
  stop_counting();
  CHECK_EQ(made, 2 * 5 * 6 + 2 * 2);
  CHECK_EQ(out, 14);
}

// How many threads share a loop is the device's choice.
static void of_loops() {
  Counted scratch;
  int out[8][40];
  start_counting();
#pragma acc parallel loop gang
  for (int i = 0; i < 8; i++) {
#pragma acc loop vector private(scratch)
    for (int j = 0; j < 40; j++) {
      scratch.value = i;
      scratch += j;
      out[i][j] = scratch.value;
    }
  }
  stop_counting();
  CHECK(made >= 8);
  CHECK_EACH(k, 8 * 40, out[k / 40][k % 40], k / 40 + k % 40);
}

static int value_of(const Counted &counted) { return counted.value; }

static void locals_and_temporaries() {
  int out[10];
  start_counting();
#pragma acc parallel loop
  for (int i = 0; i < 10; i++) {
    out[i] = value_of(Counted());
    for (int k = 0; k < 5; k++) {
      Counted local;
      if (k == 1)
        continue;
      if (k == 2)
        break;
      out[i] += value_of(Counted(local));
    }
  }
  stop_counting();
  CHECK_EQ(made, 10 * 4);
  CHECK_EQ(copied, 10);
  CHECK_EACH(i, 10, out[i], 114);
}

struct Moments {
  double mass = 0;
  long counts[2] = {};
};

// A number a + b * sqrt(2), whose product is not that of its members.
struct Surd {
  long a, b = 0;
  Surd(long whole = 0, long root = 0) : a(whole), b(root) {}
  void operator*=(const Surd &o) { *this = Surd(a * o.a + 2 * b * o.b, a * o.b + b * o.a); }
};

static void reductions() {
  Moments moments;
  Surd power(1);
  Counted total;
  start_counting();
#pragma acc parallel loop reduction(+ : moments, total) reduction(* : power)
  for (int i = 0; i < 6; i++) {
    moments.mass += i;
    moments.counts[i % 2]++;
    power *= Surd(1, 1);
    total += i;
  }
  stop_counting();
  CHECK_EQ(moments.mass, 15);
  CHECK_EQ(moments.counts[1], 3);
  CHECK_EQ(power.a, 99);
  CHECK_EQ(power.b, 70);
  CHECK_EQ(total.value, 22);
}

struct Residue {
  long value = 0;
  void operator+=(Residue other) { value = (value + other.value) % 7; }
};

struct Located {
  double value;
  int index;
  bool operator<(const Located &other) const { return value < other.value; }
};

static void own_operators() {
  Residue residue;
  Located least = {1e9, -1};
#pragma acc parallel loop reduction(+ : residue) reduction(min : least)
  for (int i = 0; i < 1000; i++) {
    residue += Residue{1};
    Located here = {1000.0 - i, i};
    if (here < least)
      least = here;
  }
  CHECK_EQ(residue.value, 1000 % 7);
  CHECK_EQ(least.index, 999);
}

// Its operator leaves a member alone, so the members cannot simply be added.
struct Labelled {
  int count = 0, label = 7;
  void operator+=(const Labelled &other) { count += other.count; }
};

static void operator_adds_some_members() {
  Labelled total;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < 1000; i++) {
    total.count++;
    total.label = i;
  }
  CHECK_EQ(total.count, 1000);
  CHECK_EQ(total.label, 7);
}

struct Largest {
  int value = 0, at = 0;
  bool operator>(const Largest &other) const { return value > other.value; }
};

static Largest operator+(Largest x, Largest y) { return x > y ? x : y; }
static Largest operator|(Largest x, Largest y) { return x + y; }

static void other_forms_of_operators() {
  Largest by_sum, by_union, by_order;
  std::array<Largest, 2> each;
  std::pair<int, int> least = {1000, 0};
#pragma acc parallel loop reduction(+ : by_sum, each) reduction(| : by_union) reduction(max : by_order) \
    reduction(min : least)
  for (int i = 0; i < 1000; i++) {
    Largest own = {i % 700, 1000 - i};
    by_sum = by_sum + own;
    by_union = by_union | own;
    each[i % 2] = each[i % 2] + own;
    if (own > by_order)
      by_order = own;
    least = std::min(least, {-own.value, i});
  }
  for (Largest got : {by_sum, by_union, by_order, each[1]})
    CHECK(got.value == 699 && got.at == 301);
  CHECK(least.first == -699 && least.second == 699);
}

int main() {
  other_forms_of_operators();
  operator_adds_some_members();
  of_gangs();
  of_sections();
  of_loops();
  locals_and_temporaries();
  reductions();
  own_operators();
  return check_status();
}
