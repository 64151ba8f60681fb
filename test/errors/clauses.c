// Clauses that a directive does not allow, needs, or allows only once.
void not_allowed(int *a, int n) {
#pragma acc parallel gang // ERROR "gang"
  a[0] = n;
#pragma acc parallel delete(n) // ERROR "delete"
  a[0] = 0;
#pragma acc serial num_gangs(2) // ERROR "num_gangs"
  a[0] = 0;
#pragma acc serial num_workers(2) // ERROR "num_workers"
  a[0] = 0;
#pragma acc serial loop vector_length(2) // ERROR "vector_length"
  for (int i = 0; i < n; i++)
    a[i] = 0;
#pragma acc kernels reduction(+:n) // ERROR "reduction"
  n++;
#pragma acc data copy(a[0:n]) private(n) // ERROR "private"
  a[0] = 0;
#pragma acc parallel
#pragma acc loop copy(a[0:n]) // ERROR "copy"
  for (int i = 0; i < n; i++)
    a[i] = 0;
#pragma acc parallel
#pragma acc loop firstprivate(n) // ERROR "firstprivate"
  for (int i = 0; i < n; i++)
    a[i] = 0;
#pragma acc enter data create(a[0:n]) copyout(n) // ERROR "copyout"
#pragma acc enter data create(n) finalize // ERROR "finalize"
#pragma acc exit data delete(a[0:n]) copyin(n) // ERROR "copyin"
#pragma acc update self(n) present(a[0:n]) // ERROR "present"
#pragma acc wait wait(1) // ERROR "wait"
#pragma acc init async // ERROR "async"
#pragma acc shutdown default_async(1) // ERROR "default_async"
#pragma acc host_data use_device(a) async // ERROR "async"
  a[0] = 0;
}

void required(int *a, int n) {
#pragma acc data // WARNING
  a[0] = n;
#pragma acc data if(n) async // WARNING
  a[0] = 0;
#pragma acc enter data async // ERROR
#pragma acc exit data finalize // ERROR
#pragma acc update if_present // ERROR
#pragma acc update self // ERROR
#pragma acc set if(n) // ERROR
#pragma acc declare // ERROR
#pragma acc host_data if_present // ERROR "use_device"
  a[0] = 0;
}

void repeated(int *a, int n) {
#pragma acc parallel if(n) if(n) // ERROR "if"
  a[0] = n;
#pragma acc kernels default(present) default(present) // ERROR "default"
  a[0] = 0;
#pragma acc data copy(n) if(1) if(0) // ERROR "if"
  a[0] = 0;
#pragma acc data default(none) default(present) // ERROR "default"
  a[0] = 0;
#pragma acc host_data use_device(a) if(1) if(1) // ERROR "if"
  a[0] = 0;
#pragma acc update self(n) if(1) if(1) // ERROR "if"
#pragma acc set device_num(0) device_num(1) // ERROR "device_num"
#pragma acc set default_async(0) default_async(1) // ERROR "default_async"
#pragma acc set device_type(host) device_type(sim) // ERROR "device_type"
}

void after_device_type(int *a, int n) {
#pragma acc parallel device_type(nvidia) copy(n) // ERROR "copy"
  a[0] = n;
#pragma acc kernels device_type(*) if(n) // ERROR "if"
  a[0] = 0;
#pragma acc data copy(n) device_type(sim) create(a[0:n]) // ERROR "create"
  a[0] = 0;
#pragma acc update self(n) device_type(sim) device(a[0:n]) // ERROR "device"
#pragma acc parallel loop device_type(sim) reduction(+:n) // ERROR "reduction"
  for (int i = 0; i < 9; i++)
    n++;
}

void modifiers(int *a, int n) {
#pragma acc enter data copyin(zero: n) // ERROR "zero"
#pragma acc enter data create(readonly: n) // ERROR "readonly"
#pragma acc enter data create(always: n) // ERROR "always"
#pragma acc enter data copyin(alwaysout: n) // ERROR "alwaysout"
#pragma acc exit data copyout(zero: n) // ERROR "zero"
#pragma acc data present(readonly: n) // ERROR "readonly"
  a[0] = n;
}

void gang_counts(int *a, int n) {
#pragma acc parallel num_gangs(1, 2, 3, 4) // ERROR "num_gangs"
  a[0] = n;
#pragma acc kernels num_gangs(2, 2) // ERROR "num_gangs"
  a[0] = 0;
#pragma acc parallel num_gangs(2, 2) reduction(+:n) // ERROR "reduction"
  n++;
}
