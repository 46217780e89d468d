#ifdef SYCL_LANGUAGE_VERSION
#error "LANGUAGE CXX must keep a file from -fsycl"
#endif

/// One for small values, unless fast math simplifies the sum.
float rounded(float value) {
    return (value + 1e30F) - 1e30F + 1;
}
