// flags: -fopenmp
void unsupported(int n, int *a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
#pragma omp critical
    a[0]++; // ERROR "critical"
  }
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
#pragma omp atomic seq_cst
    a[0]++; // ERROR "seq_cst"
  }
}

void wider(int n, float *a) {
#pragma clang fp eval_method(double)
#pragma acc parallel loop // ERROR "eval_method"
  for (int i = 0; i < n; i++)
    a[i] = a[i] * a[i] + 1;
}
