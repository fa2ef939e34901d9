#include "isa/footprint.h"

#include <algorithm>

namespace davsim {

void Footprint::add_misalignment(Misalignment misalignment) {
    if (std::ranges::find(misalignments, misalignment.site, &Misalignment::site) == misalignments.end())
        misalignments.push_back(misalignment);
}

}  // namespace davsim
