#error "the tiling of another SoC must not be compiled"
