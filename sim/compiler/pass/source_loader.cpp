// Supplies Clang with the user's files: rewrites each one as the preprocessor enters it, asks davsim for the headers
// that are not on the search path, and records the paths that the build cache depends on.
#include "sim/compiler/pass/source_loader.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Path.h>
#include <sys/socket.h>

#include <fstream>
#include <memory>
#include <optional>

#include "sim/compiler/pass/error_recorder.h"
#include "sim/compiler/pass/locator_protocol.h"
#include "sim/compiler/pass/source_rewriter.h"

namespace davsim::compiler {
namespace {

/// The plugin arguments, which have the form `name=value`.
struct LoaderOptions {
    /// `records=PREFIX`: the loader writes PREFIX.inputs and PREFIX.lookups, and the error recorder PREFIX.errors.
    std::string record_prefix;
    /// `epilogue=FILE`: code to append to the main file.
    std::string epilogue;
    /// `locator=DESCRIPTOR`: the socket to davsim's header locator.
    int locator_socket = -1;
    /// `overload=NAME`, repeated.
    NameSet host_device_overloads;
    /// `unit_test=1`.
    bool is_unit_test = false;
};

struct LocatedHeader {
    clang::FileEntryRef file;
    clang::SrcMgr::CharacteristicKind kind;
};

void write_paths(const llvm::StringSet<>& paths, const std::string& output_path) {
    std::ofstream output(output_path);
    for (const llvm::StringRef path : paths.keys()) output << path.str() << '\0';
}

class SourceLoader : public clang::PPCallbacks {
public:
    SourceLoader(clang::Preprocessor& preprocessor, LoaderOptions options)
        : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), options_(std::move(options)) {
        const clang::FileEntryRef main_file = *sources_.getFileEntryRefForID(sources_.getMainFileID());
        record_input(main_file.getName());
        // A file ID spans the size that its file had when the ID was created.
        if (rewrite_file(main_file, options_.epilogue))
            sources_.setMainFileID(sources_.createFileID(main_file, {}, clang::SrcMgr::C_User));
    }

    bool FileNotFound(llvm::StringRef name) override {
        const clang::FileID includer = preprocessor_.getCurrentFileLexer()->getFileID();
        const clang::SourceLocation start = sources_.getLocForStartOfFile(includer);
        const clang::OptionalFileEntryRef file = sources_.getFileEntryRefForID(includer);
        if (file && !sources_.isInSystemHeader(start) && !preprocessor_.getDiagnostics().hasFatalErrorOccurred())
            located_header_ = query_header_locator(*file, name);
        return located_header_.has_value();
    }

    void InclusionDirective(clang::SourceLocation location, const clang::Token& /*directive*/, llvm::StringRef name,
                            bool is_angled, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                            llvm::StringRef /*search_path*/, llvm::StringRef /*relative_path*/,
                            const clang::Module* /*module*/, bool /*is_imported*/,
                            clang::SrcMgr::CharacteristicKind kind) override {
        HasInclude(location, name, is_angled, file, kind);
        if (file && !clang::SrcMgr::isSystem(kind)) rewrite_file(*file);
        if (const std::optional<LocatedHeader> header = std::exchange(located_header_, std::nullopt))
            enter_header(*header, location);
    }

    void HasInclude(clang::SourceLocation location, llvm::StringRef name, bool is_angled,
                    clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind /*kind*/) override {
        if (file) record_input(file->getName());
        if (!sources_.isInSystemHeader(location))
            record_lookups(sources_.getFilename(sources_.getExpansionLoc(location)), name, is_angled, file);
    }

    void EmbedDirective(clang::SourceLocation location, llvm::StringRef name, bool is_angled,
                        clang::OptionalFileEntryRef file,
                        const clang::LexEmbedParametersResult& /*parameters*/) override {
        HasInclude(location, name, is_angled, file, clang::SrcMgr::C_User);
    }

    void EndOfMainFile() override {
        if (options_.record_prefix.empty()) return;
        write_paths(inputs_, options_.record_prefix + ".inputs");
        write_paths(lookups_, options_.record_prefix + ".lookups");
    }

    void record_input(llvm::StringRef path) { inputs_.insert(path); }

    clang::OptionalFileEntryRef find_user_header(clang::FileEntryRef includer, llvm::StringRef name, bool is_angled) {
        clang::HeaderSearch& search = preprocessor_.getHeaderSearchInfo();
        search.getFileInfo(includer);  // The search reads this record, which the call creates.
        const clang::OptionalFileEntryRef file =
            search.LookupFile(name, {}, is_angled, nullptr, nullptr, {{includer, includer.getDir()}}, nullptr, nullptr,
                              nullptr, nullptr, nullptr, nullptr);
        record_lookups(includer.getName(), name, is_angled, file);
        if (file) return clang::SrcMgr::isSystem(search.getFileDirFlavor(*file)) ? std::nullopt : file;
        const std::optional<LocatedHeader> header = query_header_locator(includer, name);
        if (!header || clang::SrcMgr::isSystem(header->kind)) return std::nullopt;
        return header->file;
    }

private:
    /// Returns whether this call replaced the contents of `file`.
    bool rewrite_file(clang::FileEntryRef file, llvm::StringRef epilogue = "") {
        if (!rewritten_files_.insert(&file.getFileEntry()).second) return false;
        const std::optional<llvm::MemoryBufferRef> original = sources_.getMemoryBufferForFileOrNone(file);
        if (!original) return false;
        std::string text = original->getBuffer().str();
        if (options_.is_unit_test) rewrite_for_unit_test(file.getName(), text);
        text = rewrite_source(text, options_.host_device_overloads) + epilogue.str();
        if (text == original->getBuffer()) return false;
        sources_.overrideFileContents(file, llvm::MemoryBuffer::getMemBufferCopy(text, file.getName()));
        return true;
    }

