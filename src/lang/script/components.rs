//! Vue and Svelte files: their scripts are read as TypeScript, and their markup names what the scripts declare.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{ROLES, language};
use crate::lang::prelude::*;

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), ROLES).preparing(only_scripts);

pub static VUE: Language = component_language("vue", &[(&["vue"], &GRAMMAR)]);
pub static SVELTE: Language = component_language("svelte", &[(&["svelte"], &GRAMMAR)]);

const fn component_language(name: &'static str, grammars: &'static [(&[&str], &Grammar)]) -> Language {
    let mut language = language(name, false, grammars);
    language.lowering.begin = begin;
    language
}

fn scripts(text: &str) -> Vec<Range<usize>> {
    static SCRIPT: LazyLock<Regex> =
        LazyLock::new(|| text::fixed_pattern(r#"(?ms)^<script(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)</script>"#));
    SCRIPT.captures_iter(text).filter_map(|found| Some(found.get(1)?.range())).collect()
}

fn only_scripts(text: &str) -> String {
    let mut kept = String::new();
    for script in scripts(text) {
        kept += &text::blanked(&text[kept.len()..script.start]);
        kept += &text[script];
    }
    kept
}

fn begin(x: &mut Extractor, root: Syn) {
    super::locator::publish(x, root);
    x.visibility = Visibility::Local;
    let name = paths::stem(x.path);
    let component = x.declare(SymbolKind::Component, name, root, root);
    let symbol = x.symbol(component);
    (symbol.lines, symbol.name_line, symbol.signature, symbol.public) =
        (Lines::new(1, 1), 1, format!("component {name}"), true);
    x.symbol(component).bytes = x.symbol(DeclId::FILE).bytes;
    x.decl(component).value = x.builtin("Component", &[]);
    if !root.all("export_statement").any(|export| export.has("default")) {
        x.bind_as(DeclId::FILE, "default", component, Visibility::Exported);
    }
    refer_from_markup(x, root);
}

/// Records the names in the markup's tags and expressions that the script declares, unless the markup binds them too.
fn refer_from_markup(x: &mut Extractor, root: Syn) {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        text::fixed_pattern(r#"(?s:<!--.*?-->)|<([A-Z]\w*|[a-z]+-[\w-]+)|\{[^{}]*\}|(?:[:@]|v-)[\w:.-]+="[^"]*""#)
    });
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| text::fixed_pattern(r#"'[^']*'|[:@]?[\w:.-]+="|\.?[A-Za-z_$][\w$]*\(?"#));
    static BOUND: LazyLock<Regex> = LazyLock::new(|| {
        text::fixed_pattern(
            r#"v-for="([^"]*?) (?:in|of) |(?:v-slot|\s#)[\w:.-]*="([^"]*)"|\{#each [^}]* as ([^}]*)\}|let:(\w+)"#,
        )
    });
    let declares = |node: &Syn| {
        let is_named = matches!(node.field_name(), "name" | "alias")
            || node.parent().kind().contains("import")
            || node.kind().ends_with("pattern");
        is_named
            && node.kind().contains("identifier")
            && !node.ancestors().any(|around| around.is("statement_block") || around.is("formal_parameters"))
    };
    let mut known: FxHashSet<&str> = root.descendants().filter(declares).map(Syn::text).collect();
    let bound = BOUND.captures_iter(x.text_above(u32::MAX)).filter_map(|found| found.iter().skip(1).flatten().next());
    for name in bound.flat_map(|names| text::terms::words(names.as_str())) {
        known.remove(name);
    }
    let text = x.source.text();
    let (scripts, styles) = (scripts(text), text.find("\n<style").unwrap_or(text.len()));
    let is_markup = |at: usize| {
        !scripts.iter().any(|script| script.contains(&at)) && (at < styles || text[styles..at].contains("</style>"))
    };
    for found in
        CODE.captures_iter(text).filter(|found| is_markup(found.get_match().start()) && !found[0].starts_with("<!"))
    {
        let start = found.get_match().start();
        let names: Vec<(usize, &str)> = match found.get(1) {
            Some(tag) => vec![(start, tag.as_str())],
            None => NAME.find_iter(&found[0]).map(|name| (start + name.start(), name.as_str())).collect(),
        };
        for (at, written) in names {
            let line = x.source.line_at(at);
            let spelt = written.trim_end_matches('(');
            let name: String =
                if found.get(1).is_some() { spelt.split('-').map(text::capitalised).collect() } else { spelt.into() };
            if known.contains(&*name) {
                let named = x.name(&name, Want::Value);
                x.written_as(named, spelt);
                x.refer(named, line, if written.ends_with('(') { Usage::BorrowedCall } else { Usage::Read });
            }
        }
    }
}
