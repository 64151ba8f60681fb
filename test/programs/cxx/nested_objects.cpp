// Members and bases that map themselves before their object does, and virtual bases.
// also: -O0 -g
#include "check.h"
#include <openacc.h>

enum { N = 8 };

struct Array {
  double *values = new double[N]();
  int scale = 1;
  Array() {
#pragma acc enter data copyin(this, values[0 : N])
  }
  ~Array() {
#pragma acc exit data delete (values[0 : N], this)
    delete[] values;
  }
  void rescale(int by) {
#pragma acc serial present(this)
    scale = by;
  }
  double fetch(int i) {
#pragma acc update self(values[i : 1])
    return values[i];
  }
};

struct Solver {
  Array u;
  double step = 0.5;
  Array v;
  void advance() {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      u.values[i] += v.values[i] += step * v.scale;
  }
};

static void members_come_first() {
  Solver solver;
  solver.v.rescale(4);
  solver.advance();
  solver.step = 1;
  solver.advance();
  CHECK_EQ(solver.u.fetch(1), 8);
  CHECK_EQ(solver.v.fetch(1), 6);
  CHECK(acc_is_present(&solver.v, sizeof solver.v));
}

struct Weighted : Array {
  double *weights = new double[N]{1, 2, 3};
  Weighted() {
#pragma acc enter data copyin(this, weights[0 : N])
  }
  ~Weighted() {
#pragma acc exit data delete (weights[0 : N], this)
    delete[] weights;
  }
};

static void bases_come_first() {
  Weighted *all = new Weighted[3];
  for (int round = 1; round <= 2; round++) {
#pragma acc parallel loop copyin(all[0 : 3])
    for (int k = 0; k < 3; k++)
      all[k].values[k] += all[k].weights[k];
    CHECK_EACH(k, 3, all[k].fetch(k), round * (k + 1));
  }
  void *memory = all;
  delete[] all;
  CHECK_EQ(acc_is_present(memory, sizeof(Array)), acc_get_device_type() == acc_device_multicore);
}

struct Named {
  long name = 1;
};

struct Output {
  double *out = nullptr;
};

struct Shared : Named, Output {
  double factor = 3;
  int calls = 0;
};

struct Left : virtual Shared {
  int shift = 1;
  void fill() {
#pragma acc parallel loop copyout(out[0 : N]) reduction(+ : calls)
    for (int i = 0; i < N; i++) {
      out[i] = factor * i + shift;
      calls++;
    }
  }
};

struct Right : virtual Shared {
  double at(int i) const { return factor * i + name; }
};

struct Both : Left, Right {};

struct Longer : Left {
  double extra = 0;
};

template <class T> static void fills() {
  double out[N];
  T object;
  object.out = out;
  object.fill();
  CHECK_EACH(i, N, out[i], 3 * i + 1);
  CHECK_EQ(object.calls, N);
}

static void virtual_bases(Both &both, const Right *right) {
  double got[N];
#pragma acc serial
  both.factor = 2;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    Right own;
    got[i] = right->at(i) + own.at(1);
  }
  CHECK_EACH(i, N, got[i], 2 * i + 5);
}

int main() {
  members_come_first();
  bases_come_first();
  fills<Left>();
  fills<Longer>();
  fills<Both>();
  Both both;
  virtual_bases(both, &both);
  return check_status();
}
