// Members through this, bases, references, namespaces and qualified names, in clauses and in
// regions.
// also: -O0 -g
// also: -std=c++11
#include "check.h"
#include <openacc.h>

enum { N = 100 };

namespace physics {
namespace detail {
double table[4] = {1, 2, 3, 4};
}
constexpr double scale = 0.5;
struct Limits {
  static int highest;
};
int Limits::highest = 7;
} // namespace physics

struct Extent {
  long count;
};

struct Storage {
  double *values;
};

class Field : public Extent, protected Storage {
  double offset = 1;

public:
  explicit Field(long n) : Extent{n}, Storage{new double[n]()} {
#pragma acc enter data copyin(this) create(values[0 : count])
  }
  ~Field() {
#pragma acc exit data delete (values[0 : count], this[0 : 1])
    delete[] values;
  }
#pragma acc routine seq
  double &at(long i) { return values[i]; }
  void fill(double step) {
#pragma acc parallel loop present(this, values[0 : count])
    for (long i = 0; i < count; i++)
      at(i) = offset + step * i;
  }
  void shift(double by) {
    offset = by;
#pragma acc update device(offset)
#pragma acc kernels present(this->values[0 : this->count])
    for (long i = 0; i < count; i++)
      this->values[i] += offset;
  }
  double total() const {
    double sum = 0;
#pragma acc parallel loop reduction(+ : sum) default(present)
    for (long i = 0; i < count; i++)
      sum += values[i];
    return sum;
  }
  double fetch(long i) {
#pragma acc update self(values[i : 1])
    return values[i];
  }
};

static void an_object_maps_itself() {
  Field field(N);
  field.fill(2);
  CHECK_EQ(field.total(), N * N);
  field.shift(3);
  CHECK_EQ(field.fetch(10), 24);
  CHECK(acc_is_present(&field, sizeof field));
}

struct Tally {
  int bins[4] = {}, sum = 0, scratch = -1;
  void count() {
#pragma acc parallel loop reduction(+ : sum) private(scratch)
    for (int i = 0; i < N; i++) {
      scratch = i % 4;
      sum += scratch;
#pragma acc atomic
      bins[scratch]++;
    }
  }
};

static void members_need_no_clause() {
  Tally tally;
  tally.count();
  CHECK_EQ(tally.sum, 150);
  CHECK_EQ(tally.scratch, -1);
  CHECK_EACH(i, 4, tally.bins[i], 25);
}

static void through_references(double (&array)[N], double *&pointer, const int &n, double &sum) {
#pragma acc parallel loop copy(array) copyin(pointer[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    double &element = array[i];
    element += pointer[i];
    sum += element;
  }
}

static void references() {
  double array[N], source[N], *pointer = source, sum = 1;
  FILL(i, N, array, i);
  FILL(i, N, source, 1);
  through_references(array, pointer, N, sum);
  CHECK_EACH(i, N, array[i], i + 1);
  CHECK_EQ(sum, 1 + N * (N + 1) / 2);
}

static void qualified_names() {
  using namespace physics;
#pragma acc parallel loop copy(physics::detail::table[0 : 4]) copyin(::physics::Limits::highest)
  for (int i = 0; i < 4; i++)
    detail::table[i] = detail::table[i] * scale + Limits::highest;
  CHECK_EACH(i, 4, detail::table[i], 7.5 + 0.5 * i);
}

struct Flags {
  unsigned low : 3, high : 9;
  union {
    int whole;
    short halves[2];
  };
};

static void bit_fields_and_unions() {
  Flags flags[N] = {};
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    flags[i].low = i;
    flags[i].high = flags[i].low + 256;
    flags[i].halves[0] = flags[i].halves[1] = 1;
  }
  CHECK_EACH(i, N, flags[i].high, i % 8 + 256);
  CHECK_EACH(i, N, flags[i].whole, 0x10001);
}

int main() {
  an_object_maps_itself();
  members_need_no_clause();
  references();
  qualified_names();
  bit_fields_and_unions();
  return check_status();
}
