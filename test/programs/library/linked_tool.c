// A tool that is linked in registers itself (5.3.2).
// with: tool_library.c
// prints: the tool saw a region in main
int main(void) {
  int status = 1;
#pragma acc kernels
  status--;
  return status;
}
