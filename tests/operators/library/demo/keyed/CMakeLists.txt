add_kernel_sources(KERNEL_SRC old.cpp COMPUTE_UNITS ascend910b AUTO_SYNC true)
add_kernel_sources(
    KERNEL_SRC arch35/keyed.cpp  # a comment (with brackets
    COMPUTE_UNITS ascend950 ascend960dt
    AUTO_SYNC false
    OPTIONS "--cce-no-dcache-flush" -DFROM_THE_BUILD=3
)
