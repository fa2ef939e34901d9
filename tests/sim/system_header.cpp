#include "sim/operator/system_header.h"

#include "tests/support/catch.h"

TEST_CASE("an operator installed under /usr is not classified as a system header") {
    for (const char* operator_file :
         {"/usr/share/davsim/kernels/modulate/op_kernel/modulate.cpp", "/usr/local/src/op/include/a.h",
          "/usr/lib/davsim/include/host_api/template_key.h"})
        CHECK(!davsim::operators::is_system_header(operator_file));
    for (const char* header : {"/usr/include/stdio.h", "/usr/lib/llvm-19/lib/clang/19/include/stddef.h",
                               "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/vector"})
        CHECK(davsim::operators::is_system_header(header));
}
