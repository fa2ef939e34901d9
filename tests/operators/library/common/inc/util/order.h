#error "the header of this name in the --with tree comes first"
