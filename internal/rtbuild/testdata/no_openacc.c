/* Has a name that only looks like one of the library's. */
__attribute__((weak)) int acc_add(int);

int main(void) { return acc_add ? acc_add(1) : 0; }
