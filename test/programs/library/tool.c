// ACC_PROFLIB loads a tool into a program that knows nothing of it.
// tool: tool_library.c
// prints: the tool saw a region in main
int main(void) {
  int status = 1;
#pragma acc serial copy(status)
  status--;
  return status;
}
