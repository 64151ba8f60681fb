// Mistakes that show only once a region's uses are known.
int table[4];

#pragma acc routine seq
int first(void) { return table[0]; }

void unset_pointer(double *t) {
#pragma acc parallel loop private(t) // ERROR "t[0:length]"
  for (int i = 0; i < 4; i++)
    t[0] = i;
}

void captured_global(int *result) {
#pragma acc serial copy(capture: table) // ERROR "table"
  result[0] = first();
}
