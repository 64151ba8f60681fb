// Mistakes in the expressions of clauses.
struct pair {
  int first, second;
};

void names(int *array, int length, struct pair p) {
#pragma acc enter data copyin(missing) // ERROR "missing"
#pragma acc enter data copyin(array[0:lenght]) // ERROR "did you mean"
#pragma acc enter data copyin(p.third) // ERROR "third"
#pragma acc wait(nowhere) // ERROR "nowhere"
#pragma acc wait(length +) // ERROR
#pragma acc serial private(inner) // ERROR "inner"
  {
    int inner = length + p.first;
    array[0] = inner;
  }
}
