/* `vec` holds LANES doubles and takes + - * / like one. The compiler's flags choose LANES. */
#ifndef TSDISC_VECTOR_H
#define TSDISC_VECTOR_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
/* Treat denormals as zero on this thread: x86 would spend over 100 cycles on each. */
static inline unsigned flush_denormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
static inline void restore_denormals(unsigned mode) { _mm_setcsr(mode); }
#else
static inline unsigned flush_denormals(void) { return 0; }
static inline void restore_denormals(unsigned mode) { (void)mode; }
#endif

#if defined(TSDISC_ONE_LANE) || !(defined(__GNUC__) || defined(__clang__))
#define LANES 1
#elif defined(__AVX512F__)
#define LANES 8
#define X86(operation) _mm512_##operation##_pd
#elif defined(__AVX2__)
#define LANES 4
#define X86(operation) _mm256_##operation##_pd
#elif defined(__SSE2__)
#define LANES 2
#define X86(operation) _mm_##operation##_pd
#else
#define LANES 2
#endif

#if LANES == 1
typedef double vec;
typedef uint64_t vec_bits;
#define MASK(condition) (0 - (vec_bits)(condition))
#else
typedef double vec __attribute__((vector_size(8 * LANES), may_alias));
typedef uint64_t vec_bits __attribute__((vector_size(8 * LANES)));
#define MASK(condition) ((vec_bits)(condition))
#endif

/* A hint, which is harmless at any address. */
#if defined(__GNUC__) || defined(__clang__)
static inline void prefetch(const void *address) { __builtin_prefetch(address, 0, 2); }
#else
static inline void prefetch(const void *address) { (void)address; }
#endif

static inline vec splat(double x) { vec zero = {0}; return x - zero; }
static inline vec load(const double *from) { vec v; memcpy(&v, from, sizeof v); return v; }
static inline void store(double *to, vec v) { memcpy(to, &v, sizeof v); }
static inline vec_bits to_bits(vec v) { vec_bits b; memcpy(&b, &v, sizeof b); return b; }
static inline vec from_bits(vec_bits b) { vec v; memcpy(&v, &b, sizeof v); return v; }

#if LANES == 8
#define WHERE(a, op, code, b, yes, no) _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, code), no, yes)
#elif LANES == 4
#define WHERE(a, op, code, b, yes, no) _mm256_blendv_pd(no, yes, _mm256_cmp_pd(a, b, code))
#else
#define WHERE(a, op, code, b, yes, no) \
    from_bits((MASK(a op b) & to_bits(yes)) | (~MASK(a op b) & to_bits(no)))
#endif
static inline vec where_less(vec a, vec b, vec yes, vec no) { return WHERE(a, <, _CMP_LT_OQ, b, yes, no); }
static inline vec where_equal(vec a, vec b, vec yes, vec no) { return WHERE(a, ==, _CMP_EQ_OQ, b, yes, no); }

/* Both give b where either is NaN. */
#ifdef X86
static inline vec vmin(vec a, vec b) { return X86(min)(a, b); }
static inline vec vmax(vec a, vec b) { return X86(max)(a, b); }
#else
static inline vec vmin(vec a, vec b) { return where_less(a, b, a, b); }
static inline vec vmax(vec a, vec b) { return where_less(b, a, a, b); }
#endif

static inline vec vabs(vec v) { return from_bits(to_bits(v) & 0x7FFFFFFFFFFFFFFFull); }

/* For a positive normal v = mantissa * 2^exponent, with the mantissa in [1, 2). */
static inline vec mantissa(vec v) {
    return from_bits((to_bits(v) & 0x000FFFFFFFFFFFFFull) | 0x3FF0000000000000ull);
}
static inline vec exponent(vec v) {
    return from_bits((to_bits(v) >> 52) | 0x4330000000000000ull) - (4503599627370496.0 + 1023.0);
}
/* v * 2^n, where `shifted` is n + 1.5 * 2^52: a sum that leaves the integer n in the low bits. */
static inline vec times_power_of_two(vec v, vec shifted) {
    return from_bits(to_bits(v) + (to_bits(shifted) << 52));
}

#endif
