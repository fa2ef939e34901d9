set(UNITS "ascend910b" "ascend950")
set(FOLDERS "arch22" "arch35")
add_modules_sources(OPTYPE probe COMPUTE_UNIT ${UNITS} TILING_DIR ${FOLDERS})
