void add_multiple(int n, double by, const double *x, double *y) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    y[i] += by * x[i];
}

int largest(int n, const int *x) {
  int most = 0;
#pragma acc parallel loop reduction(max : most)
  for (int i = 0; i < n; i++)
    most = x[i] > most ? x[i] : most;
  return most;
}
