// What a region needs of the objects around it is mapped, whichever way it reaches them.
// flags: -std=c++20 -Wno-acc-lost-value
// also: -O0 -g
#include "check.h"
#include <new>
#include <openacc.h>
#include <span>
#include <vector>

enum { N = 16 };

struct Walker {
  double sum = 0, step = 2;
  double after(int turns) const { return turns ? after(turns - 1) : step; }
  void walk() {
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += after(1);
  }
};

template <class Derived> struct Expression {
  double operator[](int i) const { return static_cast<const Derived &>(*this).at(i); }
  void store(double *out) const {
#pragma acc parallel loop copyout(out[0 : N])
    for (int i = 0; i < N; i++)
      out[i] = (*this)[i];
  }
};

struct Ramp : Expression<Ramp> {
  double slope = 3;
  mutable int uses = 0;
  double at(int i) const { return slope * i; }
};

template <class Derived> double last_of(const Expression<Derived> &e, const Ramp &counted) {
  double last;
#pragma acc serial copyout(last)
  last = e[N - 1], counted.uses++;
  return last;
}

static void the_whole_object() {
  Walker walker;
  walker.walk();
  CHECK_EQ(walker.sum, 2 * N);
  Ramp ramp;
  double out[N];
  ramp.store(out);
  CHECK_EACH(i, N, out[i], 3 * i);
  CHECK_EQ(last_of(ramp, ramp), 3 * (N - 1));
  CHECK_EQ(ramp.uses, 1);
}

struct Add {
  int *target, amount;
  void operator()(int i) const { target[i] += amount; }
};

template <class Functor> void queue(Functor functor) {
#pragma acc parallel loop async
  for (int i = 0; i < N; i++)
    functor(i);
}

template <class Functor> void for_teams(const Functor &original) {
  const Functor functor(original);
#pragma acc parallel loop gang firstprivate(functor)
  for (int i = 0; i < N; i++)
    functor(i);
}

static void functors() {
  int totals[N] = {}, *p = totals;
#pragma acc data copy(totals)
  {
    for (int amount = 0; amount < 5; amount++)
      queue(Add{totals, amount});
#pragma acc wait
    for_teams(Add{totals, 100});
    for_teams([=](int i) {
      int sum = 0;
#pragma acc loop vector reduction(+ : sum)
      for (int j = 0; j < 10; j++)
        sum += i;
      p[i] += sum;
    });
  }
  [=] {
#pragma acc serial copy(p[0 : 1])
    p[0]++;
  }();
  CHECK_EACH(i, N, totals[i], 110 + 10 * i + (i == 0));

  auto count = [calls = 0]() mutable { return ++calls; };
#pragma acc serial firstprivate(count)
  count();
  CHECK_EQ(count(), 1);
}

struct Samples {
  int n = N;
  std::vector<double> values = std::vector<double>(N, 1);
  void raise() {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      values[i] += i;
  }
};

static void whole_containers() {
  Samples samples;
  samples.raise();
  std::vector<double> &values = samples.values, scratch(2, 5), sums(2), out(N);
  std::span<double> view(out);
#pragma acc enter data copyin(values) create(out.data()[0 : N])
#pragma acc parallel loop gang present(values) firstprivate(scratch, view) reduction(+ : sums)
  for (int i = 0; i < N; i++) {
    scratch[1] = values[i];
    view[i] = scratch[0] + scratch[1];
    sums[i % 2] += 1;
  }
#pragma acc update self(out)
#pragma acc exit data delete (values, out)
  CHECK_EACH(i, N, out[i], 6 + i);
  CHECK_EQ(scratch[1], 5);
  CHECK_EQ(sums[1], N / 2);
}

static void count_up(int &written, const int &read, int *out) {
#pragma acc kernels copyout(out[0 : N])
  for (int i = 0; i < N; i++) {
    written++;
    out[i] = read;
  }
}

static void fill_from(int &first) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    int *p = &first;
    p[i] = -i;
  }
}

static void two_names_for_one_place() {
  int count = 0, out[N];
  count_up(count, count, out);
  CHECK_EACH(i, N, out[i], i + 1);
#pragma acc data copy(out)
  fill_from(out[0]);
  CHECK_EACH(i, N, out[i], -i);

  union {
    char letter;
    bool flag;
  } either = {'a'};
#pragma acc serial
  either.letter++;
#pragma acc serial firstprivate(either.letter)
  either.letter = 'z';
  CHECK_EQ(either.letter, 'b');
}

struct Table {
  int *cells, width;
  int &operator()(int i, int j) const {
    int index = i * width + j;
    return cells[index];
  }
  int *on_device() {
    int *found;
#pragma acc host_data use_device(cells)
    found = this->cells;
    return found;
  }
};

static void count_in(int &even, int &odd) {
#pragma acc parallel loop copy(even, odd)
  for (int i = 0; i < N; i++) {
    int &chosen = i % 2 ? odd : even;
#pragma acc atomic
    chosen++;
  }
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    odd++;
  }
}

static void atomics() {
  int cells[4] = {}, is_drawn[1000] = {};
  Table table{cells, 2};
#pragma acc data copy(cells)
  {
    CHECK(table.on_device() == acc_deviceptr(cells));
#pragma acc parallel loop
    for (int i = 0; i < 1000; i++) {
      int *ticket = new (std::nothrow) int;
#pragma acc atomic capture
      {
        *ticket = table(1, 1);
        table(1, 1) = table(1, 1) + 1;
      }
      is_drawn[*ticket] = 1;
      delete ticket;
    }
  }
  CHECK_EACH(i, 1000, is_drawn[i], 1);
  count_in(cells[0], cells[1]);
  CHECK_EQ(cells[1], N / 2 + N);
}

int main() {
  the_whole_object();
  functors();
  whole_containers();
  two_names_for_one_place();
  atomics();
  return check_status();
}
