/* 0: baseline; 1: AVX2 (x86-64-v3); 2: AVX-512 (x86-64-v4). */
static inline int cpu_level(void) {
#if defined(__x86_64__) && defined(__GNUC__)
#define HAS(feature) __builtin_cpu_supports(feature)
    if (!(HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))) return 0;
    if (!(HAS("avx512f") && HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl")))
        return 1;
    return 2;
#else
    return 0;
#endif
}
