// A routine's level limits its loops and its callers (2.15.1).
#pragma acc routine gang
void by_gangs(void);
#pragma acc routine worker
void by_workers(void);
#pragma acc routine vector
void by_lanes(void);
#pragma acc routine seq nohost
void device_only(void);

#pragma acc routine seq
void sequential(int *a) {
#pragma acc loop vector // ERROR "vector"
  for (int i = 0; i < 9; i++)
    a[i] = 0;
  by_lanes(); // ERROR "by_lanes"
}

#pragma acc routine worker
void worker_level(int *a) {
#pragma acc loop gang // ERROR "gang"
  for (int i = 0; i < 9; i++)
    a[i] = 0;
  by_gangs(); // ERROR "by_gangs"
  by_lanes();
}

#pragma acc routine seq
void host_only_directive(void) {
#pragma acc init // WARNING "init"
}

void callers(void) {
#pragma acc parallel loop gang
  for (int j = 0; j < 9; j++) {
    by_gangs(); // ERROR "by_gangs"
    by_workers();
#pragma acc loop worker
    for (int i = 0; i < 9; i++)
      by_workers(); // ERROR "by_workers"
#pragma acc loop vector
    for (int i = 0; i < 9; i++)
      by_lanes(); // ERROR "by_lanes"
  }
  device_only(); // ERROR "device_only"
}
