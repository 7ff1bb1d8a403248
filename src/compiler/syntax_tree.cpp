#include "compiler/syntax_tree.h"

#include "base/fail.h"
#include "compiler/size.h"

#include <glslang/Include/intermediate.h>

#include <memory>
#include <unordered_set>

namespace verso::compiler {
namespace {

using namespace glslang;

constexpr int max_syntax_depth = 16384, max_operations = 1 << 20;

class ExcessFinder : public TIntermTraverser {
public:
    Result<void> outcome;

    bool visitBinary(TVisit /*when*/, TIntermBinary* node) override {
        const TOperator op = node->getOp();
        const bool takes_whole = op == EOpAssign || op == EOpEqual || op == EOpNotEqual;
        if (takes_whole && outcome && elements_in(node->getLeft()->getType()) > max_elements)
            refuse(*node, fmt::format("a value has more than {} elements. Keep it in a buffer", max_elements));
        return may_enter(*node);
    }
    bool visitUnary(TVisit /*when*/, TIntermUnary* node) override { return may_enter(*node); }
    bool visitAggregate(TVisit /*when*/, TIntermAggregate* node) override { return may_enter(*node); }

private:
    static double elements_in(const TType& type) {
        double count = type.isStruct() ? 0 : 1;
        if (type.isStruct())
            for (const TTypeLoc& member : *type.getStruct()) count += elements_in(*member.type);
        for (int axis = 0; type.isArray() && axis < type.getArraySizes()->getNumDims(); ++axis)
            count *= type.getArraySizes()->getDimSize(axis);
        return count;
    }

    bool may_enter(const TIntermNode& node) {
        if (outcome && depth > max_syntax_depth)
            refuse(node, fmt::format("an expression nests more than {} deep. Split it", max_syntax_depth));
        if (outcome && ++operations_ > max_operations)
            refuse(node, fmt::format("the shader passes {} operations here. Use loops, or split it", max_operations));
        return bool(outcome);
    }

    void refuse(const TIntermNode& node, const std::string& fault) {
        const TSourceLoc& place = node.getLoc();
        outcome = fail(ErrorCode::limit_exceeded, "{}:{}: {}.", place.getStringNameOrNum(false), place.line, fault);
    }

    int operations_ = 0;
};

/// Visits a node after its children.
class Demoter : public TIntermTraverser {
public:
    Demoter() : TIntermTraverser(false, false, true) {}

    void visitSymbol(TIntermSymbol* symbol) override {
        TIntermTyped* definition = symbol->getConstSubtree();
        if (definition && definitions_.insert(definition).second) definition->traverse(this);
    }

    bool visitBinary(TVisit /*when*/, TIntermBinary* node) override {
        const TOperator op = node->getOp();
        if (op == EOpIndexIndirect || ((op == EOpEqual || op == EOpNotEqual) && !node->getLeft()->isScalar()))
            demote(*node);
        node->setLeft(operand(*node, node->getLeft()));
        node->setRight(operand(*node, node->getRight()));
        return true;
    }

    bool visitUnary(TVisit /*when*/, TIntermUnary* node) override {
        node->setOperand(operand(*node, node->getOperand()));
        return true;
    }

    bool visitAggregate(TVisit /*when*/, TIntermAggregate* node) override {
        TIntermSequence& children = node->getSequence();
        if (node->getOp() == EOpLinkerObjects)
            std::erase_if(children, [&](TIntermNode* child) { return expanded(child) != child; });
        for (TIntermNode*& child : children) child = operand(*node, child);
        return true;
    }

    bool visitSelection(TVisit /*when*/, TIntermSelection* node) override {
        node->setCondition(operand(*node, node->getCondition()));
        if (node->getBasicType() == EbtVoid) return true;
        node->setTrueBlock(operand(*node, node->getTrueBlock()->getAsTyped()));
        node->setFalseBlock(operand(*node, node->getFalseBlock()->getAsTyped()));
        return true;
    }

    // These three have no setters, and are made again in place.
    bool visitBranch(TVisit /*when*/, TIntermBranch* node) override {
        if (TIntermTyped* value = expanded(node->getExpression()); value != node->getExpression())
            std::construct_at(node, node->getFlowOp(), value);
        return true;
    }

    bool visitSwitch(TVisit /*when*/, TIntermSwitch* node) override {
        if (TIntermTyped* selector = expanded(node->getCondition()->getAsTyped()); selector != node->getCondition())
            std::construct_at(node, selector, node->getBody());
        return true;
    }

    bool visitLoop(TVisit /*when*/, TIntermLoop* node) override {
        if (TIntermTyped* test = expanded(node->getTest()); test != node->getTest())
            std::construct_at(node, node->getBody(), test, node->getTerminal(), node->testFirst());
        return true;
    }

private:
    void demote(TIntermTyped& node) {
        if (!node.getQualifier().isSpecConstant()) return;
        node.getQualifier().makeTemporary();
        demoted_.insert(&node);
    }

    /// A name for a demoted expression gives way to that expression.
    template <class Node>
    Node* expanded(Node* node) const {
        const TIntermSymbol* symbol = node ? node->getAsSymbolNode() : nullptr;
        if (!symbol) return node;
        TIntermTyped* definition = expanded(symbol->getConstSubtree());
        return demoted_.contains(definition) ? definition : node;
    }

    template <class Node>
    Node* operand(TIntermTyped& parent, Node* child) {
        child = expanded(child);
        if (demoted_.contains(child)) demote(parent);
        return child;
    }

    std::unordered_set<const TIntermNode*> definitions_, demoted_;
};

} // namespace

Result<void> check_syntax_tree(TIntermNode& root) {
    ExcessFinder finder;
    root.traverse(&finder);
    return finder.outcome;
}

void demote_false_constants(TIntermNode& root) {
    Demoter demoter;
    root.traverse(&demoter);
}

} // namespace verso::compiler
