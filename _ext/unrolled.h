/* UNROLLED(f, n, ...) is f(n, ...), with a copy of the inline function f for each small n. There
   the compiler knows the count of states, unrolls the loops over them and keeps vectors in registers. */
#define MOST_UNROLLED 8
#define UNROLLED(f, n, ...) \
    ((n) == 2 ? f(2, __VA_ARGS__) : (n) == 3 ? f(3, __VA_ARGS__) : (n) == 4 ? f(4, __VA_ARGS__) : \
     (n) == 5 ? f(5, __VA_ARGS__) : (n) == 6 ? f(6, __VA_ARGS__) : (n) == 7 ? f(7, __VA_ARGS__) : \
     (n) == 8 ? f(8, __VA_ARGS__) : f(n, __VA_ARGS__))

#if defined(__GNUC__) || defined(__clang__)
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#endif
