// flags: -fopenmp
int replacement(void);
#pragma omp declare variant(replacement) match(construct = {parallel})
int base(void);

#pragma omp begin declare variant match(implementation = {vendor(llvm)})
int twice(int x) { return x + x; }
#pragma omp end declare variant
int twice(int x);

void refused(int n, int *a) {
#pragma acc serial
  {
#pragma omp parallel default(firstprivate)
    n = 1; // ERROR "firstprivate"
  }
#pragma acc serial
  {
#pragma omp simd linear(n)
    for (int i = 0; i < 4; i++) // ERROR "linear"
      a[i] = n;
  }
#pragma acc serial
  {
    a[0] = base(); // ERROR "variant"
    a[1] = twice(n); // ERROR "variant"
  }
}
