/* 0: baseline; 1: AVX2; 2: AVX-512. These are the features that setup.py turns on for each.
   It asks CPUID itself, since __builtin_cpu_supports needs a runtime that Windows does not link. */
#if defined(__x86_64__) && (defined(__GNUC__) || defined(__clang__))
#include <cpuid.h>

#define HAS(word, bits) (((word) & (bits)) == (bits))

static inline int cpu_level(void) {
    const unsigned ymm = 0x06, zmm = 0xE6;
    const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    unsigned a, b, c, d, saved; /* the registers that the operating system saves */
    if (!__get_cpuid(1, &a, &b, &c, &d) || !HAS(c, bit_OSXSAVE | bit_AVX | bit_FMA)) return 0;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return 0;
    if (!HAS(saved, ymm) || !HAS(b, bit_AVX2 | bit_BMI | bit_BMI2)) return 0;
    return HAS(saved, zmm) && HAS(b, avx512) ? 2 : 1;
}
#else
static inline int cpu_level(void) { return 0; }
#endif
