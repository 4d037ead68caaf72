//! JSDoc's types and imports.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::prelude::*;
use crate::text::fixed_pattern;

/// A type that is named through its module, as `import("./cart").Cart` is.
static NAME: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r#"import\(\s*['"]([^'"\n]+)['"]\s*\)((?:\.\w+)*)"#));

pub fn class(x: &mut Extractor, written: &str) -> ExprId {
    let Some((_, [spec, path])) = NAME.captures(written).map(|found| found.extract()) else {
        return x.qualified_class(written, ".");
    };
    let module = x.module(spec);
    path.split('.').skip(1).fold(module, |of, name| x.member(of, name, Want::Any))
}

/// Records the modules that the file's comments name, and binds the names that `@import` and `@typedef` give.
pub fn imports(x: &mut Extractor, root: Syn) {
    static TAG: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"(?m)^[ \t]*(?:/\*)?\*[ \t]*@(\w+)[^\n]*import\(.*"));
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r#"\*[ \t]*@import\s([^'"@/]+)from\s*['"]([^'"\n]+)['"]"#));
    let text = x.text_above(root.lines().end);
    if !text.contains("/**") {
        return;
    }
    for tag in TAG.captures_iter(text) {
        let (line, (whole, [kind])) = (x.source.line_at(tag.get_match().start()), tag.extract());
        for name in NAME.captures_iter(whole) {
            let module = x.module(name.extract::<2>().1[0]);
            x.refer(module, line, Usage::TypeImport);
        }
        let defined = whole.rsplit_once('}').and_then(|(_, rest)| text::terms::words(rest).next());
        if let (Some(defined), Some(name), "typedef") = (defined, NAME.find(whole), kind) {
            let class = class(x, name.as_str());
            x.bind(defined, class, Visibility::Named);
        }
    }
    for tag in IMPORT.captures_iter(text) {
        let (line, (_, [names, spec])) = (x.source.line_at(tag.get_match().start()), tag.extract());
        let module = x.module(spec);
        x.refer(module, line, Usage::TypeImport);
        let (default, named) = names.split_once('{').unwrap_or((names, ""));
        for (item, is_default) in [(default, true)].into_iter().chain(named.split(',').map(|item| (item, false))) {
            let words: Vec<&str> = text::terms::words(item).collect();
            let (Some(&first), Some(&bound)) = (words.first(), words.last()) else { continue };
            let imported = match first {
                "as" => module,
                _ => x.member(module, if is_default { "default" } else { first }, Want::Any),
            };
            x.bind(bound, imported, Visibility::Local);
        }
    }
}
