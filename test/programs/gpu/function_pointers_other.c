// This is linked into function_pointers.c.
typedef int operation(int);

#pragma acc routine seq
static int less_seven(int x) { return x - 7; }

#pragma acc routine seq
int tripled(int x) { return 3 * x; }

#pragma acc routine seq
int apply_twice(operation *f, int x) { return f(f(x)); }

#pragma acc routine seq
double mean_of_ends(double (*f)(double), double a, double b) { return (f(a) + f(b)) / 2; }

#pragma acc routine seq
operation *choose_elsewhere(void) { return less_seven; }

operation *chosen_by_host(void) { return less_seven; }
