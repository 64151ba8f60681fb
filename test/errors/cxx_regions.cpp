// flags: -acc=sim
struct Link {
  Link *next;
  Link &operator++() { return *this = *next; }
  bool operator!=(const Link &other) const { return next != other.next; }
};

int start();

namespace std {
template <class T, int size> struct array { T _M_elems[size], &operator[](int); };
}
void fill(std::array<int, 4> &whole);

void private_section(std::array<int, 4> row) {
#pragma acc serial private(row[0:2])
  fill(row); // ERROR "whole container"
}

struct Tally {
  int sum;
  void add(int depth);
  void count();
};

void Tally::add(int depth) {
  if (depth > 0)
    add(depth - 1); // ERROR "own 'sum'"
  sum++;
}

void Tally::count() {
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 100; i++)
    add(i);
}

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
