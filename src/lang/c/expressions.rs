//! Expressions. Their types are followed closely, down to pointers and kinds of number, because overloads depend on them.

use super::{declarations, functions, types};
use crate::lang::prelude::*;

pub fn this(x: &mut Extractor, _: Syn) -> ExprId {
    let mut this = x.this();
    if x.facts.enclosing(x.scope_decl()).any(|around| x.facts[around].traits.is_read_only) {
        this = types::marked(x, this, facts::READ_ONLY);
    }
    types::pointer_to(x, this)
}

pub fn field(x: &mut Extractor, node: Syn, want: Want) -> ExprId {
    let mut of = x.value_of(node.field("argument"));
    if node.has("->") {
        of = x.project(of, Projection::Unwrap);
    }
    let name = node.field("field").map(|name| name.first().filter(|_| name.is("dependent_name")).unwrap_or(name));
    let Some(name) = name else { return ExprId::UNKNOWN };
    // `value.Base::name` picks a member of that base.
    if name.is("qualified_identifier") {
        return types::path(x, name, want);
    }
    x.member(of, types::last_name(name).text(), want)
}

/// `*pointer` or `&value`.
pub fn indirection(x: &mut Extractor, node: Syn) -> ExprId {
    let of = x.first_value(node);
    if node.has("&") { types::pointer_to(x, of) } else { x.project(of, Projection::Unwrap) }
}

pub fn number(x: &mut Extractor, node: Syn) -> ExprId {
    let written = node.text().to_ascii_lowercase();
    let is_real = written.contains('.') || (written.contains('e') && !written.contains('x'));
    let name = match (written.matches('l').count(), written.contains('u')) {
        _ if is_real && written.ends_with('f') => "float",
        _ if is_real => "double",
        (0, _) if written.len() > 9 => return ExprId::UNKNOWN,
        (longs, is_unsigned) => [["int", "uint32_t"], ["int64_t", "size_t"], ["longlong", "ulonglong"]][longs.min(2)]
            [usize::from(is_unsigned)],
    };
    x.builtin(name, &[])
}

pub fn operation(x: &mut Extractor, node: Syn) -> ExprId {
    let (operands, operator) = (x.values(node.children()), node.field_text("operator"));
    let is_built_in = |x: &Extractor, value: ExprId, wanted: &str| matches!(x.facts[value], Expr::Builtin { name, .. } if is_among(&x.facts[name], wanted));
    match operands[..] {
        _ if is_among(operator, "== != < > <= >= && ||") => x.builtin("bool", &[]),
        [only] if is_among(operator, "++ --") || is_built_in(x, only, "int double") && operator == "-" => only,
        // A step keeps the type of a pointer or an iterator.
        [left, right] if is_among(operator, "+ -") && is_built_in(x, right, "int") => x.typed(left, ExprId::UNKNOWN),
        _ => ExprId::UNKNOWN,
    }
}

pub fn call(x: &mut Extractor, node: Syn) -> ExprId {
    let (Some(callee), arguments) = (node.field("function"), node.field("arguments")) else { return ExprId::UNKNOWN };
    let name = types::last_name(callee);
    let first_type = name.parent().inside("arguments").next().filter(|_| name.parent().is("template_function"));
    match (name.text(), first_type) {
        (cast, Some(target)) if cast.ends_with("_cast") => {
            x.value_of(arguments);
            let target = x.annotation(Some(target));
            if cast.ends_with("pointer_cast") { x.builtin("shared_ptr", &[target]) } else { target }
        }
        (maker @ ("make_unique" | "make_shared"), Some(class)) => {
            let made = declarations::constructed(x, class, arguments);
            x.builtin(if maker == "make_unique" { "unique_ptr" } else { "shared_ptr" }, &[made])
        }
        _ if callee.is("primitive_type") => x.cast(node, Some(callee)),
        (title, _) if functions::TITLED_TESTS.contains(&title) && x.is_test_code() => ExprId::UNKNOWN,
        // A macro in the list keeps its arguments from being counted.
        _ if arguments.is_some_and(|list| list.has("ERROR")) => {
            let (callee, line) = x.unreferred(callee, Want::Callable);
            x.value_of(arguments);
            let any = x.push(Expr::Spread(ExprId::UNKNOWN));
            let call = Expr::Call { callee, arguments: x.list(&[any]) };
            let call = x.push(call);
            x.refer(call, line, Usage::Call)
        }
        // `(name)(value)` is a cast more often than a call.
        _ if callee.is("parenthesized_expression") && callee.first().is_some_and(|inner| inner.is("identifier")) => {
            if node.inside("arguments").count() == 1 {
                x.cast(node, None)
            } else {
                x.call(callee.first(), arguments)
            }
        }
        _ => {
            let call = x.call(Some(callee), arguments);
            let given = name.parent().inside("arguments").filter(|_| name.parent().kind().starts_with("template_"));
            with_type_arguments(x, call, given.collect())
        }
    }
}

/// The result of a call such as `get<Item>(…)`, whose written type arguments overrule what its arguments suggest.
fn with_type_arguments(x: &mut Extractor, call: ExprId, given: Vec<Syn>) -> ExprId {
    let (Expr::Call { callee, arguments }, false) = (x.facts[call], given.is_empty()) else { return call };
    let given = x.annotations(given);
    let callee = x.instance(callee, &given);
    let result = x.push(Expr::Call { callee, arguments });
    x.typed(result, call)
}

/// `new T(…)`, `T{…}`, or C's `(T){…}`, which runs no code.
pub fn construction(x: &mut Extractor, node: Syn) -> ExprId {
    let Some(class) = node.field("type") else { return ExprId::UNKNOWN };
    let made = if class.is("type_descriptor") || node.field("declarator").is_some() {
        x.cast(node, Some(class))
    } else {
        declarations::constructed(x, class, node.field("arguments").or(node.field("value")))
    };
    if node.is("new_expression") { types::pointer_to(x, made) } else { made }
}

/// A call is handled if a condition compares its result with 0 or -1, or tests it in a variable such as `err`.
pub fn if_statement(x: &mut Extractor, node: Syn) {
    let Some(condition) = node.field("condition") else { return };
    let is_check = |part: Syn| {
        let compared = (part.field_text("operator"), part.field_text("right"));
        matches!(compared, ("<" | "!=", "0") | ("==" | "!=", "-1"))
    };
    x.guarding(condition.descendants().take(3).any(is_check), |x| x.value(condition));
    let is_code = |name: &Syn| name.is("identifier") && is_among(name.text(), "err error r rc ret res rv status");
    for code in condition.descendants().take(4).filter(is_code) {
        x.handle_stored(code.text());
    }
    if node.inside("consequence").last().is_some_and(|last| last.text().starts_with("return -")) {
        x.raises_at(node);
    }
    x.walk_except(node, &["condition"]);
}
