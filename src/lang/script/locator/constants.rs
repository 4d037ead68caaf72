//! Works out, without running anything, the paths that code builds from literals, constants and its own location.

use std::cell::Cell;

use crate::lang::prelude::*;
use crate::lang::script::{is_function, unwrapped};

/// Starts a path from the repository's root.
pub const ROOT: char = '\u{1}';
/// Stands for text that is not known.
pub const HOLE: char = '\u{2}';
/// Bounds the work on one expression, since constants can refer to each other.
const MOST_STEPS: u32 = 100;

type Arguments<'s> = [(&'s str, String)];

pub struct Constants<'p> {
    path: &'p str,
    /// The folder that the code is run from, if that is known.
    working_folder: Option<&'p str>,
    steps: Cell<u32>,
}

pub fn absolute(path: &str) -> String {
    format!("{ROOT}/{path}")
}

/// A regular expression literal, as the `regex` crate writes it.
pub fn regex_of(literal: Syn) -> Option<String> {
    let flags = if literal.field_text("flags").contains('i') { "(?i)" } else { "" };
    literal.is("regex").then(|| format!("{flags}{}", literal.field_text("pattern")))
}

/// The function or the constant's value that a name means where it is written.
fn declared(name: Syn) -> Option<Syn> {
    let root = name.ancestors().last()?.parent();
    for scope in name.ancestors().chain([root]) {
        let loop_variable = scope.field("left").filter(|_| scope.is("for_in_statement"));
        let parameters = scope.field("parameters").or(scope.field("parameter")).or(loop_variable);
        if parameters.is_some_and(|all| all.descendants().any(|part| part.text() == name.text())) {
            return None;
        }
        let statements =
            scope.children().take(500).map(|statement| statement.field("declaration").unwrap_or(statement));
        for statement in statements.filter(|statement| statement.kind().ends_with("declaration")) {
            let mut declarations = statement.all("variable_declarator").chain([statement]);
            if let Some(found) = declarations.find(|it| it.field_text("name") == name.text()) {
                return if found == statement {
                    Some(found)
                } else {
                    found.field("value").filter(|_| !statement.has("let"))
                };
            }
        }
    }
    None
}

fn parent_of(path: &str) -> String {
    if path.ends_with('.') { format!("{path}/..") } else { paths::folder(path).to_owned() }
}

impl<'p> Constants<'p> {
    pub fn new(path: &'p str, working_folder: Option<&'p str>) -> Self {
        Self { path, working_folder, steps: Cell::new(0) }
    }

    fn folder(&self) -> String {
        absolute(paths::folder(self.path))
    }

    /// Writes a path that starts at this file's folder as an import would.
    pub fn relative(&self, path: String) -> String {
        path.strip_prefix(&format!("{}/", self.folder())).map(|rest| format!("./{rest}")).unwrap_or(path)
    }

