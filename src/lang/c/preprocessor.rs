//! Includes and macros. Nothing is expanded.

use std::sync::LazyLock;

use regex::Regex;

use super::declarations::static_visibility;
use crate::lang::prelude::*;

pub fn include(x: &mut Extractor, node: Syn) {
    if let Some(path) = node.field("path").filter(|path| !path.is("identifier")) {
        includes(x, path.text(), node.line());
    }
}

pub fn includes(x: &mut Extractor, path: &str, line: u32) {
    let header = x.module(path);
    x.refer(header, line, Usage::Import);
    x.glob(header, GlobKind::Included, Visibility::Local);
}

/// A spec in quotes or angle brackets is a header, and any other a namespace.
pub fn locate(tree: &dyn Tree, from: &str, spec: &str) -> Located {
    // A project that specialises a standard template opens this namespace, but does not own it.
    if spec == "std" {
        return Located::Outside(spec.to_owned());
    }
    if !spec.starts_with(['"', '<']) {
        return namespaces::locate(tree, super::ROOT, spec, 1);
    }
    let path = spec.trim_matches(['"', '<', '>']);
    let outside = || Located::Outside(path.split('/').next().unwrap_or(path).to_owned());
    // `<errno.h>` means the system's, even where the project has an `errno.h` in some folder of its own.
    let is_public =
        |file| spec.starts_with('"') || path.contains('/') || tree.path(file).ends_with(&format!("include/{path}"));
    match namespaces::file_ending_with(tree, from, path) {
        Some(file) if is_public(file) => Located::File(file),
        // It may be generated.
        None if spec.starts_with('"') && !path.contains('/') => Located::Unknown,
        _ => outside(),
    }
}

pub fn definition(x: &mut Extractor, node: Syn) {
    let (Some(name), body) = (node.field("name"), node.field("value")) else { return };
    let kind = if node.is("preproc_def") { SymbolKind::Constant } else { SymbolKind::Macro };
    if body.is_none() && kind == SymbolKind::Constant {
        return;
    }
    let decl = x.declare_in(DeclId::FILE, kind, name.text(), name, node);
    x.set_signature(decl, node, body.filter(|_| kind == SymbolKind::Macro));
    x.keeping_namespace(|x| {
        x.leave_namespaces();
        x.bind_decl(DeclId::FILE, decl, static_visibility(x));
    });
    let parameters = vec![Parameter::rest("", None, "array")];
    x.function(decl, Function { parameters, before_body: calls_in_body, ..Function::of(node) });
}

/// A macro's body is not parsed, so any name before a bracket counts as called.
fn calls_in_body(x: &mut Extractor, _: DeclId, node: Syn) {
    static CALLED: LazyLock<Regex> =
        LazyLock::new(|| text::fixed_pattern(r"(?:[#.>:]\s*)?([A-Za-z_][A-Za-z0-9_]*) ?\("));
    let Some(body) = node.field("value") else { return };
    for (line, code) in (body.line()..).zip(body.text().lines()) {
        for (whole, [name]) in CALLED.captures_iter(code).map(|found| found.extract()) {
            let is_own = node.inside("parameters").chain(node.field("name")).any(|own| own.text() == name);
            if !is_own && whole.starts_with(name) && !is_among(name, "if while for switch return sizeof") {
                let called = x.name(name, Want::Callable);
                x.refer(called, line, Usage::IndirectCall);
            }
        }
    }
}
