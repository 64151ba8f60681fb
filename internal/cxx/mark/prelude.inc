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

template <bool> struct __accgo_if {};
template <> struct __accgo_if<true> { typedef void type; };

template <class T, bool = __is_trivially_copyable(T), class = void> struct __accgo_zero { enum { construct }; };
template <class T> struct __accgo_zero<T, true, void> {
  template <class U> static auto make(U *copy, int) -> decltype(void(U())) { ::new (__accgo_tag(), copy) U(); }
  static void make(T *, long) {}
  static void construct(T *copy) { make((T *)__builtin_memset((void *)copy, 0, sizeof(T)), 0); }
};
template <class T> struct __accgo_zero<T, false, decltype(void(T()))> {
  static void construct(T *copy) { ::new (__accgo_tag(), __builtin_memset((void *)copy, 0, sizeof(T))) T(); }
};

/* T(1) would set only the first member of an aggregate. */
template <class T, bool = __is_aggregate(T), class = void> struct __accgo_one { enum { construct }; };
template <class T> struct __accgo_one<T, false, decltype(void(T(1)))> {
  static void construct(T *copy) { ::new (__accgo_tag(), copy) T(1); }
};

/* This takes a std::array apart, but no class that derives from one. */
template <class T, class = void> struct __accgo_element { typedef T type; };
template <class T>
struct __accgo_element<T, typename __accgo_if<__is_same(decltype(&T::_M_elems), decltype(T::_M_elems) T::*)>::type>
    : __accgo_element<__accgo_object<decltype(T::_M_elems)> > {};
template <class T> using __accgo_reduced = typename __accgo_element<T>::type;

template <class Operator, class T, bool = __is_class(T), class = void> struct __accgo_reduce { enum { combine }; };
template <class Operator, class T>
struct __accgo_reduce<Operator, T, true, decltype(Operator::apply(*(T *)0, *(T *)0, 0))> {
  static void combine(T *original, T *copy) { Operator::apply(*original, *copy, 0); }
};

/* Only a class that has the operator needs an identity. */
template <class Operator, class T, class Identity, class = void> struct __accgo_identity { enum { construct }; };
template <class Operator, class T, class Identity>
struct __accgo_identity<Operator, T, Identity, decltype(void(&__accgo_reduce<Operator, T>::combine))> : Identity {};

template <class T> T &__accgo_device_if_same(T &used, const volatile void *named, void *device) {
  return __builtin_addressof(used) == named ? *(T *)device : used;
}
#pragma pack(pop)
