// Directive forms that the behaviour tests need not have, for mlir-opt to verify. It is never run.
struct naïve {
  int größe;
  double *data;
};

extern int elsewhere[];
int resident[4], linked[4], created[4], *pointer;
#pragma acc declare device_resident(resident) link(linked) create(created) deviceptr(pointer)
#pragma acc declare copyin(elsewhere)

void clauses(int n, double a[n][n], double *p, double *q, struct naïve s, int c) {
#pragma acc data copy(always: p[0:n]) copyin(readonly: q[0:n]) async(1) wait(devnum: 0: queues: 1, 2)
  ;
#pragma acc data copy(alwaysin: p[0:n]) copy(alwaysout: q[0:n]) copyout(zero: a[0:n][0:n]) wait
  ;
#pragma acc data copyin(always: p[0:n]) copyout(always: q[0:n]) create(zero: s) if(c)
  ;
#pragma acc data copyin(alwaysin: p[0:n]) copyout(alwaysout: q[0:n]) no_create(s) attach(s.data)
  ;
#pragma acc data default(none) deviceptr(p) present(q[0:n])
  ;
#pragma acc data present(elsewhere)
  ;
#pragma acc enter data copyin(readonly: p[0:n]) create(zero: q[0:n]) attach(s.data) async wait(devnum: 0: 1)
#pragma acc exit data copyout(always: p[0:n]) delete(q[0:n]) detach(s.data) finalize wait if(c)
#pragma acc update self(s.größe) device(p[0:n]) if_present async(c) wait(devnum: 1: 2) if(c)
#pragma acc wait
#pragma acc wait(devnum: 0: 1, 2) async(3) if(c)
#pragma acc host_data use_device(p, a) if(c) if_present
  q = p;
#pragma acc init device_type(nvidia) device_num(0)
#pragma acc init device_type(sim, host)
#pragma acc set default_async(2) device_num(1)
#pragma acc set device_type(multicore) if(c)
#pragma acc shutdown device_type(*)
}

void declared(int n, double *p, double *q, double *r) {
  int a[4], b[4], c[4], d[4];
#pragma acc declare copy(a) copyin(readonly: b) copyout(c) create(p[0:n]) present(q[0:n])
#pragma acc declare deviceptr(r) device_resident(d)
}

void constructs(int n, double *p, double *end, int c) {
  unsigned bits = 0;
  _Bool all = 1;
  double t[4];
#pragma acc parallel num_gangs(2, 3, n) num_workers(2) vector_length(32) self(c) firstprivate(t, p[0:n]) default(present)
#pragma acc loop gang(dim: 2, static: 4) worker
  for (int i = 0; i < n; i++)
#pragma acc loop vector tile(4, *) private(t) reduction(|: bits)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        __builtin_printf("\"%d\"\\\t\xff\n", k);
#pragma acc kernels self if(c) async wait
#pragma acc loop gang(num: 2) auto reduction(^: bits)
  for (double *at = p; at < end; at++)
    *at = 0;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
#pragma acc cache(readonly: p[i:2], t[0:4])
    end[i] = p[i] + p[i + 1] + t[i % 4];
  }
#pragma acc serial reduction(&: bits) reduction(&&: all)
  all = bits;
#pragma acc serial loop seq collapse(2) self(c)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
#pragma acc atomic update
      p[i] += j;
#pragma acc atomic capture
      t[0] = p[j]++;
    }
}
