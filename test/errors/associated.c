// Directives without the statement that they need. Each stands on the same line as that statement.
// clang-format off

void not_a_for_loop(int *a, int n) {
  _Pragma("acc parallel loop") a[0] = n; // ERROR
  _Pragma("acc kernels loop") while (n--) a[n] = 0; // ERROR
}

void not_a_statement(int *a) {
  _Pragma("acc parallel") int declared = a[0]; // ERROR
  { _Pragma("acc data copy(a[0:1])") } // WARNING "statement"
  { _Pragma("acc host_data use_device(a)") } // ERROR
}

#define ROWS for (int j = 0; j < n; j++)
#define COLUMNS for (int i = 0; i < n; i++)

void not_a_tight_nest(int *a, int n) {
  _Pragma("acc parallel loop collapse(2)") ROWS a[j] = 0; // ERROR
  _Pragma("acc parallel loop tile(2, 2)") ROWS a[j] = 0; // ERROR
  _Pragma("acc parallel loop collapse(2)") ROWS { a[j] = 0; COLUMNS a[i] = 0; } // ERROR
  _Pragma("acc parallel loop tile(2, 2)") ROWS { COLUMNS a[i] = 0; a[j] = 0; } // ERROR
  _Pragma("acc parallel loop collapse(force:2)") ROWS { COLUMNS a[i] = 0; COLUMNS a[i] = 1; } // ERROR
  _Pragma("acc parallel loop collapse(2)") ROWS _Pragma("acc loop") COLUMNS a[i] = 0; // ERROR
  _Pragma("acc parallel loop collapse(force:2)") ROWS { _Pragma("acc atomic") a[j]++; COLUMNS a[i] = 0; } // ERROR
}
