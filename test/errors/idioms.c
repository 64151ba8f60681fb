// Idioms of programs written for nvc, and the mistakes that look like them.
struct list {
  int n;
  double *v;
#pragma acc shape(v[0:n], w[0:n]) // WARNING "w"
#pragma acc shape(v[0:n][0:n]) // WARNING "subscript"
#pragma acc policy<deep> copy(v) // ERROR
};

#pragma acc shape(v[0:n]) // ERROR "struct"

void bare(struct list *l, double *p) {
#pragma acc enter data copyin(l[0:1])
#pragma acc exit data delete(p) // WARNING "p"
#pragma acc update self(l->v) // WARNING "l->v"
#pragma acc data update device(p[0:1]) // WARNING "update"
#pragma acc host_data use_device(l->v) // WARNING "l->v"
  p = (*l).v;
}

void parameter(int a[4]) {
#pragma acc serial firstprivate(a) // WARNING "a"
  a[0] = 1;
}

void orphan(double *a) {
#pragma acc loop // WARNING "host"
  for (int i = 0; i < 4; i++)
    a[i] = i;
}

#pragma acc routine gang
void share(void);

void nested(void) {
#pragma acc serial
#pragma acc parallel
  share(); // ERROR "share"
}

void changed_subscript(double **rows, int k) {
#pragma acc host_data use_device(rows[k]) // ERROR "changes 'k'"
  for (k = 0; k < 2; k++)
    rows[k][0] = 0;
}
