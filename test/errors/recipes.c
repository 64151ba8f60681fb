// Restrictions on reductions (2.5.15 and 2.9.11).
struct linked {
  int count;
  struct linked *next;
};
int global;

void operand_types(double real, double _Complex z, int *pointer, struct linked node) {
  float row[4] = {0};
  const int fixed = 0;
#pragma acc parallel reduction(&:real) // ERROR "real"
  real++;
#pragma acc parallel reduction(^:row[0:2]) // ERROR "row"
  row[0]++;
#pragma acc parallel reduction(max:z) // ERROR
  z += 1;
#pragma acc parallel reduction(+:pointer) // ERROR "pointer"
  pointer++;
#pragma acc parallel reduction(+:node) // ERROR "node"
  node.count++;
#pragma acc parallel reduction(+:fixed) // ERROR "fixed"
  real += fixed;
}

void nested_operators(int sum) {
#pragma acc parallel loop reduction(+:sum)
  for (int j = 0; j < 9; j++) {
#pragma acc loop reduction(*:sum) // ERROR "sum"
    for (int i = 0; i < 9; i++)
      sum *= 2;
  }
#pragma acc parallel reduction(max:sum)
#pragma acc loop reduction(min:sum) // ERROR "sum"
  for (int i = 0; i < 9; i++)
    sum = 0;
}

void gang_dimensions(int sum) {
#pragma acc parallel loop gang(dim:2) reduction(+:sum) // ERROR "reduction"
  for (int i = 0; i < 9; i++)
    sum++;
#pragma acc parallel num_gangs(2, 2) copy(sum)
#pragma acc loop gang reduction(+:sum) // ERROR "reduction"
  for (int i = 0; i < 9; i++)
    sum++;
}

#pragma acc routine vector
void orphaned(void) {
#pragma acc loop vector reduction(+:global) // ERROR "global"
  for (int i = 0; i < 9; i++)
    global++;
}
