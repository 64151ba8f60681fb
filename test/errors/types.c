// Clause arguments of the wrong type or value.
struct pair {
  int first, second;
};

void integers(int *a, double real, struct pair p) {
#pragma acc parallel num_gangs(real) // ERROR "num_gangs"
  a[0] = real + p.first;
#pragma acc parallel vector_length(a) // ERROR "vector_length"
  a[0] = 0;
#pragma acc parallel num_workers(0) // ERROR "num_workers"
  a[0] = 0;
#pragma acc parallel num_gangs(2, -1) // ERROR "num_gangs"
  a[0] = 0;
#pragma acc parallel if(p) // ERROR
  a[0] = 0;
#pragma acc serial async(1.5) // ERROR "async"
  a[0] = 0;
#pragma acc wait(a) // ERROR
#pragma acc set device_num(real) // ERROR "device_num"
}
