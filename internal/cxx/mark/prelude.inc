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

template <class T, bool = __is_trivially_destructible(T)> struct __accgo_end { enum { destroy }; };
template <class T> struct __accgo_end<T, false> {
  static void destroy(T *copy) { copy->~T(); }
};

template <class T> auto __accgo_multiply(T &x, T &y, int) -> decltype(void(x *= y)) { x *= y; }
template <class T> auto __accgo_multiply(T &x, T &y, long) -> decltype(void(x = x * y)) { x = x * y; }
template <class T, bool = __is_class(T), class = void> struct __accgo_product { enum { construct, combine }; };
template <class T> struct __accgo_product<T, true, decltype(__accgo_multiply(*(T *)0, *(T *)0, 0))> {
  static void construct(T *copy) {
    static_assert(!__is_aggregate(T), "T(1) would set only the first member");
    ::new (__accgo_tag(), copy) T(1);
  }
  static void combine(T *original, T *copy) { __accgo_multiply(*original, *copy, 0); }
};

template <class T, bool = __is_class(T) && __is_constructible(T), class = void>
struct __accgo_sum { enum { construct, combine }; };
template <class T> struct __accgo_sum<T, true, decltype(void(*(T *)0 += *(T *)0))> {
  static void construct(T *copy) { ::new (__accgo_tag(), __builtin_memset((void *)copy, 0, sizeof(T))) T(); }
  static void combine(T *original, T *copy) { *original += *copy; }
};

template <class T, bool = __is_class(T) && __is_trivially_copyable(T), class = void>
struct __accgo_order { enum { min, max }; };
template <class T> struct __accgo_order<T, true, decltype(void(*(T *)0 < *(T *)0 ? *(T *)0 = *(T *)0 : *(T *)0))> {
  static void min(T *original, T *copy) { if (*copy < *original) *original = *copy; }
  static void max(T *original, T *copy) { if (*original < *copy) *original = *copy; }
};

template <class T> T &__accgo_device_if_same(T &used, const volatile void *named, void *device) {
  return __builtin_addressof(used) == named ? *(T *)device : used;
}
#pragma pack(pop)
