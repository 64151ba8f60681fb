// Replaces a weak definition of whole_bytes.c.
#pragma acc routine seq
int replaced(int i) { return 2 * i; }
