// Restrictions on the clauses of the loop construct (2.9).
#define LOOP for (int i = 0; i < n; i++)

void exclusive(int *a, int n) {
#pragma acc parallel loop seq independent // ERROR "independent"
  LOOP a[i] = 0;
#pragma acc parallel loop auto seq // ERROR "seq"
  LOOP a[i] = 0;
#pragma acc parallel loop seq gang // ERROR "gang"
  LOOP a[i] = 0;
#pragma acc parallel loop worker seq // ERROR "seq"
  LOOP a[i] = 0;
#pragma acc parallel loop seq device_type(sim) vector // ERROR "vector"
  LOOP a[i] = 0;
#pragma acc parallel loop gang gang // ERROR "gang"
  LOOP a[i] = 0;
}

void gang_arguments(int *a, int n) {
#pragma acc parallel loop gang(dim:0) // ERROR "dim"
  LOOP a[i] = 0;
#pragma acc parallel loop gang(dim:4) // ERROR "dim"
  LOOP a[i] = 0;
#pragma acc parallel loop gang(dim:n) // ERROR "dim"
  LOOP a[i] = 0;
#pragma acc kernels loop gang(dim:1) // ERROR "dim"
  LOOP a[i] = 0;
#pragma acc parallel loop gang(static:1, static:2) // ERROR "static"
  LOOP a[i] = 0;
#pragma acc parallel loop gang(static:0) // ERROR
  LOOP a[i] = 0;
}

void sizes_given_twice(int *a, int n) {
#pragma acc kernels loop num_gangs(2) gang(3) // ERROR "gang"
  LOOP a[i] = 0;
#pragma acc kernels num_workers(2)
#pragma acc loop worker(3) // ERROR "worker"
  LOOP a[i] = 0;
#pragma acc kernels loop vector_length(2) vector(length:4) // ERROR "vector"
  LOOP a[i] = 0;
}

void counts(int *a, int n) {
#pragma acc parallel loop collapse(0) // ERROR "collapse"
  LOOP a[i] = 0;
#pragma acc parallel loop collapse(n) // ERROR "collapse"
  LOOP a[i] = 0;
#pragma acc parallel loop tile(0) // ERROR "tile"
  LOOP a[i] = 0;
#pragma acc parallel loop tile(1.5) // ERROR "tile"
  LOOP a[i] = 0;
}

void caches(int *a, int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
#pragma acc cache(n) // WARNING
#pragma acc cache // ERROR
#pragma acc cache(zero: a[i]) // ERROR "zero"
    a[i] = 0;
  }
}
