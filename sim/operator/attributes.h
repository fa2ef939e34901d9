// Converts an operator's attributes from a case's JSON to the binary form that host code reads.
#pragma once

#include <deque>

#include "host_api/op_def.h"
#include "sim/support/json_file.h"

namespace davsim::operators {

class Attributes {
public:
    /// `attributes_json` is the case's `attrs` object, if any. Throws BadInput if a value is missing or has the wrong
    /// type.
    Attributes(const ops::OpDef& definition, const OperatorImplementation& implementation,
               const std::optional<support::JsonValue>& attributes_json);

    /// The result points into this object, and is valid for its lifetime.
    const gert::RuntimeAttrs& get_runtime_attrs() const { return runtime_attrs_; }
    /// Returns a JSON object of all attribute values by name, including defaults.
    const std::shared_ptr<support::Json>& get_json() const { return json_; }

private:
    template <typename T>
    const void* store_value(const T& value);
    template <typename T>
    const void* store_value(const std::vector<T>& values);

    std::deque<std::vector<uint64_t>> storage_;
    gert::RuntimeAttrs runtime_attrs_;
    std::shared_ptr<support::Json> json_;
};

}  // namespace davsim::operators
