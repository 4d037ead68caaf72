//! The calls by which code tests a value's class, or reaches a member whose name is in a string.

use super::last_name;
use crate::lang::prelude::*;

/// Records what a call that has been lowered tells inference, and returns its value.
pub fn notice(x: &mut Extractor, node: Syn, call: ExprId) -> ExprId {
    let Some(callee) = node.field("function") else { return call };
    let literal = |position| node.inside("arguments").nth(position).filter(is_name).map(Syn::unquoted);
    match (callee.text(), &x.arguments_of(call)[..]) {
        ("isinstance", &[value, class]) => x.tested_for(node, value, class),
        ("getattr", &[of, _, ..]) if let Some(name) = literal(1) => {
            let member = x.member(of, name, Want::Value);
            return x.hinted(call, member);
        }
        ("getattr", &[of, name, ..]) if is_parameter(x, name) => notice_forwarding(x, of),
        ("setattr", &[of, _, value]) if let Some(name) = literal(1) => {
            let place = x.member(of, name, Want::Value);
            x.stores(place, value);
        }
        ("setattr", &[_, name, value]) if is_parameter(x, name) && is_parameter(x, value) => {
            x.published.push(facts::member_setter(&x.name_of(x.owner)));
        }
        (_, &[_, value]) if let Some(name) = literal(0).filter(|_| callee.is("attribute") && x.is_telling(value)) => {
            let (setter, place) = (x.intern(last_name(callee)), x.member(x.facts.receiver_of(call), name, Want::Value));
            x.facts.flows.push(Flow::StoreThrough { setter, place, value });
        }
        _ => {}
    }
    call
}

fn is_name(node: &Syn) -> bool {
    node.is("string") && !node.unquoted().is_empty() && node.unquoted().chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn is_parameter(x: &Extractor, value: ExprId) -> bool {
    matches!(x.facts[x.facts.unwrapped(value)], Expr::Parameter { .. })
}

/// A `__getattr__` that asks another object for the name makes its class a proxy.
fn notice_forwarding(x: &mut Extractor, target: ExprId) {
    if let Some(class) = x.enclosing_type().filter(|_| x.name_of(x.owner) == "__getattr__") {
        x.delegates(class, target);
    }
}
