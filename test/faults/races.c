// Iterations of an independent loop that touch one location.
enum { N = 100 };
static int a[N], b[N], matrix[N][N];

static void recurrence(void) {
#pragma acc parallel loop copy(a) // NOTE "may run at the same time"
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1; // FAULT race "'a[1]'" "'seq'"
}

static void write_after_read(void) {
#pragma acc kernels loop independent
  for (int i = 0; i < N - 1; i++) {
    int next = a[i + 1]; // NOTE "read here"
    a[i] = next;         // FAULT race "'a[1]'"
  }
}

static void histogram(void) {
  int bins[8] = {0};
#pragma acc parallel loop copy(bins) num_gangs(50)
  for (int i = 0; i < N; i++)
    bins[i % 8]++; // FAULT race "'bins[0]'" "atomic update"
}

static void atomic_on_one_side(void) {
  int count[1] = {0};
#pragma acc parallel loop copy(count)
  for (int i = 0; i < N; i++) {
#pragma acc atomic update
    count[0]++;      // FAULT race "'count[0]'"
    b[i] = count[0]; // NOTE "read here"
  }
}

static void shared_workspace(void) {
  int pair[2];
#pragma acc parallel loop create(pair)
  for (int i = 0; i < N; i++) {
    pair[0] = a[i] + i; // FAULT race "'pair[0]'" "to a 'private' clause"
    b[i] = pair[0] * 2;
  }
}

static void lanes_share_an_array(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    int kept[4];
#pragma acc loop vector // NOTE "may run at the same time"
    for (int j = 0; j < N; j++) {
      kept[j % 4] = matrix[i][j]; // FAULT race "'kept[0]'"
      matrix[i][j] = kept[j % 4] + 1;
    }
  }
}

static void lanes_pass_on_a_scalar(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    int previous = 0;
#pragma acc loop vector
    for (int j = 0; j < N; j++) {
      int current = matrix[i][j];
      matrix[i][j] = previous; // FAULT race "'previous'"
      previous = current;      // NOTE "written here"
    }
  }
}

static void result_in_a_private_copy(void) {
  int found = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (i > 50)
      found = i; // FAULT race "'found'"
  a[0] = found;
}

static void only_the_outer_loop(void) {
#pragma acc parallel loop // NOTE "may run at the same time"
  for (int i = 0; i < N; i++) {
#pragma acc loop
    for (int j = 0; j < N; j++)
      b[j] += matrix[i][j]; // FAULT race "'b[0]'"
  }
}

static void gangs_do_not_wait(void) {
#pragma acc parallel // NOTE "never wait"
  {
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      a[i] = i; // FAULT race "another gang"
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      b[i] = a[N - 1 - i];
  }
}

#pragma acc routine vector
static void spread(int *row) {
#pragma acc loop vector
  for (int j = 0; j < N; j++)
    row[j / 2] = j; // FAULT race "'matrix[0][0]'"
}

static void in_a_routine(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++)
    spread(matrix[i]);
}

static void no_reduction_clause(void) {
  int sum = 0, most = 0;
#pragma acc parallel loop // FAULT implicit-reduction "'sum'" "reduction(+:sum)"
  for (int i = 0; i < N; i++)
    sum += a[i];
#pragma acc parallel loop reduction(max:most)
  for (int i = 0; i < N; i++) {
#pragma acc loop // FAULT implicit-reduction "reduction(max:most)"
    for (int j = 0; j < N; j++)
      most = matrix[i][j] > most ? matrix[i][j] : most;
  }
#pragma acc kernels
  for (int i = 0; i < N; i++)
    sum += most;
}

static void last_value_of_the_lanes(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    int last = 0;
#pragma acc loop vector
    for (int j = 0; j < N; j++)
      last = matrix[i][j] + j; // NOTE "written here"
    a[i] = last;           // FAULT race "'last'"
  }
}

static void temporary_in_a_data_clause(void) {
  int twice = 0;
#pragma acc parallel loop copy(a, twice)
  for (int i = 0; i < N; i++) {
    twice = 2 * i; // FAULT race "'twice'" "to a 'private' clause"
    a[i] = twice;
  }
}

static void values_differ_at_last(void) {
  int flag[1] = {0};
#pragma acc parallel loop copy(flag)
  for (int i = 0; i < N; i++)
    flag[0] = i == N - 1; // FAULT race "'flag[0]'" "atomic write"
}

static void one_value_but_a_reader(void) {
  int flag[1] = {0};
#pragma acc parallel loop copy(flag)
  for (int i = 0; i < N; i++) {
    flag[0] = 1; // NOTE "written here"
    if (i == N - 1)
      a[0] = flag[0]; // FAULT race "device read"
  }
}

static void one_value_but_not_at_once(void) {
  int state[1] = {0};
#pragma acc parallel loop copy(state)
  for (int i = 0; i < N; i++) {
    state[0] = 1; // FAULT race "'state[0]'"
    state[0] = 2;
  }
}

static void structs_differ(void) {
  struct point {
    int x, y;
  } last = {0}, points[2] = {{1, 2}, {1, 3}};
#pragma acc parallel loop copy(last) copyin(points)
  for (int i = 0; i < 2; i++)
    last = points[i]; // FAULT race "'last."
}

static void fields_of_one_word(void) {
  struct {
    unsigned low : 1, high : 1;
  } bits = {0};
#pragma acc parallel loop copy(bits)
  for (int i = 0; i < 2; i++) {
    if (i == 0)
      bits.low = 1;
    else
      bits.high = 0; // FAULT race
  }
}

static void flag_that_the_host_never_sees(void) {
  int seen = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (i > 50)
      seen = 1; // FAULT race "never sees"
  a[0] = seen;
}

static void lanes_store_different_values(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    int marks[2];
#pragma acc loop vector
    for (int j = 0; j < N; j++)
      marks[j % 2] = j; // FAULT race "'marks[0]'"
    a[i] = marks[0];
  }
}

int main(void) {
  values_differ_at_last();
  one_value_but_a_reader();
  one_value_but_not_at_once();
  structs_differ();
  fields_of_one_word();
  flag_that_the_host_never_sees();
  lanes_store_different_values();
  temporary_in_a_data_clause();
  no_reduction_clause();
  last_value_of_the_lanes();
  recurrence();
  write_after_read();
  histogram();
  atomic_on_one_side();
  shared_workspace();
  lanes_share_an_array();
  lanes_pass_on_a_scalar();
  result_in_a_private_copy();
  only_the_outer_loop();
  gangs_do_not_wait();
  in_a_routine();
}
