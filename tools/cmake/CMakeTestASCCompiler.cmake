# The compiler is davsim itself, so no test compilation is needed.
