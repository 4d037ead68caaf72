//! How values move through Ruby's expressions and blocks. Only inference reads what is recorded here.

use super::macros::symbol_name;
use crate::lang::prelude::*;

pub fn binary(x: &mut Extractor, node: Syn) -> ExprId {
    match (node.field_text("operator"), &x.values(node.children())[..]) {
        ("||", operands) => x.either(operands),
        ("<<", &[container, value]) => {
            x.fills(container, value);
            let operator = x.member(container, "<<", Want::Callable);
            x.passes(operator, &[value]);
            x.likely(container)
        }
        ("===", &[class, value]) => {
            x.tested_for(node, value, class);
            ExprId::UNKNOWN
        }
        ("&&" | "and", &[_, right]) => x.likely(right),
        ("or" | "+" | "|", operands) => {
            let either = x.either(operands);
            x.likely(either)
        }
        _ => ExprId::UNKNOWN,
    }
}

/// An entry of a hash, or an argument that is passed by name.
pub fn pair(x: &mut Extractor, node: Syn) -> ExprId {
    let name = node.field("key").map_or("", symbol_name);
    let value = match x.values(node.children())[..] {
        [_, value] => value,
        _ => x.name(name, Want::Value),
    };
    let keyword = x.keyword(name, value);
    x.push(Expr::Spread(keyword))
}

/// Statements that may not run.
pub fn branch(x: &mut Extractor, node: Syn) -> ExprId {
    let values = x.branching(|x| x.values(node.children()));
    let value = if node.kind().ends_with("modifier") { values.first() } else { values.last() };
    x.likely(value.copied().unwrap_or_default())
}

/// An `if` or a `case`, which has the value of one of its branches.
pub fn choice(x: &mut Extractor, node: Syn) -> ExprId {
    let (mut subject, mut results) = (ExprId::UNKNOWN, Vec::new());
    for part in node.children() {
        let classes = part.fields("pattern").filter_map(Syn::first);
        for written in classes.filter(|class| matches!(class.kind(), "constant" | "scope_resolution")) {
            let (class, _) = x.unreferred(written, Want::Value);
            x.tested_for(written, subject, class);
        }
        match (x.value(part), part.field_name()) {
            (value, "value") => subject = value,
            (_, "condition" | "pattern") => {}
            (value, _) => results.push(value),
        }
    }
    let result = x.either(&results);
    x.likely(result)
}

pub fn yielded(x: &mut Extractor, node: Syn) -> ExprId {
    let arguments = x.values(node.within("argument_list"));
    let block = x.received("", Some(facts::BLOCK), ExprId::UNKNOWN, ExprId::NULL);
    x.passes(block, &arguments);
    ExprId::UNKNOWN
}

/// The value of a call that is given a block.
pub fn result_with_block(x: &mut Extractor, verb: &str, call: ExprId, block: ExprId) -> ExprId {
    let likely = match (verb, x.facts[block]) {
        ("map" | "collect" | "filter_map" | "flat_map", Expr::Closure { result, .. }) => x.builtin("Array", &[result]),
        _ => ExprId::NULL,
    };
    x.hinted(call, likely)
}

/// Records what a call that has been lowered tells inference, and returns its value.
pub fn notice(x: &mut Extractor, node: Syn, verb: &str, call: ExprId, given: &[Argument]) -> ExprId {
    let (receiver, arguments) = (x.facts.receiver_of(call), x.arguments_of(call));
    // `each(&:name)` calls that method of each element.
    let block = given.last().filter(|(_, last)| last.is("block_argument")).and_then(|(_, block)| block.first());
    if let Some(name) = block.filter(|name| name.is("simple_symbol")) {
        let element = x.project(receiver, Projection::Element);
        let element = x.likely(element);
        let method = x.member(element, symbol_name(name), Want::Callable);
        x.refer(method, name.line(), Usage::IndirectCall);
    }
    let named = given.first().filter(|(_, name)| name.is("simple_symbol")).map(|&(_, name)| symbol_name(name));
    match (verb, &arguments[..], named) {
        ("is_a?" | "kind_of?" | "instance_of?", &[class], _) => x.tested_for(node, receiver, class),
        ("call", _, _) => x.passes(receiver, &arguments),
        ("method", _, Some(name)) => {
            let method = x.member(receiver, name, Want::Callable);
            x.likely_use(method, node.line());
            return x.hinted(call, method);
        }
        ("send" | "public_send" | "__send__", [_, rest @ ..], Some(name)) => {
            let method = x.member(receiver, name, Want::Callable);
            x.passes(method, rest);
            let result = x.implied_call(method);
            return x.hinted(call, result);
        }
        _ => {}
    }
    call
}
