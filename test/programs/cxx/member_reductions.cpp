// A class with no operator of its own is reduced by the operators of its members and bases.
// also: -DGANGS=1
// also: -DGANGS=3 -O0 -std=c++11
#include "check.h"
#include <array>

#ifndef GANGS
#define GANGS 8
#endif

enum { N = 1000 };

struct Residue {
  long value = 0;
  void operator+=(Residue other) { value = (value + other.value) % 7; }
};

namespace {
template <class T> struct Largest {
  T value = 0;
  friend Largest operator+(Largest x, Largest y) { return x.value > y.value ? x : y; }
};
} // namespace

struct Tally {
  int count = 0, bits : 12;
  Residue one, grid[2][2];
  struct {
    double sum;
    std::array<Largest<short>, 2> each;
  } inner;
};

static void members_at_any_depth() {
  Tally tally = {}, several[3] = {}, *section = several;
  std::array<Tally, 2> wrapped = {};
#pragma acc parallel loop num_gangs(GANGS) reduction(+ : tally, section[1 : 2], wrapped)
  for (int i = 0; i < N; i++)
    for (Tally *t : {&tally, &section[2], &wrapped[1]}) {
      Largest<short> own;
      own.value = i % 700;
      t->count++;
      t->bits++;
      t->one.value = (t->one.value + 1) % 7;
      t->grid[1][i % 2].value = (t->grid[1][i % 2].value + 2) % 7;
      t->inner.sum += 0.5;
      t->inner.each[1] = t->inner.each[1] + own;
    }
  for (const Tally &t : {tally, several[2], wrapped[1]}) {
    CHECK(t.count == N && t.bits == N && t.inner.sum == N / 2);
    CHECK_EQ(t.one.value, N % 7);
    CHECK_EQ(t.grid[1][1].value, N % 7);
    CHECK_EQ(t.inner.each[1].value, 699);
  }
}

int made, gone;
#pragma acc declare copyin(made, gone)

static void bump(int &count) {
#pragma acc atomic
  count++;
}

class Hidden {
  // A number a + b * sqrt(2).
  struct Surd {
    long a, b;
    Surd(long whole = 0, long root = 0) : a(whole), b(root) { bump(made); }
    ~Surd() { bump(gone); }
    void operator*=(const Surd &o) {
      long whole = a * o.a + 2 * b * o.b;
      b = a * o.b + b * o.a;
      a = whole;
    }
  } surd;

public:
  long power = 0;
  void start() { surd.a = power = 1; }
  void step() { surd *= Surd(1, 1), power *= 2; }
  long root() const { return surd.b; }
};

static void private_member_with_destructor() {
  Hidden hidden;
  hidden.start();
  made = gone = 0;
#pragma acc update device(made, gone)
#pragma acc parallel loop num_gangs(GANGS) reduction(* : hidden)
  for (int i = 0; i < 6; i++)
    hidden.step();
#pragma acc update self(made, gone)
  CHECK(hidden.root() == 70 && hidden.power == 64);
  CHECK_EQ(gone, made);
}

typedef struct {
  int value;
  const char *name;
} Named;

static bool operator<(Named x, Named y) { return x.value < y.value; }

static void member_that_compares() {
  struct {
    Named best;
    int least;
  } found = {{N, nullptr}, N};
#pragma acc parallel loop num_gangs(GANGS) reduction(min : found)
  for (int i = 0; i < N; i++) {
    Named own = {N - i, nullptr};
    if (own < found.best)
      found.best = own;
    found.least = i < found.least ? i : found.least;
  }
  CHECK(found.best.value == 1 && found.least == 0);
}

struct Extended : Residue {
  int count = 0;
};

struct Saturated : std::array<int, 2> {
  void operator+=(const Saturated &other) { at(0) = at(0) + other[0] > 9 ? 9 : at(0) + other[0]; }
};

static void bases() {
  Extended extended;
  Saturated saturated = Saturated();
#pragma acc parallel loop num_gangs(GANGS) reduction(+ : extended, saturated)
  for (int i = 0; i < N; i++) {
    extended.value = (extended.value + 1) % 7;
    extended.count++;
    saturated[0] += saturated[0] < 9;
  }
  CHECK(extended.value == N % 7 && extended.count == N);
  CHECK_EQ(saturated[0], 9);
}

namespace library {
struct Digit {
  int value;
};
} // namespace library

static void operator+=(library::Digit &x, library::Digit y) { x.value = (x.value + y.value) % 10; }

static void operator_outside_namespace() {
  library::Digit digit = {3};
#pragma acc parallel loop num_gangs(GANGS) reduction(+ : digit)
  for (int i = 0; i < N; i++)
    digit += library::Digit{1};
  CHECK_EQ(digit.value, 3);
}

template <class T> struct Box {
  T content;
};

// Clang cannot be asked about this Box, which must not keep it from answering for the other
// classes.
static void local_argument_of_a_template() {
  struct Count {
    int value;
  };
  Box<Box<Count>> box = {};
#pragma acc parallel loop reduction(+ : box)
  for (int i = 0; i < N; i++)
    box.content.content.value++;
  CHECK_EQ(box.content.content.value, N);
}

// Scale(1) is no identity, and Factors has no such constructor.
struct Scale {
  double x, y;
  Scale(double across = 0, double down = 0) : x(across), y(down) {}
  void operator*=(const Scale &other) { x *= other.x, y *= other.y; }
};

struct Factors {
  long x, y;
  void operator*=(const Factors &other) { x *= other.x, y *= other.y; }
};

struct Fuzzy {
  int truth;
  Fuzzy operator&&(Fuzzy other) const { return truth < other.truth ? *this : other; }
  Fuzzy operator||(Fuzzy other) const { return truth > other.truth ? *this : other; }
};

static void products_and_logic() {
  Scale scale(1, 1);
  Factors factors = {1, 1};
  Fuzzy all = {5}, any = {5};
#pragma acc parallel loop num_gangs(GANGS) reduction(* : scale, factors) reduction(&& : all) reduction(|| : any)
  for (int i = 0; i < 10; i++) {
    scale *= Scale(3, 2);
    factors *= Factors{3, 2};
    all = all && Fuzzy{i + 2};
    any = any || Fuzzy{i + 2};
  }
  CHECK(scale.y == 1024 && factors.y == 1024);
  CHECK(all.truth == 2 && any.truth == 11);
}

int main() {
  members_at_any_depth();
  private_member_with_destructor();
  member_that_compares();
  bases();
  operator_outside_namespace();
  local_argument_of_a_template();
  products_and_logic();
  return check_status();
}
