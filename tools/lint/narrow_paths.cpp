// A plugin that refuses the standard library's conversions between paths and narrow strings. They are right on Linux,
// so no test there sees that on Windows they garble whatever is not ASCII. Literals may stay.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

using namespace clang::ast_matchers;

StatementMatcher conversion() {
    const auto is = [](const auto& kind) { return hasType(hasCanonicalType(hasDeclaration(kind))); };
    const auto path = cxxRecordDecl(hasName("::std::filesystem::path"));
    const auto stream = cxxRecordDecl(hasAnyName("basic_ifstream", "basic_ofstream", "basic_fstream"));
    const auto text = expr(anyOf(is(cxxRecordDecl(hasAnyName("basic_string", "basic_string_view"))),
                                 hasType(hasCanonicalType(pointsTo(isAnyCharacter())))),
                           unless(ignoringParenImpCasts(stringLiteral())));
    const auto owner = ofClass(anyOf(path, stream));
    const auto gives_text = anyOf(hasAnyName("string", "generic_string", "native", "c_str"), cxxConversionDecl());
    // Containers convert too, inside the templates that we instantiate.
    const auto ours = anyOf(unless(isExpansionInSystemHeader()),
                            allOf(isInTemplateInstantiation(), unless(hasAncestor(decl(anyOf(path, stream))))));
    return expr(anyOf(cxxConstructExpr(hasDeclaration(cxxMethodDecl(owner)), hasArgument(0, text)),
                      callExpr(callee(cxxMethodDecl(ofClass(path))), hasAnyArgument(text)),
                      callExpr(callee(cxxMethodDecl(owner, hasName("open"))), hasArgument(0, text)),
                      callExpr(callee(cxxMethodDecl(ofClass(path), gives_text)))),
                ours)
        .bind("conversion");
}

/// Searching the system's headers is slow, and most sources have no paths.
bool includes_files(const clang::SourceManager& sources) {
    return std::any_of(sources.fileinfo_begin(), sources.fileinfo_end(), [](const auto& file) {
        return file.first.getName().ends_with("/filesystem") || file.first.getName().ends_with("/fstream");
    });
}

class RefuseConversions : public clang::ASTConsumer {
    void HandleTranslationUnit(clang::ASTContext& context) override {
        if (!includes_files(context.getSourceManager())) return;
        clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
        const unsigned message =
            diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                        "this garbles a path on Windows: use path_of or text_of of platform/paths.h");
        for (const BoundNodes& found : match(conversion(), context))
            diagnostics.Report(found.getNodeAs<clang::Expr>("conversion")->getExprLoc(), message);
    }
};

/// It does nothing unless it is given an argument.
class NarrowPaths : public clang::PluginASTAction {
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
        return std::make_unique<RefuseConversions>();
    }
    bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>& words) override {
        return !words.empty();
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<NarrowPaths> registration("narrowpaths", "");

} // namespace
