// Routines that C and C++ call across, with arguments that AArch64 and x86-64 pass differently.
struct three_floats {
  float x, y, z;
};

struct four_doubles {
  double v[4];
};

struct three_longs {
  long v[3];
};

struct three_ints {
  int v[3];
};

struct four_ints {
  int v[4];
};

struct three_bytes {
  char v[3];
};

struct two_pointers {
  const int *first, *second;
};

#define ROUTINE _Pragma("acc routine seq")
#define DECLARE_ROUTINES(language) \
  ROUTINE struct three_floats scaled_in_##language(struct three_floats f, float by); \
  ROUTINE struct four_doubles reversed_in_##language(struct four_doubles d, int last); \
  ROUTINE struct three_longs widened_in_##language(struct three_ints i, struct three_longs l); \
  ROUTINE struct four_ints added_in_##language(struct four_ints f, struct three_bytes b); \
  ROUTINE struct three_bytes turned_in_##language(struct three_bytes b); \
  ROUTINE int picked_in_##language(struct two_pointers p, unsigned char u, signed char s);

#define DEFINE_ROUTINES(language) \
  struct three_floats scaled_in_##language(struct three_floats f, float by) { \
    struct three_floats scaled = {f.x * by, f.y * by, f.z * by}; \
    return scaled; \
  } \
  struct four_doubles reversed_in_##language(struct four_doubles d, int last) { \
    struct four_doubles reversed = {{d.v[3], d.v[2], d.v[1], d.v[0] + last}}; \
    return reversed; \
  } \
  struct three_longs widened_in_##language(struct three_ints i, struct three_longs l) { \
    l.v[2] += i.v[2]; \
    return l; \
  } \
  struct four_ints added_in_##language(struct four_ints f, struct three_bytes b) { \
    f.v[3] += b.v[2]; \
    return f; \
  } \
  struct three_bytes turned_in_##language(struct three_bytes b) { \
    struct three_bytes turned = {{b.v[2], b.v[1], b.v[0]}}; \
    return turned; \
  } \
  int picked_in_##language(struct two_pointers p, unsigned char u, signed char s) { \
    return *p.second + u + s; \
  }

#define CALL_ROUTINES(language, got) \
  { \
    const int one = 1, two = 2; \
    struct three_floats f = {1, 2, 3}; \
    struct four_doubles d = {{1, 2, 3, 4}}; \
    struct three_ints i = {{10, 20, 30}}; \
    struct three_longs l = {{1, 2, 3}}; \
    struct two_pointers p = {&one, &two}; \
    struct four_ints four = {{1, 2, 3, 4}}; \
    struct three_bytes b = {{5, 6, 7}}; \
    got[0] = scaled_in_##language(f, 2).z; \
    got[1] = reversed_in_##language(d, 7).v[3]; \
    got[2] = widened_in_##language(i, l).v[2]; \
    got[3] = l.v[2]; \
    got[4] = picked_in_##language(p, 200, -100); \
    got[5] = added_in_##language(four, turned_in_##language(b)).v[3]; \
  }

DECLARE_ROUTINES(c)
DECLARE_ROUTINES(cxx)
void call_from_c(double got[6]);
