// Messages name members, and not this.
// flags: -acc=gpu
struct Base {
  int shared;
};

struct Derived : virtual Base {
  int own, bins[8];
  void race() {
#pragma acc parallel loop // WARNING "a value of 'own'"
    for (int i = 0; i < 100; i++)
      own = 2 * own + i;
#pragma acc parallel loop // WARNING "an element of 'bins'"
    for (int i = 1; i < 8; i++)
      bins[i] = bins[i - 1];
  }
};

void virtual_bases(Derived *all, int n) {
  all->race();
#pragma acc parallel loop copy(all[0:n])
  for (int i = 0; i < n; i++)
    all[i].shared = i; // ERROR "virtual base"
}
