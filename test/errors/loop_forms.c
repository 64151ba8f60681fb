// Loops whose iterations cannot be counted on entry (2.9).
void headers(int *a, int n) {
#pragma acc parallel loop
  for (double x = 0; x < n; x++) // ERROR
    a[0] = 0;
#pragma acc parallel loop
  for (int i = 1; i < n; i *= 2) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0; a[i]; i++) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0; i * i < n; i++) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0; i < n - i; i++) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 1; i < n; i += i) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0; i < n; i--) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0; i < n; (void)n) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0; i < n;) // ERROR
    a[i] = 0;
#pragma acc parallel loop
  for (int i = 0;; i++) // ERROR
    a[i] = 0;
}

void bodies(int *a, int n) {
#pragma acc parallel
  {
#pragma acc loop gang
    for (int i = 0; i < n; i++)
      if (a[i])
        break; // ERROR
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      if (a[i])
        goto done; // ERROR
  done:;
  }
}

void nests(int *a, int n) {
#pragma acc parallel loop collapse(2)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < j; i++) // ERROR
      a[i] = 0;
#pragma acc parallel loop tile(2, 2)
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++) // ERROR
      a[i] = 0;
}
