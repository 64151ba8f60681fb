#pragma acc routine seq nohost
int in_another_file(int n) { return n + 300; }
