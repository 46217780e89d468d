// Compiles only if the flags that CMakeLists.txt sets for C++ have arrived.
#if !defined(FROM_VARIABLE) || !defined(FROM_LIBRARY) || !defined(FROM_SOURCE)
#error "a definition is missing"
#endif
#ifndef __CHAR_UNSIGNED__
#error "an option is missing"
#endif
static_assert(sizeof(WITH_COMMA) == sizeof("a, b"));

int main() {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads += 1;
#ifdef SHADOW
    if (int const threads = 1; threads == 0)
        return 1;
#endif
    return threads == 2 ? 0 : 1;
}
