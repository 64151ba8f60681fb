// A program may not branch into or out of a compute construct (2.5.4).
int out_of(int *a, int n) {
#pragma acc parallel
  if (a[0])
    return 1; // ERROR "return"
#pragma acc serial
  if (a[0])
    goto end; // ERROR
  while (n--) {
#pragma acc kernels
    {
      if (a[0])
        break; // ERROR "break"
      if (a[1])
        continue; // ERROR "continue"
    }
  }
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    if (a[i])
      return i; // ERROR "return"
end:
  return 0;
}

void into(int *a, int n) {
  if (n)
    goto inside; // ERROR
#pragma acc serial
  {
  inside:
    a[0] = 0;
  }
  switch (n) {
  default:
#pragma acc serial
  {
  case 1: // ERROR
    a[0] = 0;
  }
  }
}

// Each case belongs to a switch that is inside the construct.
void within(int *a, int n) {
#pragma acc serial
  switch (n)
    if (a[0])
    case 1:
      a[0] = 1;
    else
    case 2:
      a[0] = 2;
}
