//! TypeScript and JavaScript, with JSX and CommonJS. The two share their roles, since one grammar extends the other.

mod classes;
mod components;
mod functions;
mod jsdoc;
mod loaders;
mod locator;
mod modules;
mod pages;
mod prototypes;
mod tools;
mod types;

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub use components::{SVELTE, VUE};

use crate::lang::prelude::*;
use crate::text::{blanked, fixed_pattern};

static TS: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), ROLES).preparing(without_unreadable_types);
static TSX: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into(), ROLES).preparing(without_unreadable_types);
static JS: Grammar = Grammar::new(|| tree_sitter_javascript::LANGUAGE.into(), ROLES);

pub static TYPESCRIPT: Language = language("typescript", true, &[(&["ts", "mts", "cts"], &TS), (&["tsx"], &TSX)]);
pub static JAVASCRIPT: Language = language("javascript", false, &[(&["js", "mjs", "cjs", "jsx"], &JS)]);

const fn language(name: &'static str, is_typed: bool, grammars: &'static [(&[&str], &Grammar)]) -> Language {
    let mut policy = Policy::new(locator::locate, LIBRARY);
    policy.contracts.signatures = if is_typed { Signatures::Enforced } else { Signatures::Advisory };
    policy.contracts.definitions = Definitions::ByAssignment;
    policy.is_shipped_minified = !is_typed;
    policy.package_names = &[("node:*", "*"), ("*", "node:*")];
    policy.class_member = "constructor";
    policy.prototype_member = Some("prototype");
    policy.standard_members = STANDARD_MEMBERS;
    policy.merges_routers = "use";
    policy.failure_guards = &["@ts-expect-error", "@ts-ignore"];
    policy.built_ins = "AbortController AggregateError Array Awaited Blob BodyInit Buffer Cache CloseEvent Comment \
            Crypto Document Element Error Event EventTarget File FormData Headers HeadersInit Iterator JSON \
            JSX Location Map MessageEvent NoInfer Node NonNullable Omit Partial Pick Promise PropertyKey \
            Proxy Range ReadableStream Record Request RequestInit Required Response ResponseInit Set \
            Storage Symbol Text TextDecoder TextEncoder URL URLSearchParams WeakMap WeakRef WebSocket \
            Window Worker afterEach atob beforeEach btoa console crypto describe document escape expect \
            fetch global globalThis isFinite isNaN it navigator parseFloat parseInt performance process \
            queueMicrotask require setImmediate setTimeout structuredClone test window";
    policy.routes_of_file = pages::routes_of;
    policy.catch_all_members = &[types::INDEX_SIGNATURE];
    policy.universal_members = "toString valueOf hasOwnProperty constructor prototype call apply bind name length";
    policy.operators = &[("[]", types::INDEX_SIGNATURE)];
    Language {
        name,
        family: "javascript",
        has_extensions: true,
        policy,
        tooling: &tools::TOOLING,
        grammars,
        lowering: Lowering {
            begin: |x, root| {
                locator::publish(x, root);
                x.visibility = Visibility::Local;
                modules::bind_exports(x, root);
                jsdoc::imports(x, root);
            },
            annotation: types::annotation,
            pattern,
            manifest: locator::manifest,
            is_dynamic: true,
            string_type: "string",
            adders: "push unshift add set splice",
            documented_types: tags_above,
            documented_class: jsdoc::class,
            error_adapters: "catch",
            visibility: classes::visibility,
            attributes: classes::decorate,
            directives: &["eslint"],
            ..Lowering::USUAL
        },
    }
}

const SEQUENCES: &str =
    "Array ReadonlyArray Set ReadonlySet Iterable IterableIterator Generator AsyncGenerator AsyncIterable contents";
const MAPS: &str = "Map ReadonlyMap WeakMap";

/// The usual names of functions that copy the members of their other arguments to the first, and return that.
const COPIERS: &str = "assign extend merge mixin";

const STANDARD_MEMBERS: &str = "add at catch charAt charCodeAt clear concat delete endsWith entries every exec fill \
    filter finally find findIndex flat flatMap forEach get has includes indexOf join keys lastIndexOf map match pop \
    push reduce repeat replace reverse search set shift slice some sort splice split startsWith substr substring test \
    then toLowerCase toUpperCase trim unshift values";

