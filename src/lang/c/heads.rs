//! Hides the macros in the heads of declarations, such as the first and third words of `API int CALL open(void)`.
//!
//! A macro's definition is usually in another file, so it is known by its place: a declaration has one type and one name,
//! and any word beyond those must be a macro.

use super::branches::Reading;
use super::tokens::{Token, bracketed, span};
use crate::lang::is_constant_name;
use crate::text::is_among;

const SPECIFIERS: &str = "const volatile static extern inline virtual explicit constexpr consteval constinit mutable \
    typedef register thread_local friend typename template restrict final override noexcept throw try requires";
const PRIMITIVES: &str = "void bool char short int long float double signed unsigned auto";
const ATTRIBUTES: &str = "__attribute__ __attribute __declspec alignas _Alignas __asm__ __asm";
/// The ends of names that say that a macro is no type.
const ATTRIBUTE_WORDS: &str = "API EXPORT EXTERN PUBLIC INLINE NODISCARD CONSTEXPR NORETURN CALLBACK CDECL CALL";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    /// A name in the style of a macro.
    Capitals,
    Primitive,
    Tag,
    Specifier,
    Pointer,
    Brackets,
    Other,
}
use Kind::*;

/// A keyword, a mark, a name with its qualifiers and template arguments, or what stands in round brackets.
#[derive(Clone, Copy)]
struct Unit<'t> {
    kind: Kind,
    tokens: &'t [Token<'t>],
}

impl Unit<'_> {
    fn is_name(&self) -> bool {
        matches!(self.kind, Name | Capitals)
    }

    fn is_attribute(&self) -> bool {
        let word = self.tokens[0].text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        self.kind == Capitals && ATTRIBUTE_WORDS.split(' ').any(|end| word.ends_with(end))
    }

    /// Hides the brackets of a unit, and leaves what they hold.
    fn unwrap(&self, reading: &mut Reading) {
        reading.hidden.extend([span(&self.tokens[..1]), span(&self.tokens[self.tokens.len() - 1..])]);
    }
}

/// Hides the macros in what precedes a `;` or a `{`. Returns whether a block after it would hold declarations.
pub fn hide_macros(head: &[Token], opens_block: bool, reading: &mut Reading) -> bool {
    let has = |words| head.iter().take(3).any(|token| is_among(token.text, words));
    if has("namespace using static_assert") || matches!(head, [_, language] if language.text.starts_with("\"C")) {
        return !has("using static_assert");
    }
    let (mut units, end) = units(head, reading);
    // `EXPORT(void open(int mode))` holds a whole head.
    if let [wrapper @ Unit { kind: Capitals, .. }, list @ Unit { tokens: [_, inside @ .., _], .. }] = units[..]
        && matches!(inside, [first, second, .., last] if first.is_word() && last.text == ")" && second.nesting() == 0)
        && inside.iter().take_while(|token| token.text != "(").all(|token| token.is_word() || token.text == "*")
    {
        reading.hidden.push(span(wrapper.tokens));
        list.unwrap(reading);
        return false;
    }
    unwrap_names(&mut units, reading);
    let is_called = |at: usize| units.get(at + 1).is_some_and(|next| next.kind == Brackets);
    let called = |kind| (0..units.len()).find(|&at| units[at].kind == kind && is_called(at));
    let is_type_definition = opens_block && matches!(end, "" | ":") && called(Name).is_none();
    if let Some(tag) = units.iter().position(|unit| unit.kind == Tag).filter(|_| is_type_definition)
        && units.last().is_some_and(|last| last.kind != Brackets)
    {
        let names = (tag..units.len()).filter(|&at| units[at].is_name() && !is_called(at));
        let name = names.max_by_key(|&at| units[at].kind == Name);
        let others = (0..units.len()).filter(|&at| Some(at) != name && !matches!(units[at].kind, Tag | Specifier));
        reading.hidden.extend(others.map(|at| span(units[at].tokens)));
        return units[tag].tokens[0].text != "enum";
    }
    // In `int count GUARDED_BY(lock)`, the type and the name come before the first macro.
    let is_typed = |at: usize| units[..at].iter().any(|unit| matches!(unit.kind, Name | Primitive));
    let before_macro = (1..units.len().saturating_sub(1))
        .find(|&at| (units[at].kind, units[at + 1].kind) == (Name, Capitals))
        .filter(|&at| is_typed(at) && (at + 2 == units.len() || is_called(at + 1)) && !opens_block);
    let last = units.iter().rposition(|unit| unit.kind != Specifier).filter(|&at| units[at].is_name());
    let Some(name) = called(Name).or(before_macro).or(called(Capitals)).or(last) else { return false };
    let parameters = units.get(name + 1).filter(|next| next.kind == Brackets);
    // In `type (*name)(…)`, what looks like the name is the type.
    let is_pointer = parameters.is_some() && is_called(name + 1);
    if !is_pointer {
        let is_untyped = (end == ":" && parameters.is_some()) || units[name].tokens.iter().any(|it| it.text == "~");
        hide_before(&units[..name], is_untyped, reading);
    }
    let after = &units[name + 1 + usize::from(parameters.is_some())..];
    let mut after = after.split(|unit| unit.kind == Other).next().unwrap_or_default();
    if after.iter().all(|unit| matches!(unit.kind, Capitals | Specifier | Brackets | Pointer)) {
        while let Some(at) = after.iter().position(|unit| unit.kind == Capitals) {
            let length = 1 + usize::from(after.get(at + 1).is_some_and(|next| next.kind == Brackets));
            reading.hidden.extend(after[at..at + length].iter().map(|unit| span(unit.tokens)));
            after = &after[at + length..];
        }
    }
    if let Some(Unit { tokens: [_, inside @ .., _], .. }) = parameters.filter(|_| !is_pointer) {
        hide_in_parameters(inside, reading);
    }
    false
}

