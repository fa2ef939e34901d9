# The builds of `tools/dev sanitize` and `tools/dev fuzz`. Kernels, being the user's code, are never sanitized.
set(DAVSIM_SANITIZE "" CACHE STRING "address (with undefined behaviour) or thread")

if(DAVSIM_SANITIZE STREQUAL "address")
    set(sanitizers -fsanitize=address,undefined)
    # The fuzzer is coverage-guided. Only the parsers in the allowlist are instrumented, to limit the overhead.
    add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp
                        "-fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/covered.txt")
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(DAVSIM_SANITIZE STREQUAL "thread")
    set(sanitizers -fsanitize=thread)
    # Fibers and SIMT threads abandon stack frames, which would overflow ThreadSanitizer's shadow call stack, so
    # reports omit callers. Fibers need no other annotation, since they never migrate between threads.
    add_compile_options(-fno-sanitize-thread-func-entry-exit)
elseif(DAVSIM_SANITIZE)
    message(FATAL_ERROR "DAVSIM_SANITIZE is address or thread")
endif()

if(DAVSIM_SANITIZE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
    add_compile_options(${sanitizers})
    add_link_options(${sanitizers})
endif()
