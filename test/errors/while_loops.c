// Only 'seq' lets a loop directive stand before a while or a do loop.
// clang-format off

void loops(int *a, int n) {
#pragma acc serial copy(a[0:n])
  {
    _Pragma("acc loop seq") while (n--) a[n] = 0; // WARNING "'while'"
    _Pragma("acc loop seq") do a[n] = 0; while (n--); // WARNING "'do'"
    _Pragma("acc loop") while (n--) a[n] = 0; // ERROR "'for'"
    _Pragma("acc loop seq") a[n] = 0; // ERROR "'for'"
    _Pragma("acc loop seq collapse(2)") while (n--) for (int i = 0; i < n; i++) a[i] = 0; // ERROR "collapse"
  }
}