    std::optional<LocatedHeader> query_header_locator(clang::FileEntryRef includer, llvm::StringRef name) {
        const int socket = options_.locator_socket;
        std::string packet = includer.getName().str() + '\0' + name.str();
        if (socket < 0 || llvm::sys::RetryAfterSignal(-1, send, socket, packet.data(), packet.size(), MSG_NOSIGNAL) < 0)
            return std::nullopt;
        packet.resize(kMaxLocatorPacketBytes);
        const ssize_t byte_count = llvm::sys::RetryAfterSignal(-1, recv, socket, packet.data(), packet.size(), 0);
        if (byte_count <= 0 || LocatorReply{packet[0]} == LocatorReply::NotFound) return std::nullopt;
        const clang::OptionalFileEntryRef file =
            preprocessor_.getFileManager().getOptionalFileRef(packet.substr(1, byte_count - 1));
        if (!file) return std::nullopt;
        return LocatedHeader{*file, LocatorReply{packet[0]} == LocatorReply::ApiHeader ? clang::SrcMgr::C_System
                                                                                       : clang::SrcMgr::C_User};
    }

    /// Does for the #include directive at `location` what the preprocessor does after a successful search.
    void enter_header(const LocatedHeader& header, clang::SourceLocation location) {
        // Clang tests only for a depth of exactly 200, so this limit must be lower.
        constexpr unsigned kMaxIncludeDepth = 190;
        record_input(header.file.getName());
        bool is_first_include = false;
        if (!preprocessor_.getHeaderSearchInfo().ShouldEnterIncludeFile(preprocessor_, header.file, false, false,
                                                                        nullptr, is_first_include))
            return;
        unsigned depth = 0;
        for (clang::SourceLocation outer = location; outer.isValid();
             outer = sources_.getIncludeLoc(sources_.getFileID(outer)))
            ++depth;
        if (depth > kMaxIncludeDepth) {
            preprocessor_.Diag(location, clang::diag::err_pp_include_too_deep);
            return;
        }
        if (!clang::SrcMgr::isSystem(header.kind)) rewrite_file(header.file);
        preprocessor_.EnterSourceFile(sources_.createFileID(header.file, location, header.kind), nullptr, location,
                                      is_first_include);
    }

    /// Records each path at which the header `name` was searched for before it was found as `file`, if it was. Creating
    /// one of those paths would change the build.
    void record_lookups(llvm::StringRef includer, llvm::StringRef name, bool is_angled,
                        clang::OptionalFileEntryRef file) {
        std::vector<std::string> paths;
        const auto add_directory = [&](llvm::StringRef directory) { paths.push_back((directory + "/" + name).str()); };
        if (llvm::sys::path::is_absolute(name)) {
            paths.push_back(name.str());
        } else {
            if (!is_angled) add_directory(llvm::sys::path::parent_path(includer));
            for (const clang::DirectoryLookup& directory : preprocessor_.getHeaderSearchInfo().search_dir_range())
                add_directory(directory.getName());
        }
        for (const std::string& path : paths) {
            if (file && file->getName() == path) break;
            lookups_.insert(path);
        }
    }

    clang::Preprocessor& preprocessor_;
    clang::SourceManager& sources_;
    LoaderOptions options_;
    /// Passed from FileNotFound to the InclusionDirective call that follows it.
    std::optional<LocatedHeader> located_header_;
    llvm::DenseSet<const clang::FileEntry*> rewritten_files_;
    llvm::StringSet<> inputs_;
    llvm::StringSet<> lookups_;
};

/// A compiler process handles one translation unit. The preprocessor owns the loader.
SourceLoader* active_loader = nullptr;

class LoadSources : public clang::PluginASTAction {
protected:
    bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
        for (const llvm::StringRef argument : arguments) {
            const auto [name, value] = argument.split('=');
            if (name == "records") options_.record_prefix = value;
            else if (name == "epilogue") std::getline(std::ifstream(value.str()), options_.epilogue, '\0');
            else if (name == "locator") value.getAsInteger(10, options_.locator_socket);
            else if (name == "overload") options_.host_device_overloads.emplace(value);
            else if (name == "unit_test") options_.is_unit_test = true;
        }
        return true;
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*file*/) override {
        clang::Preprocessor& preprocessor = compiler.getPreprocessor();
        if (!options_.record_prefix.empty()) record_errors(preprocessor, options_.record_prefix + ".errors");
        auto loader = std::make_unique<SourceLoader>(preprocessor, options_);
        active_loader = loader.get();
        preprocessor.addPPCallbacks(std::move(loader));
        return std::make_unique<clang::ASTConsumer>();
    }

    ActionType getActionType() override { return AddBeforeMainAction; }

private:
    LoaderOptions options_;
};

const clang::FrontendPluginRegistry::Add<LoadSources> kLoadAction("davsim_sources", "");

}  // namespace

void record_input(llvm::StringRef path) { active_loader->record_input(path); }

clang::OptionalFileEntryRef find_user_header(clang::FileEntryRef includer, llvm::StringRef name, bool is_angled) {
    return active_loader->find_user_header(includer, name, is_angled);
}

}  // namespace davsim::compiler
