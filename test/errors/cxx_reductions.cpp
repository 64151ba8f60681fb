// A reduction does not put a built-in operator in the place of a class's own.
struct Matrix {
  int a, b;
  void operator*=(const Matrix &other) { b = a * other.b + b, a *= other.a; }
};

struct Chain {
  Matrix matrix;
};

void no_identity(Matrix matrix, Chain chain) {
#pragma acc parallel reduction(* : matrix) // ERROR "constructor"
  ;
#pragma acc parallel reduction(* : chain) // ERROR "constructor"
  ;
}

void local_member() {
  struct Digit {
    int value;
    void operator+=(Digit other) { value = (value + other.value) % 10; }
  };
  struct {
    Digit digit;
  } total = {};
#pragma acc parallel reduction(+ : total) // ERROR "Digit"
  total.digit += Digit{1};
}
