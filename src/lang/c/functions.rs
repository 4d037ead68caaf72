//! Functions, methods inside and outside their class, and the macros that define tests.

use super::declarations::{self, Declarator};
use super::types;
use crate::lang::prelude::*;

/// The name under which a class lists its unary `*` and its `->`, which both give what it points to.
pub const POINTEE: &str = "operator pointee";

pub fn definition(x: &mut Extractor, node: Syn) {
    let declarator = node.field("declarator").map(Declarator::of);
    let Some(Declarator { name: Some(written), function: signature, .. }) = declarator else { return x.walk(node) };
    if test_by_macro(x, node, written, signature) || node.has("delete_method_clause") {
        return;
    }
    let mut owners = types::names(written);
    let (Some(signature), Some(name)) = (signature, owners.pop()) else {
        return x.scoped(|x| _ = x.value_of(node.field("body")));
    };
    let Some(owner) = owners.last() else {
        function(x, node, name, signature);
        return;
    };
    let qualifier: Vec<&str> = owners.iter().map(|owner| owner.text()).collect();
    let (extension, is_new) = x.reopened(SymbolKind::Extension, &qualifier.join("."), node);
    if is_new {
        let class = x.dotted_path(owners.iter().copied(), Want::Type).0;
        (x.decl(extension).value, x.decl(extension).name) = (x.instance(class, &[]), x.intern(owner.text()));
        let classes =
            qualifier.iter().copied().skip_while(|part| part != &owner.text() && part.starts_with(char::is_lowercase));
        x.symbol(extension).name = classes.collect::<Vec<_>>().join(".");
    }
    let decl = x.members(extension, |x| function(x, node, name, signature));
    // The qualifier may be a namespace.
    x.publish(decl, &qualifier.join("."));
}

fn function(x: &mut Extractor, node: Syn, name: Syn, signature: Syn) -> DeclId {
    let (holder, is_member, is_static) = (x.scope_decl(), x.is_in_type(), declarations::is_stored(node, "static"));
    let mut function = x.describe_as(SymbolKind::Function, "", name, node);
    function.name = match name.kind() {
        "operator_cast" => one_line(name.text_before(signature), 80).into(),
        _ => name.text().replace(' ', "").into(),
    };
    if is_member && x.name_of(holder) == function.name {
        (function.kind, function.found) = (SymbolKind::Constructor, Found::AsConstructor);
        function.visibility = Visibility::Open;
    }
    let is_declared_apart = !x.path.ends_with(".c") && (x.facts[holder].kind == SymbolKind::Extension || !is_member);
    function.traits.has_receiver = is_member && !is_static;
    function.traits.is_abstract = node.field("body").is_none() && !node.has("default_method_clause");
    function.traits.has_unseen_defaults = is_declared_apart && !is_static;
    function.traits.is_read_only = types::is_const(signature);
    let is_pointee =
        is_among(&function.name, "operator* operator->") && signature.inside("parameters").next().is_none();
    if x.is_test_code() && !is_member && (function.name.starts_with("test_") || function.name == "main") {
        function.test = Some(TestPart::Case);
    }
    let (decl, generics) = (x.add(function), types::generics(node));
    if is_pointee {
        x.bind_as(holder, POINTEE, decl, Visibility::Named);
    }
    let result = signature.within("trailing_return_type").next().or(node.field("type")).filter(types::is_written);
    let body = Body::of(node.inside("body").chain(node.all("try_statement")));
    x.function(decl, Function { generics, result, before_body: initialisers, body, ..lambda(node) });
    if is_pointee && name.text().ends_with("->") {
        x.decl(decl).value = x.project(x.facts[decl].value, Projection::Unwrap);
    }
    decl
}

pub fn lambda(node: Syn) -> Function {
    Function { before_parameters: parameters, ..Function::of(node) }
}

/// An initialiser names a class, whose constructor it calls, or a field.
fn initialisers(x: &mut Extractor, _: DeclId, constructor: Syn) {
    for initialiser in constructor.within("field_initializer_list") {
        let Some(written) = initialiser.first() else { continue };
        let class = if written.is("field_identifier") {
            // A parameter often has the name of the field that it fills, so locals are passed over.
            let name = Expr::Name { name: x.intern(written.text()), scope: x.scope_decl(), want: Want::Callable };
            x.push_named(name, written.text())
        } else {
            types::path(x, written, Want::Type)
        };
        x.construct(class, written.line(), &declarations::items(initialiser.last()));
    }
}

fn parameters(x: &mut Extractor, _: DeclId, node: Syn) {
    let signature = node.field("declarator").map(|outer| Declarator::of(outer).function.unwrap_or(outer));
    let list = signature.and_then(|signature| signature.field("parameters"));
    for parameter in list.into_iter().flat_map(Syn::tokens).filter(|parameter| parameter.text() != "void") {
        let (written, declarator) = (parameter.field("type"), parameter.field("declarator").map(Declarator::of));
        let name = declarator.as_ref().and_then(|declarator| declarator.name).map_or("", Syn::text);
        if parameter.is("...") || parameter.kind().starts_with("variadic") {
            x.parameter(Parameter::rest(name, written, "array"));
        } else {
            x.parameter(Parameter::named(name, written, parameter.field("default_value")));
        }
    }
}

/// The grammar takes `TEST(Suite, Name) { … }` and `START_TEST(name) { … }` for functions. Returns whether this is one.
fn test_by_macro(x: &mut Extractor, node: Syn, name: Syn, signature: Option<Syn>) -> bool {
    let (called, names): (&str, Vec<Syn>) = match signature {
        Some(signature) => (name.text(), signature.inside("parameters").collect()),
        None => (node.field_text("type"), vec![name]),
    };
    let is_test_macro = called.split('_').any(|word| word.ends_with("TEST")) && is_constant_name(called);
    let (Some(title), true) = (names.last(), is_test_macro) else { return false };
    let case = |x: &mut Extractor| {
        let decl = x.declare(SymbolKind::Function, title.text(), *title, node);
        x.mark_test(decl, Some(TestPart::Case));
        x.function(decl, Function::of(node));
    };
    match names[..] {
        // The test is a method of its fixture.
        [suite, _] => {
            let class = x.name(suite.text(), Want::Type);
            let fixture = x.instance(class, &[]);
            let (extension, _) = x.reopened(SymbolKind::Extension, suite.text(), node);
            x.decl(extension).value = fixture;
            x.visibility = Visibility::Local;
            x.members(extension, case);
        }
        _ => case(x),
    }
    true
}

pub const TITLED_TESTS: [&str; 2] = ["TEST_CASE", "SCENARIO"];

/// A block, which is a test if `TEST_CASE("title")` stands before it.
pub fn block(x: &mut Extractor, node: Syn) {
    let is_test = |call: &Syn| x.container().is_some() && TITLED_TESTS.contains(&call.field_text("function"));
    let call = node.previous().and_then(Syn::first).filter(is_test);
    match call.and_then(|call| Some((call, call.inside("arguments").next()?))) {
        Some((call, title)) => x.test_block(TestPart::Case, title.unquoted(), call, None, Function::block(node)),
        None => x.scoped(|x| x.walk(node)),
    }
}
