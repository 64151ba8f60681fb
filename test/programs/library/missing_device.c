// A device that is asked for and missing is an error, never a silent fallback.
// devices: sim
// env: ACC_DEVICE_TYPE=abacus
// fails: abacus
int main(void) {
  int status = 0;
#pragma acc serial copy(status)
  status *= 2;
  return status;
}
