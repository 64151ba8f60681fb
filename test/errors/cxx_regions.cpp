// flags: -acc=sim
struct Link {
  Link *next;
  Link &operator++() { return *this = *next; }
  bool operator!=(const Link &other) const { return next != other.next; }
};

int start();

void regions(int n, float *a, Link first, Link last) {
#pragma acc parallel loop
  for (Link link = first; link != last; ++link) // ERROR "step"
    a[0] = 1;
#pragma acc serial
  {
    static int calls = start(); // ERROR "static"
    a[0] = calls;
  }
#pragma acc serial copy(first[0:n]) // ERROR "'Link'"
  a[0] = 1;
#pragma acc serial default(none) copy(a[0:1])
  a[0] = n; // ERROR "'n'"
}
