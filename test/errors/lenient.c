// What the specification forbids but existing programs do is accepted with a named warning.
void nested_levels(int *a, int n) {
#pragma acc parallel loop gang copy(a[0:n * n])
  for (int j = 0; j < n; j++)
#pragma acc loop gang // WARNING "-Wacc-"
    for (int i = 0; i < n; i++)
      a[j * n + i] = 0;
}

void sizes_in_parallel(int *a, int n) {
#pragma acc parallel loop gang(4) copy(a[0:n]) // WARNING "-Wacc-"
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

void private_on_kernels(int *a, int t) {
#pragma acc kernels private(t) copy(a[0:1]) // WARNING "-Wacc-"
  a[0] = t = 1;
}

#pragma acc routine // WARNING "-Wacc-"
int no_level(int n) { return n; }

void in_two_clauses(int *a) {
#pragma acc serial copyin(a[0:1]) copyout(a[0:1]) // WARNING "-Wacc-repeated-variable"
  a[0]++;
}

double scale;

#pragma acc routine seq
double scaled(double x) { return x * scale; } // WARNING "-Wacc-undeclared-global"

double no_reduction_clause(double *a, int n) {
  double sum = 0;
#pragma acc parallel loop // WARNING "reduction(+:sum)"
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

double lost_value(double *a, int n) {
  double last = 0;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    last = a[i]; // WARNING "-Wacc-lost-value"
  return last;
}

void dependent_iterations(double *a, int n) {
#pragma acc parallel loop // WARNING "-Wacc-loop-dependence"
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

double another_operator(double *a, int n) {
  double product = 1;
#pragma acc parallel loop reduction(+:product) // WARNING "-Wacc-reduction-operator"
  for (int i = 0; i < n; i++)
    product *= a[i];
  return product;
}

void counter_read_after_its_loop(int *a, int n) {
  int j;
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) {
#pragma acc loop seq
    for (j = 0; j < n; j++) // WARNING "last value of 'j'"
      if (j * j > i)
        break;
    a[i] = j;
  }
}

#pragma acc routine vector
void remainder_after_an_unrolled_loop(int *a, int n) {
  int j = 0;
#pragma acc loop vector
  for (j = 0; j < n - 1; j += 2) // WARNING "last value of 'j'"
    a[j] = a[j + 1] = 0;
  if (j < n)
    a[j] = 0;
}
