enum { N = 100 };

struct record {
  double values[4];
  int count;
};

double sum_of(const double *values, int count);
void clear(double *values, int count);
