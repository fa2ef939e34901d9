// The release of the vendor's metadef package whose host API these headers follow.
#pragma once

#define METADEF_VERSION_STR "9.3.0"
#define METADEF_VERSION_NUM 90300000