fn hide_in_parameters(list: &[Token], reading: &mut Reading) {
    // Commas in brackets and template arguments do not divide parameters, so such lists are left alone.
    if list.iter().all(|token| token.is_word() || is_among(token.text, "* & , :: [ ] .")) {
        for parameter in list.split(|token| token.text == ",") {
            let (units, _) = units(parameter, reading);
            match units.as_slice() {
                [.., kind, name, last] if (name.kind, last.kind) == (Name, Capitals) && kind.kind != Capitals => {
                    reading.hidden.extend(matches!(kind.kind, Name | Primitive | Pointer).then(|| span(last.tokens)));
                }
                [before @ .., last] if last.is_name() => hide_before(before, false, reading),
                all => hide_before(all, false, reading),
            }
        }
    }
}

/// Leaves one type among the units before a declared name, or none if it `is_untyped` as a constructor is.
fn hide_before(units: &[Unit], is_untyped: bool, reading: &mut Reading) {
    let is_called = |at: usize| units.get(at + 1).is_some_and(|next| next.kind == Brackets);
    let is_tagged = |at: usize| at > 0 && units[at - 1].kind == Tag;
    let pointer = units.iter().position(|unit| unit.kind == Pointer).unwrap_or(units.len());
    let may_be_type = |&at: &usize| match units[at].kind {
        Capitals if is_called(at) => matches!(units[at + 1].tokens, [_, first, ..] if first.is_word()),
        Capitals => !units[at].is_attribute() || at + 1 == pointer && pointer < units.len(),
        kind => matches!(kind, Name | Primitive),
    };
    let likelihood = |&at: &usize| (units[at].kind == Primitive, is_tagged(at), units[at].kind == Name, is_called(at));
    let is_untyped = is_untyped || units.iter().any(|unit| unit.tokens[0].text == "explicit");
    let own = (0..pointer).filter(may_be_type).max_by_key(likelihood).filter(|_| !is_untyped);
    for (at, unit) in units.iter().enumerate().filter(|(_, unit)| unit.is_name()) {
        let arguments = units.get(at + 1).filter(|_| is_called(at));
        if Some(at) != own {
            reading.hidden.extend([unit].into_iter().chain(arguments).map(|unit| span(unit.tokens)));
        } else if let Some(arguments) = arguments.filter(|list| list.tokens.iter().all(|token| token.text != ",")) {
            // `API(char *) name(…)` holds its type.
            reading.hidden.push(span(unit.tokens));
            arguments.unwrap(reading);
        }
    }
}