    /// The expression that a name or a member of an object literal stands for. Any other stands for itself.
    pub fn behind<'s>(&self, node: Syn<'s>) -> Syn<'s> {
        let step = |node: Syn<'s>| match node.kind() {
            "identifier" | "shorthand_property_identifier" => declared(node),
            "member_expression" => pair_value(unwrapped(declared(node.field("object")?)?), node.field_text("property")),
            _ => None,
        };
        std::iter::successors(Some(unwrapped(node)), |&node| step(node).map(unwrapped)).take(8).last().unwrap_or(node)
    }

    pub fn property<'s>(&self, object: Syn<'s>, name: &str) -> Option<Syn<'s>> {
        pair_value(self.behind(object), name)
    }

    pub fn text(&self, node: Syn) -> String {
        self.steps.set(0);
        self.evaluate(node, &[])
    }

    fn evaluate<'s>(&self, node: Syn<'s>, given: &Arguments<'s>) -> String {
        let is_allowed = self.steps.replace(self.steps.get() + 1) < MOST_STEPS;
        is_allowed.then(|| self.known(unwrapped(node), given)).flatten().unwrap_or_else(|| HOLE.into())
    }

    fn known<'s>(&self, node: Syn<'s>, given: &Arguments<'s>) -> Option<String> {
        if let Some((_, value)) = given.iter().find(|(name, _)| *name == node.text()) {
            return Some(value.clone());
        }
        let text = |node| self.evaluate(node, given);
        Some(match (node.kind(), node.text()) {
            (_, "__dirname" | "import.meta.dirname") => self.folder(),
            (_, "__filename" | "import.meta.url" | "import.meta.filename") => {
                paths::child(&self.folder(), paths::file_name(self.path))
            }
            ("string_fragment" | "property_identifier", written) => written.to_owned(),
            ("escape_sequence", written) => written.get(1..)?.to_owned(),
            (
                "string" | "template_string" | "template_substitution" | "spread_element" | "computed_property_name",
                _,
            ) => node.children().map(text).collect(),
            ("binary_expression", _) if node.has("+") => node.children().map(text).collect(),
            ("member_expression", _) if matches!(node.field_text("property"), "pathname" | "href") => {
                text(node.field("object")?)
            }
            ("call_expression" | "new_expression", _) => {
                let callee = node.field("function").or(node.field("constructor"))?;
                self.call(callee, &node.inside("arguments").map(text).collect::<Vec<_>>())?
            }
            _ => text(Some(self.behind(node)).filter(|&behind| behind != node)?),
        })
    }

    fn call(&self, callee: Syn, arguments: &[String]) -> Option<String> {
        let function = self.behind(callee);
        if is_function(function) || function.is("function_declaration") {
            return self.apply(function, arguments);
        }
        let working = || self.working_folder.map_or(HOLE.into(), absolute);
        let step =
            |path: String, next: &String| if next.starts_with(ROOT) { next.clone() } else { format!("{path}/{next}") };
        Some(match (callee.field("property").unwrap_or(callee).text(), arguments) {
            ("resolve", [spec]) if matches!(callee.field_text("object"), "require" | "import.meta") => {
                spec.starts_with('.').then(|| step(self.folder(), spec))?
            }
            ("resolve" | "cwd", _) => arguments.iter().fold(working(), step),
            ("join", [_, _, ..]) => arguments.join("/"),
            ("dirname", [path]) => parent_of(path),
            ("URL", [path, base]) => step(paths::folder(base).to_owned(), path),
            ("fileURLToPath" | "normalize" | "normalizePath", [path]) => path.clone(),
            _ => return None,
        })
    }

    /// The result of a helper such as `dir => path.join(__dirname, dir)`.
    fn apply(&self, function: Syn, arguments: &[String]) -> Option<String> {
        let mut given = Vec::new();
        for (position, parameter) in function.inside("parameters").chain(function.field("parameter")).enumerate() {
            let name = parameter.descendants().find(|part| part.is("identifier"))?.text();
            let count = if parameter.text().starts_with("...") { usize::MAX } else { 1 };
            given.push((name, arguments.iter().skip(position).take(count).cloned().collect::<Vec<_>>().join("/")));
        }
        let body = function.field("body")?;
        let result = if body.is("statement_block") {
            body.first().filter(|it| it.is("return_statement"))?.first()?
        } else {
            body
        };
        Some(self.evaluate(result, &given))
    }
}

/// The key and the value of a member of an object literal.
pub fn pair(member: Syn<'_>) -> Option<(&str, Syn<'_>)> {
    match member.kind() {
        "pair" => Some((member.field("key")?.unquoted(), member.field("value")?)),
        "shorthand_property_identifier" => Some((member.text(), member)),
        _ => None,
    }
}

fn pair_value<'s>(object: Syn<'s>, name: &str) -> Option<Syn<'s>> {
    object.children().filter_map(pair).find(|(key, _)| *key == name).map(|(_, value)| value)
}
