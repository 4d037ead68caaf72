//! The types in a docstring, in Sphinx's, Google's or NumPy's style.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::extract::{Documented, RESULT};
use crate::lang::prelude::*;
use crate::text::fixed_pattern;

pub fn types(_: &Extractor, function: Syn, _: u32) -> Vec<Documented> {
    static TYPED: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"^[:@]type \W*(?<name>\w+): *(?<type>.+)",
            r"^:param (?<type>[^:]+) (?<name>\w+):",
            r"^[:@]rtype: *(?<type>.+)",
            r"^\**(?<name>\w+) \((?<type>.+?)\):",
            r"^\**(?<name>\w+) : (?<type>.+)",
        ]
        .map(fixed_pattern)
    });
    // A class's docstring often describes the parameters of its constructor.
    let class =
        function.ancestors().find(|it| it.is("class_definition")).filter(|_| function.field_text("name") == "__init__");
    let docstrings = [Some(function), class].into_iter().filter_map(|owner| owner?.inside("body").next()?.first());
    let (mut found, mut is_result_next) = (Vec::new(), false);
    for line in
        docstrings.filter(|node| node.is("string")).flat_map(|docstring| docstring.unquoted().lines()).map(str::trim)
    {
        if line.is_empty() || line.starts_with("---") {
            continue;
        }
        if std::mem::replace(&mut is_result_next, matches!(line, "Returns" | "Returns:")) {
            let written =
                line.split_once(" : ").map_or(line.split(": ").next().unwrap_or(line), |(_, written)| written);
            found.push((RESULT.to_owned(), without_markup(written)));
        } else if let Some(parts) = TYPED.iter().take_while(|_| line.contains(':')).find_map(|it| it.captures(line)) {
            let name = parts.name("name").map_or(RESULT, |name| name.as_str());
            found.push((name.to_owned(), without_markup(&parts["type"])));
        }
    }
    found
}

/// Turns "list of :class:`~shop.Cart` or None" into "shop.Cart[]|None".
fn without_markup(written: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"(?::\w+)+:`|[`~]|[LC]\{|\}|\.$"));
    static LIST: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\w+ of ([\w.]+)"));
    LIST.replace_all(&MARKUP.replace_all(written, ""), "$1[]").replace(" or ", "|")
}
