struct __accgo_add {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x += y)) { x += y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x = x + y)) { x = x + y; }
};
struct __accgo_multiply {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x *= y)) { x *= y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x = x * y)) { x = x * y; }
};
struct __accgo_and {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x &= y)) { x &= y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x = x & y)) { x = x & y; }
};
struct __accgo_or {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x |= y)) { x |= y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x = x | y)) { x = x | y; }
};
struct __accgo_xor {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x ^= y)) { x ^= y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x = x ^ y)) { x = x ^ y; }
};
struct __accgo_both {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x = x && y)) { x = x && y; }
};
struct __accgo_either {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x = x || y)) { x = x || y; }
};
struct __accgo_min {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(y < x), void(x = y)) { if (y < x) x = y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x > y), void(x = y)) { if (x > y) x = y; }
};
struct __accgo_max {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x < y), void(x = y)) { if (x < y) x = y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(y > x), void(x = y)) { if (y > x) x = y; }
};
