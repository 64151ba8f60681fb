// Directives that do not parse. Each mistake leaves the next directive to be checked.
void directives(int *a, int n) {
#pragma acc paralel // ERROR "did you mean"
  a[0] = n;
#pragma acc kernel loop // ERROR "did you mean"
  for (int i = 0; i < n; i++)
    a[i] = 0;
#pragma acc frobnicate // ERROR "frobnicate"
#pragma acc // ERROR
#pragma acc enter copyin(a[0:n]) // ERROR
#pragma acc exit // ERROR
#pragma acc parallel kernels // ERROR "kernels"
  a[0] = 0;
}

void clause_names(int *a, int n) {
#pragma acc parallel coppy(a[0:n]) // ERROR "did you mean"
  a[0] = n;
#pragma acc parallel numgangs(2) // ERROR "num_gangs"
  a[0] = 0;
#pragma acc parallel 42 // ERROR
  a[0] = 0;
#pragma acc parallel copy(a[0:n]); // ERROR
  a[0] = 0;
}

void brackets(int *a, int n) {
#pragma acc enter data copyin(a[0:n] // ERROR
#pragma acc enter data copyin(a[0:n) // ERROR
#pragma acc enter data copyin(a[0:n])) // ERROR
#pragma acc enter data copyin // ERROR
#pragma acc enter data copyin() // ERROR
#pragma acc enter data copyin(n,) // ERROR
#pragma acc enter data copyin(n n) // ERROR
#pragma acc enter data copyin(a[]) // ERROR
#pragma acc enter data copyin(a[0:n:2]) // ERROR
#pragma acc exit data delete(n) finalize(1) // ERROR
  a[0] = n;
}

void arguments(int *a, int n) {
#pragma acc serial if // ERROR
  a[0] = n;
#pragma acc serial async(1, 2) // ERROR
  a[0] = 0;
#pragma acc serial default(shared) // ERROR
  a[0] = 0;
#pragma acc serial reduction(n) // ERROR
  n++;
#pragma acc serial reduction(/:n) // ERROR
  n++;
#pragma acc serial reduction(+:) // ERROR
  n++;
#pragma acc serial copyin(readonyl: n) // ERROR "did you mean"
  a[0] = 0;
#pragma acc serial device_type() // ERROR
  a[0] = 0;
#pragma acc serial device_type(3) // ERROR
  a[0] = 0;
#pragma acc wait(devnum: 0 1) // ERROR
#pragma acc wait(queues:) // ERROR
}
