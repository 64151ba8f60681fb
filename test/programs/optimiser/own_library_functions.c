// This is linked into own_library.c.
double cbrt(double x) { return x + 1; }
int tan(int x) { return 2 * x; }