/// Rewrites `int (name) (…)`, which keeps a macro of that name from expanding, and `int name PROTO((…))`.
fn unwrap_names(units: &mut Vec<Unit>, reading: &mut Reading) {
    for at in 1..units.len().saturating_sub(1) {
        let [before, unit, next] = [units[at - 1], units[at], units[at + 1]];
        let is_apart = before.kind == Pointer || span(before.tokens).end < unit.tokens[0].at;
        match (unit.kind, unit.tokens, next.kind, next.tokens) {
            (Brackets, [_, name, _], Brackets, _) if name.is_word() && is_apart => {
                unit.unwrap(reading);
                units[at] = Unit { kind: Name, tokens: &unit.tokens[1..2] };
                return;
            }
            (Capitals, _, Brackets, [_, inner @ .., _])
                if before.kind == Name && inner.len() > 1 && bracketed(inner) == inner.len() =>
            {
                reading.hidden.push(span(unit.tokens));
                next.unwrap(reading);
                units.splice(at..at + 2, [Unit { tokens: inner, ..next }]);
                return;
            }
            _ => {}
        }
    }
}

/// The units of the first declaration in a head, and the mark that ends them. Attributes are hidden on the way.
fn units<'t>(mut rest: &'t [Token<'t>], reading: &mut Reading) -> (Vec<Unit<'t>>, &'t str) {
    const MOST: usize = 40;
    let mut units = Vec::new();
    while let Some(first) = rest.first() {
        let next = rest.get(1).map_or("", |next| next.text);
        let (kind, length) = match first.text {
            _ if units.len() > MOST => return (Vec::new(), ""),
            "[" if next == "[" => (Specifier, bracketed(rest)),
            end @ ("=" | ":" | "," | "[") => return (units, end),
            "(" => (Brackets, bracketed(rest)),
            "*" | "&" | "&&" => (Pointer, 1),
            "struct" | "class" | "union" | "enum" => (Tag, 1),
            "decltype" if next == "(" => (Primitive, 1 + bracketed(&rest[1..])),
            word if is_among(word, ATTRIBUTES) && next == "(" => {
                let attribute;
                (attribute, rest) = rest.split_at(1 + bracketed(&rest[1..]));
                reading.hidden.push(span(attribute));
                continue;
            }
            word if is_among(word, PRIMITIVES) => (Primitive, 1),
            word if is_among(word, SPECIFIERS) || word.starts_with('"') => (Specifier, 1 + angled(&rest[1..])),
            word if first.is_word() || word == "::" || word == "~" => match name_length(rest) {
                1 if is_constant_name(word) || word.starts_with("__") => (Capitals, 1),
                length => (Name, length),
            },
            _ => (Other, 1),
        };
        units.push(Unit { kind, tokens: &rest[..length] });
        rest = &rest[length..];
    }
    (units, "")
}

fn name_length(tokens: &[Token]) -> usize {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let mut at = 0;
    loop {
        match text(at) {
            "" => return tokens.len(),
            "::" | "~" => at += 1,
            "operator" => return (at + 2..tokens.len()).find(|&at| text(at) == "(").unwrap_or(tokens.len()),
            _ => {
                at += 1 + angled(&tokens[at + 1..]);
                // `API ::name` is two names.
                if text(at) != "::" || tokens[at - 1].end() < tokens[at].at {
                    return at;
                }
            }
        }
    }
}

/// The length of the template arguments at the front, if there are any.
fn angled(tokens: &[Token]) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(token) = tokens.get(at).filter(|token| depth > 0 || (at == 0 && token.text == "<")) {
        depth += i32::from(token.text == "<") - i32::from(token.text == ">");
        at += bracketed(&tokens[at..]);
    }
    at
}
