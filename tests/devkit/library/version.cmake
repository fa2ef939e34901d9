set_cann_package(asc-devkit VERSION "1.2.3")