const LIBRARY: LibraryRows = &[
    ("contents", "get", "0"),
    // By their own documentation, these give a component or function that runs the one that they are given.
    ("memo forwardRef observer useCallback", "()", "a"),
    (SEQUENCES, "for [] at find findLast pop shift", "0"),
    (SEQUENCES, "filter slice concat sort reverse splice toSorted values", "s"),
    (SEQUENCES, "map", "Array<r>"),
    (SEQUENCES, "entries", "Array<(number,0)>"),
    (SEQUENCES, "fn", "(0,number)"),
    (SEQUENCES, "fn:sort fn:toSorted", "(0,0)"),
    (SEQUENCES, "fn:reduce fn:reduceRight", "(_,0)"),
    (MAPS, "get", "1"),
    (MAPS, "for", "(0,1)"),
    (MAPS, "keys", "Array<0>"),
    (MAPS, "values", "Array<1>"),
    (MAPS, "entries", "Array<(0,1)>"),
    (MAPS, "fn", "(1,0)"),
    ("Record", "[]", "1"),
    ("Promise PromiseLike", "await", "0"),
    ("Promise PromiseLike", "then", "Promise<r>"),
    ("Promise PromiseLike", "catch finally", "s"),
    ("Promise PromiseLike", "fn:then", "(0,_)"),
    ("Promise", "resolve", "Promise<a>"),
    ("Array", "from", "Array<e>"),
    ("Object", "freeze assign", "a"),
    ("Object", "values", "Array<e>"),
    ("Object", "entries", "Array<(string,e)>"),
];

/// The grammar rejects `load<typeof import("module")>()`, which is how tests mock a module, and a cast in the target of
/// a destructuring assignment, as in `[, node as Text] = split()`.
fn without_unreadable_types(code: &str) -> String {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"<typ(eof import\([^)\n]*\))>\("));
    static TARGET: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?m)^[ \t;]*(?:\[[^=\n]*\]|\(\{[^=\n]*\}) *=[^=>]"));
    static CAST: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r" (?:as|satisfies) [\w.$]+(?:<[^>]*>)?(?:\[\])*"));
    let code = MODULE.replace_all(code, |found: &Captures| format!("<any{}>(", blanked(&found[1])));
    let without_casts =
        |target: &Captures| CAST.replace_all(&target[0], |cast: &Captures| blanked(&cast[0])).into_owned();
    TARGET.replace_all(&code, without_casts).into_owned()
}

const ROLES: Roles = &[
    ("identifier shorthand_property_identifier", Role::Name),
    ("this", Role::Hook(prototypes::this)),
    ("super", Role::Super),
    ("member_expression nested_identifier", Role::Member("object", "property")),
    ("call_expression", Role::Hook(call)),
    ("new_expression", Role::Hook(construction)),
    ("spread_element", Role::Spread),
    ("subscript_expression", Role::Project(Projection::Index)),
    ("await_expression", Role::Project(Projection::Await)),
    ("parenthesized_expression non_null_expression sequence_expression", Role::Inner),
    ("as_expression satisfies_expression type_assertion", Role::Hook(types::assertion)),
    ("ternary_expression", Role::Either(&["consequence", "alternative"])),
    ("binary_expression", Role::Hook(binary)),
    ("null undefined", Role::Null),
    ("string template_string", Role::Text),
    ("number true false regex", Role::Literal("number")),
    ("array", Role::Sequence("Array")),
    ("object", Role::Hook(|x, node| classes::object(x, node, ""))),
    ("arrow_function function_expression generator_function", Role::Closure(functions::contents)),
    ("assignment_expression augmented_assignment_expression", Role::Hook(assignment)),
    ("jsx_opening_element jsx_self_closing_element", Role::Statement(jsx_element)),
    ("statement_block for_statement switch_body", Role::Scope),
    ("switch_case", Role::Branch),
    ("if_statement", Role::Statement(if_statement)),
    ("for_in_statement", Role::Statement(for_each)),
    ("try_statement", Role::Try("catch_clause")),
    ("catch_clause", Role::Statement(catch)),
    ("return_statement", Role::Return),
    ("yield_expression", Role::Yield),
    ("throw_statement", Role::Raise),
    ("variable_declarator", Role::Statement(declarator)),
    ("function_declaration", Role::Function(functions::declaration, functions::contents)),
    ("generator_function_declaration function_signature", Role::Function(functions::declaration, functions::contents)),
    ("method_definition method_signature", Role::Function(functions::declaration, functions::contents)),
    ("abstract_method_signature", Role::Function(functions::declaration, functions::contents)),
    ("class class_declaration", Role::Hook(|x, node| classes::class_value(x, node, node.field("name")))),
    ("abstract_class_declaration", Role::Hook(|x, node| classes::class_value(x, node, node.field("name")))),
    ("public_field_definition field_definition property_signature", Role::Statement(classes::field)),
    ("call_signature index_signature", Role::Statement(types::operator)),
    ("interface_declaration type_alias_declaration", Role::Class(types::declaration)),
    ("enum_declaration", Role::Statement(types::enumeration)),
    ("internal_module module", Role::Statement(modules::namespace)),
    ("import_statement", Role::Statement(modules::import)),
    ("export_statement", Role::Statement(modules::export)),
    ("jsx_closing_element decorator construct_signature", Role::Skip),
    ("type_annotation type_identifier", Role::Type),
    ("*_type", Role::Type),
];

