#pragma acc routine seq
const char *name_of(int i) {
  static const char *const names[] = {"ab", "cd"};
  return names[i];
}
