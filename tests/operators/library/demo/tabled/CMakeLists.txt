set(SOCS "ascend910b;ascend950")
set(FOLDERS "arch22;arch35")
add_modules_sources(COMPUTE_UNIT ${SOCS} TILING_DIR ${FOLDERS})