fn call(x: &mut Extractor, node: Syn) -> ExprId {
    if let Some(module) = loaders::loaded(x, node) {
        return module;
    }
    loaders::depend(x, node);
    if functions::test_callback(x, node) || prototypes::call(x, node) {
        return ExprId::UNKNOWN;
    }
    x.value_of(node.field("type_arguments"));
    let Some(callee) = node.field("function") else { return ExprId::UNKNOWN };
    match (callee.kind(), callee.field_text("property"), callee.field("object")) {
        ("super", ..) => x.delegate(true, callee.line(), &x.arguments(node.field("arguments"))),
        _ if is_among(callee.field("property").unwrap_or(callee).text(), COPIERS)
            || callee.text() == "Object.create" =>
        {
            let call = x.call(Some(callee), node.field("arguments"));
            let arguments = x.arguments_of(call);
            let sources = x.either(&arguments);
            if let [target, _, ..] = arguments[..] {
                x.also_holds(target, sources);
            }
            x.hinted(call, sources)
        }
        (_, "bind", Some(_)) => {
            let call = x.call(Some(callee), node.field("arguments"));
            x.hinted(call, x.facts.receiver_of(call))
        }
        (_, verb @ ("call" | "apply"), Some(function)) if !function.is("this") => {
            let call = x.call(Some(callee), node.field("arguments"));
            let (function, line) = (x.facts.receiver_of(call), function.lines().end);
            x.refer(function, line, Usage::BorrowedCall);
            if verb == "call" {
                x.passes(function, x.arguments_of(call).get(1..).unwrap_or_default());
            }
            let result = x.implied_call(function);
            x.hinted(call, result)
        }
        // The grammar reads `await f<T>(x)` as a call of `await f`.
        ("await_expression", ..) => {
            let call = x.call(callee.first(), node.field("arguments"));
            x.project(call, Projection::Await)
        }
        ("non_null_expression", ..) => x.call(callee.first(), node.field("arguments")),
        _ => x.call(Some(callee), node.field("arguments")),
    }
}

fn construction(x: &mut Extractor, node: Syn) -> ExprId {
    loaders::depend(x, node);
    let Some(written) = node.field("constructor") else { return ExprId::UNKNOWN };
    let (class, line) = x.unreferred(written, Want::Callable);
    let made = x.construct(class, line, &x.arguments(node.field("arguments")));
    let arguments = x.annotations(node.inside("type_arguments"));
    if arguments.is_empty() { made } else { x.instance(class, &arguments) }
}

fn binary(x: &mut Extractor, node: Syn) -> ExprId {
    match (node.field_text("operator"), &x.values(node.children())[..]) {
        ("||" | "??", operands) => x.either(operands),
        ("&&", &[_, right]) => right,
        ("instanceof", &[value, class]) => {
            x.tested_for(value, class);
            x.builtin("number", &[])
        }
        _ => x.builtin("number", &[]),
    }
}

fn jsx_element(x: &mut Extractor, node: Syn) {
    let is_component = |name: &Syn| name.text().starts_with(char::is_uppercase) || name.text().contains('.');
    x.value_of(node.field("name").filter(is_component));
    x.walk_except(node, &["name"]);
}

fn if_statement(x: &mut Extractor, node: Syn) {
    x.value_of(node.field("condition"));
    let test = node.field("condition").and_then(Syn::first).filter(|test| test.field_text("operator") == "instanceof");
    x.scoped(|x| {
        if let Some((name, class)) = test.and_then(|test| test.field("left").zip(test.field("right"))) {
            let (class, _) = x.unreferred(class, Want::Value);
            if node.ancestors().any(|around| around.is("catch_clause")) {
                x.catches(class, name.line());
            }
            let narrowed = x.instance(class, &[]);
            x.local(name.text(), narrowed, Local::Typed);
        }
        x.value_of(node.field("consequence"));
    });
    x.branching(|x| x.value_of(node.field("alternative")));
}

