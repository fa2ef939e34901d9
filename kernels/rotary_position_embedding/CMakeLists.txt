add_modules_sources(HOSTNAME ${OPHOST_NAME} MODE PRIVATE DIR ${CMAKE_CURRENT_SOURCE_DIR} ACLNNTYPE aclnn
                    OPTYPE rotary_position_embedding DEPENDENCIES vector_common rope_common)
add_kernel_sources(COMPUTE_UNITS ascend950 ascend960dt ascend960pr AUTO_SYNC false)
