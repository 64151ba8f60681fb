// What routines.cpp shares with another file of C++ and one of C.
#ifndef ROUTINES_H
#define ROUTINES_H

struct point {
  double x, y;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma acc routine seq
struct point mirrored_in_c(struct point p);
#pragma acc routine seq
double dot_in_cxx(struct point p, struct point q);
double squares_in_c(int n);
#ifdef __cplusplus
}

struct Polynomial {
  double coefficients[3];
#pragma acc routine seq
  double operator()(double x) const;
#pragma acc routine vector
  void sample(double *out, int n) const;
};

// Both files have these two, and the linker keeps one of each.
inline int launches() {
  static int count;
#pragma acc serial copy(count)
  count++;
  return count;
}

template <class T> T total(const T *values, int n) {
  T sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyin(values[0 : n])
  for (int i = 0; i < n; i++)
    sum += values[i];
  return sum;
}

int launches_elsewhere(const double *values, int n);
#endif
#endif