fn for_each(x: &mut Extractor, node: Syn) {
    let collection = x.value_of(node.field("right"));
    let element = if node.has("of") { x.project(collection, Projection::Element) } else { x.builtin("string", &[]) };
    x.with_pattern(node.field("left"), element, node.field("body"));
}

fn catch(x: &mut Extractor, node: Syn) {
    x.with_pattern(node.field("parameter"), ExprId::UNKNOWN, node.field("body"));
}

/// An expression without the parentheses and type assertions around it.
fn unwrapped(mut node: Syn) -> Syn {
    while let ("parenthesized_expression" | "as_expression" | "satisfies_expression", Some(inner)) =
        (node.kind(), node.first())
    {
        node = inner;
    }
    node
}

fn is_function(node: Syn) -> bool {
    matches!(unwrapped(node).role(), Role::Closure(_))
}

fn declarator(x: &mut Extractor, node: Syn) {
    let (Some(name), written, value) = (node.field("name"), node.field("type"), node.field("value")) else { return };
    let is_plain = name.is("identifier");
    if let Some(module) = value.and_then(|value| modules::required(x, value)) {
        return modules::bind_required(x, name, module);
    }
    let whole = if node.parent().children().count() == 1 { node.parent() } else { node };
    match value.map(unwrapped) {
        Some(function) if is_plain && is_function(function) => {
            let decl = x.define_as(SymbolKind::Function, name.text(), name, whole, x.visibility);
            return functions::assigned(x, decl, whole, function, written);
        }
        Some(class) if is_plain && class.is("class") => {
            classes::class_value(x, class, Some(name));
            return;
        }
        _ => {}
    }
    let (declared, earlier_references) = (x.annotation(written), x.facts.references.len());
    let held = match value {
        Some(object) if is_plain && object.is("object") => classes::object(x, object, name.text()),
        Some(value) => x.value(value),
        None => ExprId::NULL,
    };
    let held = match written {
        Some(_) => x.typed(declared, held),
        None => x.documented_variable(held, name.text(), node.line()),
    };
    if !is_plain {
        return pattern(x, name, held);
    }
    let variable = x.variable(name, held, if written.is_some() { Local::Typed } else { Local::Inferred });
    if let Some(variable) = variable.filter(|_| value.and_then(wrapped).is_some()) {
        x.attribute_since(earlier_references, variable);
    }
}

/// The function or component that a call is given, as in `memo(forwardRef(() => …))` and `connect(state)(Page)`.
fn wrapped(value: Syn) -> Option<Syn> {
    let call = Some(unwrapped(value)).filter(|call| call.is("call_expression"))?;
    let is_component = |node: Syn| {
        node.is("identifier") && node.text().starts_with(char::is_uppercase) && !is_constant_name(node.text())
    };
    call.inside("arguments").find_map(|it| if is_function(it) || is_component(it) { Some(it) } else { wrapped(it) })
}

fn pattern(x: &mut Extractor, node: Syn, value: ExprId) {
    match node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => _ = x.variable(node, value, Local::Inferred),
        "array_pattern" => x.positions(node.children(), value),
        "assignment_pattern" | "object_assignment_pattern" => {
            let default = x.value_of(node.field("right"));
            let value = x.hinted(value, default);
            x.pattern(node.field("left"), value);
        }
        "rest_pattern" => x.pattern(node.first(), ExprId::UNKNOWN),
        "object_pattern" => {
            for part in node.children() {
                let key = part.field("key").or(part.field("left")).unwrap_or(part);
                let member = x.member(value, key.unquoted(), Want::Value);
                pattern(x, part.field("value").unwrap_or(part), member);
            }
        }
        _ => _ = x.value(node),
    }
}

fn assignment(x: &mut Extractor, node: Syn) -> ExprId {
    let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return ExprId::UNKNOWN };
    if let Some(value) = modules::common_export(x, left, right).or_else(|| prototypes::assignment(x, left, right)) {
        return value;
    }
    let value = x.value(right);
    let value = x.documented_variable(value, left.text(), node.line());
    if left.field_text("object") == "this" {
        classes::assigned_field(x, left, value);
    }
    if !(left.is("identifier") && x.assign(left.text(), value)) {
        let place = x.named(left, Want::Value, Usage::Write);
        x.stores(place, value);
    }
    value
}
