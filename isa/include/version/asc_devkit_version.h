// The release of asc-devkit whose API these headers follow. The vendor's build includes this file before every kernel.
#pragma once

#define ASC_DEVKIT_VERSION_STR "9.3.0"
#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 3
#define ASC_DEVKIT_PATCH 0
#define ASC_DEVKIT_PRERELEASE ""
#define ASC_DEVKIT_VERSION_NUM (ASC_DEVKIT_MAJOR * 10000000 + ASC_DEVKIT_MINOR * 100000 + ASC_DEVKIT_PATCH * 1000)
