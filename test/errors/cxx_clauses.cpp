// What clang finds wrong in a clause is reported at that clause.
struct Sized {
  explicit Sized(int size);
  ~Sized();
};

class Unique {
  Unique(const Unique &);

public:
  Unique();
};

template <class T> void in_a_template(T value) {
#pragma acc serial copy(value.missing) // ERROR "missing"
  ;
}

void clauses(int n, float *a, Sized sized, Unique &unique) {
#pragma acc serial copy(unknown[0:n]) // ERROR "unknown"
  a[0] = 1;
#pragma acc serial private(sized) // ERROR "constructor"
  a[0] = 1;
#pragma acc serial firstprivate(unique) // ERROR "copy constructor"
  a[0] = 1;
#pragma acc parallel num_gangs(sized) // ERROR "Sized"
  a[0] = 1;
  in_a_template(sized);
}
