// A GPU stops at a virtual call, and names its line.
// devices: sim
// fails: virtual.cpp:21: error: 'area' cannot run on a GPU: it is a virtual function
struct Shape {
  virtual double area() const { return 0; }
};

struct Square final : Shape {
  double area() const override { return 4; }
};

int main() {
  Square square;
  Shape &shape = square;
  double total = 0;
  // The class is known here.
#pragma acc serial copy(total)
  total += square.area();
#pragma acc serial copy(total)
  if (total == 4)
    total += shape.area();
}
