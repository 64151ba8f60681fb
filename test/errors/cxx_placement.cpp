template <class T> struct Holder {
  static int count;
#pragma acc declare create(count) // ERROR "template"
#pragma acc update self(count) // ERROR "inside a function"
};

void placement(int n, float *a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    auto half = [](float x) { return x / 2; };
    if (half(a[i]) < 0)
      return; // ERROR "return"
  }
#pragma acc serial
  try { // ERROR "try"
  } catch (...) {
  }
#pragma acc atomic
  a[0] = n; // ERROR "atomic update"
}
