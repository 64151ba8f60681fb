#pragma pack(push, 8)
extern "C" {
bool __accgo_is_site(int, void ** = 0) noexcept;
bool __accgo_is_part(int) noexcept;
bool __accgo_is_body(int) noexcept;
void __accgo_data_end(void **) noexcept;
void __accgo_register() noexcept;
void __accgo_unregister() noexcept;
}
struct __accgo_tag {};
namespace { struct __accgo_own {}; }
inline void *operator new(__typeof__(sizeof 0), __accgo_tag, void *place) { return place; }
template <class T> using __accgo_object = __remove_cv(__remove_all_extents(T));

template <class T, bool = __is_trivially_constructible(T) || (!__is_constructible(T) && __is_trivially_copyable(T))>
struct __accgo_private { enum { construct }; };
template <class T> struct __accgo_private<T, false> {
  static void construct(T *copy) { ::new (__accgo_tag(), copy) T; }
};

template <class T, bool = __is_trivially_copyable(T)> struct __accgo_copy { enum { construct }; };
template <class T> struct __accgo_copy<T, false> {
  static void construct(T *copy, T *original) { ::new (__accgo_tag(), copy) T(*original); }
};

template <class T> using __accgo_same = __accgo_copy<T, __is_trivially_constructible(T, T &)>;

template <class T, bool = __is_trivially_destructible(T)> struct __accgo_end { enum { destroy }; };
template <class T> struct __accgo_end<T, false> {
  static void destroy(T *copy) { copy->~T(); }
};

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
struct __accgo_min {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(y < x), void(x = y)) { if (y < x) x = y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(x > y), void(x = y)) { if (x > y) x = y; }
};
struct __accgo_max {
  template <class T> static auto apply(T &x, T &y, int) -> decltype(void(x < y), void(x = y)) { if (x < y) x = y; }
  template <class T> static auto apply(T &x, T &y, long) -> decltype(void(y > x), void(x = y)) { if (y > x) x = y; }
};

template <class T> void __accgo_start(__accgo_add, T *copy, decltype(void(T()), 0)) {
  ::new (__accgo_tag(), __builtin_memset((void *)copy, 0, sizeof(T))) T();
}
template <class T> void __accgo_start(__accgo_add, T *copy, long) {
  static_assert(__is_trivially_copyable(T), "no constructor makes a zero");
  __builtin_memset((void *)copy, 0, sizeof(T));
}
template <class T> void __accgo_start(__accgo_xor, T *copy, int) { __accgo_start(__accgo_add(), copy, 0); }
template <class T> void __accgo_start(__accgo_multiply, T *copy, int) {
  static_assert(!__is_aggregate(T), "T(1) would set only the first member");
  ::new (__accgo_tag(), copy) T(1);
}

template <class T, class = void> struct __accgo_element { typedef T type; };
template <class T> struct __accgo_element<T, decltype(void(sizeof(T::_M_elems[0])))>
    : __accgo_element<__accgo_object<decltype(T::_M_elems)> > {};

template <class Operator, class T, bool = __is_class(T), class = void>
struct __accgo_reduce { enum { start, combine }; };
template <class Operator, class T>
struct __accgo_reduce<Operator, T, true, decltype(Operator::apply(*(T *)0, *(T *)0, 0))> {
  static void start(T *copy) { __accgo_start(Operator(), copy, 0); }
  static void combine(T *original, T *copy) { Operator::apply(*original, *copy, 0); }
};
template <class Operator, class T>
using __accgo_reduction = __accgo_reduce<Operator, typename __accgo_element<T>::type>;

template <class T> T &__accgo_device_if_same(T &used, const volatile void *named, void *device) {
  return __builtin_addressof(used) == named ? *(T *)device : used;
}
#pragma pack(pop)
