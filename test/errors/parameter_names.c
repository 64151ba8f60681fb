// A message names the parameter that a routine reaches memory through.

struct walker {
  long state[4];
};

#pragma acc routine vector
void advance(struct walker *walker, int n) {
#pragma acc loop independent // WARNING "'walker'"
  for (int i = 0; i < n; i++)
    *walker->state = *walker->state * 5 + i;
}
