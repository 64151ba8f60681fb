// The checker follows new and delete, and names a method as the user does.
// flags: --driver-mode=g++
struct Buffer {
  double *values = new double[64]();
  Buffer() {
#pragma acc enter data copyin(values[0 : 64]) // NOTE
  }
  ~Buffer() {
    delete[] values; // FAULT freed-while-mapped <section>={values[0 : 64]}
  }
};

struct Doubler {
  double *values = new double[8]();
  double run() {
    double first;
#pragma acc data copyin(values[0 : 8]) // NOTE
    {
#pragma acc parallel loop
      for (int i = 0; i < 8; i++)
        values[i] = 2;   // NOTE
      first = values[0]; // FAULT stale-host
    }
    return first;
  }
  ~Doubler() { delete[] values; }
};

int main() {
  Doubler doubler;
  doubler.run();
  Buffer buffer;
} // NOTE
