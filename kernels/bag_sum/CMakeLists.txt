add_modules_sources(HOSTNAME ${OPHOST_NAME} MODE PRIVATE DIR ${CMAKE_CURRENT_SOURCE_DIR} ACLNNTYPE aclnn
                    OPTYPE bag_sum DEPENDENCIES vector_common)
add_kernel_sources(AUTO_SYNC false)
