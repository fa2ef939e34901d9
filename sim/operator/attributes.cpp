#include "sim/operator/attributes.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

void read_attribute_value(const support::JsonValue& json, bool& value) {
    value = json.get_json().is_number() ? json.get_integer(0, 1) == 1 : json.get_bool();
}
void read_attribute_value(const support::JsonValue& json, int64_t& value) {
    value =
        json.get_json().is_boolean() ? static_cast<int64_t>(json.get_bool()) : json.get_integer(INT64_MIN, INT64_MAX);
}
void read_attribute_value(const support::JsonValue& json, float& value) {
    value = json.get_json().is_number() ? json.get_json().get<float>() : static_cast<float>(json.get_number());
}
void read_attribute_value(const support::JsonValue& json, std::string& value) {
    value = json.get_json().is_number() ? json.get_json().dump() : json.get_string();
}

/// Reads `json` into `values`. A scalar is read as a list of one element.
template <typename T>
void read_attribute_value(const support::JsonValue& json, std::vector<T>& values) {
    values.clear();
    for (const support::JsonValue& element : json.is_array() ? json.get_elements() : std::vector{json}) {
        T value{};
        read_attribute_value(element, value);
        values.push_back(value);
    }
}

}  // namespace

template <typename T>
const void* Attributes::store_value(const T& value) {
    if constexpr (std::is_same_v<T, std::string>)
        return std::memcpy(storage_.emplace_back(value.size() / 8 + 1).data(), value.data(), value.size());
    else return std::memcpy(storage_.emplace_back(1).data(), &value, sizeof value);
}

template <typename T>
const void* Attributes::store_value(const std::vector<T>& values) {
    auto* const list = reinterpret_cast<gert::ContinuousVector*>(storage_.emplace_back(values.size() + 3).data());
    list->Init(values.size());
    list->SetSize(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
        if constexpr (std::is_arithmetic_v<T>) static_cast<T*>(list->MutableData())[i] = values[i];
        else static_cast<const void**>(list->MutableData())[i] = store_value(values[i]);
    }
    return list;
}

Attributes::Attributes(const ops::OpDef& definition, const OperatorImplementation& implementation,
                       const std::optional<support::JsonValue>& attributes_json)
    : json_(std::make_shared<support::Json>(support::Json::object())) {
    const auto add_attribute = [&](const std::string& name, AttributeValue value, bool is_required) {
        auto json = attributes_json ? attributes_json->find(name) : std::nullopt;
        if (json && json->get_json().is_null()) json.reset();
        if (!json && is_required)
            throw support::BadInput(fmt::format("{0} needs the attribute '{1}'; give it with --attr {1}=VALUE",
                                                definition.core.type, name));
        std::visit(
            [&](auto& typed_value) {
                if (json) read_attribute_value(*json, typed_value);
                runtime_attrs_.values.push_back(store_value(typed_value));
                (*json_)[name] = typed_value;
            },
            value);
    };
    for (const ops::OpAttrDef& attribute : definition.attributes)
        add_attribute(attribute.name, attribute.value, attribute.is_required && !attribute.has_default);
    for (const auto& [name, value] : implementation.private_attributes) add_attribute(name, value, false);
}

}  // namespace davsim::operators
