// What may stand in the list of a data clause (2.7).
struct record {
  int number, row[4], *data;
  unsigned bits : 3;
};
struct opaque;
extern int unsized[];
enum { CONSTANT };
int function(void);

void not_variables(int n) {
#pragma acc enter data copyin(n + 1) // ERROR
#pragma acc enter data copyin(7) // ERROR
#pragma acc enter data copyin(&n) // ERROR
#pragma acc enter data copyin(function()) // ERROR
#pragma acc enter data copyin(function) // ERROR "function"
#pragma acc enter data copyin(CONSTANT) // ERROR "CONSTANT"
  (void)n;
}

void sections(int *pointer, int **table, void *untyped, struct opaque *hidden, double real) {
  int fixed[10], grid[4][4];
#pragma acc enter data copyin(pointer[2:]) // ERROR "pointer"
#pragma acc enter data copyin(table[0:2][:]) // ERROR "table"
#pragma acc enter data copyin(unsized) // ERROR "unsized"
#pragma acc enter data copyin(unsized[1:]) // ERROR "unsized"
#pragma acc enter data copyin(untyped[0:4])
#pragma acc enter data copyin(hidden[0:1]) // ERROR
#pragma acc enter data copyin(real[0:1]) // ERROR
#pragma acc enter data copyin(fixed[0:2][0:2]) // ERROR
#pragma acc enter data copyin(fixed[0:real]) // ERROR
#pragma acc enter data copyin(fixed[0:-1]) // ERROR
#pragma acc enter data copyin(fixed[5:6]) // ERROR "fixed"
#pragma acc enter data copyin(capture: grid) // ERROR "capture"
#pragma acc update self(grid[0:2][0:2])
}

void members(struct record r, struct record *list) {
#pragma acc enter data copyin(r.bits) // ERROR "bits"
#pragma acc update self(list[0:2].number) // ERROR
#pragma acc update self(list[0:2].row[0:4]) // ERROR
#pragma acc update self(list[1].row[0:4], r.data[0:r.number])
}

void pointers(int *pointer, struct record r) {
  int number = 0, fixed[4];
#pragma acc data deviceptr(number) // ERROR "number"
  number++;
#pragma acc data deviceptr(fixed) // ERROR "fixed"
  number++;
#pragma acc enter data attach(r.number) // ERROR "r.number"
#pragma acc exit data detach(r) // ERROR
#pragma acc host_data use_device(pointer + 1) // ERROR
  number++;
}

void comma_for_a_colon(int *a, int n) {
#pragma acc enter data copyin(a[0, n]) // ERROR "':'"
}
