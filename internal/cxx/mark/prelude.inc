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

template <class T, bool = __is_class(T), class = void> struct __accgo_product { enum { construct, combine }; };
template <class T> struct __accgo_product<T, true, decltype(void(*(T *)0 *= *(T *)0))> {
  static void construct(T *copy) { ::new (__accgo_tag(), copy) T(1); }
  static void combine(T *original, T *copy) { *original *= *copy; }
};
#pragma pack(pop)
