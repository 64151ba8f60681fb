// Statements that are no form of the atomic construct (2.12).
// clang-format off
struct pair {
  int first, second;
};

void forms(int x, int y, int v, struct pair p, struct pair q) {
#pragma acc parallel copy(x, y, v)
  {
#pragma acc atomic read
    v = x + 1; // ERROR
#pragma acc atomic read
    p = q; // ERROR
#pragma acc atomic write
    x += 1; // ERROR
#pragma acc atomic
    x = y; // ERROR
#pragma acc atomic update
    x = y + 1; // ERROR
#pragma acc atomic
    x %= 2; // ERROR
#pragma acc atomic
    x = x && y; // ERROR
#pragma acc atomic
    x = x * 2 + 1; // ERROR
#pragma acc atomic
    if (y) x++; // ERROR
#pragma acc atomic capture
    x++; // ERROR
#pragma acc atomic capture
    v = x; // ERROR
#pragma acc atomic capture
    { v = y; x++; } // ERROR
#pragma acc atomic capture
    { x = 1; v = x; } // ERROR
#pragma acc atomic capture
    { v = x; x++; y++; } // ERROR
  }
}

void clauses(int x, int v) {
#pragma acc parallel copy(x, v)
  {
#pragma acc atomic read write // ERROR "write"
    v = x;
#pragma acc atomic async // ERROR "async"
    x++;
  }
}
