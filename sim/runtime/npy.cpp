#include "sim/runtime/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <regex>
#include <utility>

#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderLength = 4096;

/// The first code of a type is the one that is written. ml_dtypes saves bfloat16 as V2.
constexpr std::pair<std::string_view, DType> kCodes[] = {
    {"b1", DType::Bool}, {"i1", DType::I8},  {"u1", DType::U8},        {"i2", DType::I16}, {"u2", DType::U16},
    {"i4", DType::I32},  {"u4", DType::U32}, {"i8", DType::I64},       {"u8", DType::U64}, {"f2", DType::F16},
    {"f4", DType::F32},  {"f8", DType::F64}, {"c8", DType::Complex64}, {"V2", DType::BF16}};

/// Codes that are only read. ml_dtypes saves float8_e5m2 as f1, and all its other 8-bit floating-point types as V1.
constexpr std::pair<std::string_view, DType> kFloat8Codes[] = {{"f1", DType::F8E5M2}, {"V1", DType::F8E4M3}};

std::optional<DType> find_dtype_by_code(std::string_view code) {
    using Table = std::span<const std::pair<std::string_view, DType>>;
    for (const Table table : {Table(kCodes), Table(kFloat8Codes)}) {
        const auto entry = std::ranges::find(table, code, [](const auto& pair) { return pair.first; });
        if (entry != table.end()) return entry->second;
    }
    return std::nullopt;
}

/// A dtype that NumPy lacks is stored as unsigned integers of the same size.
std::string get_npy_code(DType dtype) {
    const auto* code = std::ranges::find(kCodes, dtype, [](const auto& entry) { return entry.second; });
    return code == std::end(kCodes) ? fmt::format("u{}", get_element_size(dtype)) : std::string(code->first);
}

struct Header {
    TensorType type;
    bool big_endian = false;
    bool fortran_order = false;
    std::string code;
};

/// Leaves the stream at the first element.
Header read_header(const fs::path& file, std::ifstream& stream) {
    const auto make_error = [&](std::string_view reason) {
        return support::BadInput(fmt::format("{}: {}", file.string(), reason));
    };
    if (!stream) throw make_error(std::strerror(errno));
    std::string preamble(8, '\0');
    if (!stream.read(preamble.data(), 8) || !preamble.starts_with(kMagic)) throw make_error("is not a .npy file");
    uint32_t length = 0;
    stream.read(reinterpret_cast<char*>(&length), preamble[6] == 1 ? 2 : 4);
    std::string text(std::min<size_t>(length, kMaxHeaderLength), '\0');
    if (length > kMaxHeaderLength || !stream.read(text.data(), length))
        throw make_error("its header is truncated or too long");

    static const std::regex descr_entry(R"('descr'\s*:\s*'([<>|=])(\w+)')");
    static const std::regex shape_entry(R"('shape'\s*:\s*\(([\d\sL,]*)\))");
    static const std::regex order_entry(R"('fortran_order'\s*:\s*True)");
    std::smatch descr;
    std::smatch shape;
    if (!std::regex_search(text, descr, descr_entry) || !std::regex_search(text, shape, shape_entry)) {
        throw make_error("its header gives no plain dtype and shape");
    }
    const std::optional<DType> dtype = find_dtype_by_code(descr.str(2));
    if (!dtype) throw make_error(fmt::format("its dtype '{}' is not one that a tensor can have", descr.str(2)));
    Header header{{*dtype, {}}, descr[1] == ">", std::regex_search(text, order_entry), descr.str(2)};
    static const std::regex digits(R"(\d+)");
    for (std::sregex_iterator dimension(shape[1].first, shape[1].second, digits); dimension != std::sregex_iterator();
         ++dimension)
        header.type.shape.push_back(std::strtoll(dimension->str().c_str(), nullptr, 10));
    header.type.get_element_count(file.string() + ": ");
    const uint64_t data_bytes = fs::file_size(file) - stream.tellg();
    if (data_bytes < header.type.get_byte_count())
        throw make_error(fmt::format("is truncated: {} takes {} bytes, but it has {}", header.type.to_string(),
                                     header.type.get_byte_count(), data_bytes));
    return header;
}

void convert_to_row_major(uint8_t* bytes, const TensorType& type) {
    const std::vector<uint8_t> columns(bytes, bytes + type.get_byte_count());
    const uint32_t width = get_element_size(type.dtype);
    for (uint64_t source_index = 0, count = type.get_element_count(); source_index < count; ++source_index) {
        uint64_t destination_index = 0;
        uint64_t remaining = source_index;
        for (const int64_t dimension : type.shape)
            destination_index =
                destination_index * dimension + std::exchange(remaining, remaining / dimension) % dimension;
        std::memcpy(bytes + destination_index * width, &columns[source_index * width], width);
    }
}

}  // namespace

TensorType read_npy_type(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    return read_header(file, stream).type;
}

bool can_read_npy_as(const fs::path& file, DType dtype) {
    std::ifstream stream(file, std::ios::binary);
    const Header header = read_header(file, stream);
    if (header.code == "V1")
        return get_element_size(dtype) == 1 && !is_integer(dtype) && !is_four_bits(dtype) && dtype != DType::F8E5M2;
    if (dtype == DType::BF16) return header.type.dtype == DType::F32 || header.type.dtype == DType::U16;
    return header.code == get_npy_code(dtype);
}

void read_npy(const fs::path& file, DType dtype, uint8_t* bytes) {
    std::ifstream stream(file, std::ios::binary);
    const Header header = read_header(file, stream);
    const TensorType& type = header.type;
    std::vector<uint8_t> unconverted(get_element_size(dtype) == get_element_size(type.dtype) ? 0
                                                                                             : type.get_byte_count());
    uint8_t* const target = unconverted.empty() ? bytes : unconverted.data();
    stream.read(reinterpret_cast<char*>(target), static_cast<std::streamsize>(type.get_byte_count()));
    const uint32_t component_bytes = type.dtype == DType::Complex64 ? 4 : get_element_size(type.dtype);
    for (uint64_t offset = 0, end = header.big_endian ? type.get_byte_count() : 0; offset < end;
         offset += component_bytes)
        std::reverse(target + offset, target + offset + component_bytes);
    if (header.fortran_order) convert_to_row_major(target, type);
    if (target != bytes) convert_elements(bytes, dtype, target, type.dtype, type.get_element_count());
}

void write_npy(const fs::path& file, const TensorType& type, const uint8_t* bytes) {
    const DType stored_dtype = type.dtype == DType::BF16 ? DType::F32 : type.dtype;
    std::string text =
        fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", get_npy_code(stored_dtype),
                    fmt::join(type.shape, ", "), type.shape.size() == 1 ? "," : "");
    text.append(63 - (text.size() + 10) % 64, ' ') += '\n';
    std::string contents = std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
                           static_cast<char>(text.size() / 256) + text;
    const size_t data_offset = contents.size();
    contents.resize(data_offset + type.get_element_count() * get_element_size(stored_dtype));
    if (stored_dtype == type.dtype) std::memcpy(&contents[data_offset], bytes, type.get_byte_count());
    else convert_elements(&contents[data_offset], stored_dtype, bytes, type.dtype, type.get_element_count());
    support::write_file(file, contents);
}

}  // namespace davsim::runtime
