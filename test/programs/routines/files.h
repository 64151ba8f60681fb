// What files.c uses from files_library.c.
struct pair {
  int a;
  double b;
};

extern int factors[4];
#pragma acc declare copyin(factors)

#pragma acc routine seq
int scaled(int n);

#pragma acc routine seq
struct pair swapped(struct pair p);

#pragma acc routine vector
int row_sum(const int *row, int n);

#pragma acc routine gang
void increment_all(int *a, int n);

#pragma acc routine seq
int runs_on_sim(void);

void set_factor(int index, int value);
