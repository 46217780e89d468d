#include <cstdio>

#ifdef SYCL_LANGUAGE_VERSION
#error "-fsycl must not reach the sources of a library's user"
#endif

float half(float value);
float rounded(float value);

int main() {
    std::printf("%g %g\n", half(42), rounded(5));
}
