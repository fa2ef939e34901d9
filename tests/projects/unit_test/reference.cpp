#ifdef __NPU_ARCH__
#error "davsim took over a source that is not its own"
#endif

int AddShift(int value, int shift) { return value + shift; }
