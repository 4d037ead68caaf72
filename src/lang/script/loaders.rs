//! Calls that load modules.

use crate::lang::prelude::*;

/// The module of `require("…")` or `import("…")`.
pub fn loaded(x: &mut Extractor, call: Syn) -> Option<ExprId> {
    let is_loading = matches!(call.field_text("function"), "require" | "import");
    let spec = call.inside("arguments").next().filter(|spec| is_loading && spec.is("string"))?;
    let module = x.module(spec.unquoted());
    Some(x.refer(module, call.line(), Usage::Import))
}

/// Records the files that a call or a construction depends on, though its value is not one module.
pub fn depend(_: &mut Extractor, _: Syn) {}
