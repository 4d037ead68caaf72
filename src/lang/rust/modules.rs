//! `mod` trees and `use` declarations.

use super::{attributes, cargo, items};
use crate::lang::prelude::*;

/// Specs for a file's child module, by name and by a `#[path]` attribute.
const CHILD: &str = "mod ";
const CHILD_AT: &str = "path ";

/// A file says which files it declares as modules, so that they can find their parent.
fn parent_key(child: &str, is_certain: bool) -> String {
    format!("rust {} of {child}", if is_certain { "parent" } else { "root" })
}

/// The path without `.rs` or `/mod.rs`.
fn module_path(file: &str) -> &str {
    file.strip_suffix("/mod.rs").unwrap_or(file.trim_end_matches(".rs"))
}

/// Where a file's child modules lie, and where else if the file turns out to be a crate's root.
fn child_folders(file: &str) -> (&str, Option<&str>) {
    match paths::file_name(file) {
        "lib.rs" | "main.rs" | "mod.rs" => (paths::folder(file), None),
        _ => (module_path(file), Some(paths::folder(file))),
    }
}

fn inline_modules(x: &Extractor) -> Vec<DeclId> {
    let is_module = |&decl: &DeclId| matches!(x.facts[decl].kind, SymbolKind::Module | SymbolKind::File);
    x.facts.enclosing(x.scope_decl()).filter(is_module).collect()
}

/// The module that `crate`, `self`, `super` or `super::super` means.
pub fn relative_module(x: &mut Extractor, path: &str) -> Option<ExprId> {
    if path == "crate" {
        return Some(x.module(path));
    }
    let steps = path.split("::").map(|step| matches!(step, "self" | "super").then_some(usize::from(step == "super")));
    let (levels, around) = (steps.sum::<Option<usize>>()?, inline_modules(x));
    Some(match around.get(levels) {
        Some(&module) => x.push(Expr::Decl(module)),
        None => x.module(&vec!["super"; levels + 1 - around.len()].join("::")),
    })
}

pub fn module(x: &mut Extractor, node: Syn) {
    if node.field("body").is_some() {
        if let Some(decl) = x.define(SymbolKind::Module, node) {
            x.members(decl, |x| x.values(node.inside("body")));
        }
        return;
    }
    let name = node.field_text("name");
    let around = inline_modules(x).into_iter().rev().skip(1).map(|module| &x.facts[x.facts[module].name]);
    let relative = around.chain([name.trim_start_matches("r#")]).collect::<Vec<_>>().join("/");
    let attribute = attributes::above(node).find(|attribute| attribute.text().starts_with("path"));
    let explicit = attribute.and_then(|attribute| attribute.field("value"));
    let spec = match explicit.and_then(|path| paths::join(paths::folder(x.path), path.unquoted())) {
        Some(path) => {
            x.published.push(parent_key(module_path(&path), true));
            format!("{CHILD_AT}{path}")
        }
        None => {
            let (folder, as_root) = child_folders(x.path);
            x.published.push(parent_key(&paths::child(folder, &relative), true));
            x.published.extend(as_root.map(|folder| parent_key(&paths::child(folder, &relative), false)));
            format!("{CHILD}{relative}")
        }
    };
    let module = x.module(&spec);
    x.bind_variant(name, module, items::visibility_of(node), attributes::is_cfg_disabled(node));
}

pub fn import(x: &mut Extractor, node: Syn) {
    if let Some(tree) = node.field("argument") {
        use_tree(x, tree, None, node);
    } else if let Some(name) = node.field("name") {
        let module = x.module(if name.text() == "self" { "crate" } else { name.text() });
        x.import(module, node.line(), Some(node.field("alias").unwrap_or(name).text()), items::visibility_of(node));
    }
}

fn use_path(x: &mut Extractor, node: Syn, prefix: Option<ExprId>, want: Want) -> ExprId {
    if let Some(module) = relative_module(x, node.text()).filter(|_| prefix.is_none()) {
        return module;
    }
    let name = node.field("name").unwrap_or(node).text();
    match node.field("path").map(|path| use_path(x, path, prefix, Want::Type)).or(prefix) {
        Some(of) if name == "self" => of,
        Some(of) => x.member(of, name, want),
        None if node.is("scoped_identifier") => x.module(name),
        None => x.name(name, want),
    }
}

fn use_tree(x: &mut Extractor, node: Syn, prefix: Option<ExprId>, declaration: Syn) {
    let visibility = items::visibility_of(declaration);
    match node.kind() {
        "use_list" | "scoped_use_list" => {
            let prefix = node.field("path").map(|path| use_path(x, path, prefix, Want::Type)).or(prefix);
            for tree in node.field("list").unwrap_or(node).children() {
                use_tree(x, tree, prefix, declaration);
            }
        }
        "use_wildcard" => {
            let module = node.first().map(|path| use_path(x, path, prefix, Want::Type)).or(prefix);
            let Some(module) = module else { return };
            let is_ancestor = node.first().is_some_and(|path| path.text() == "crate" || path.text().ends_with("super"));
            x.refer(module, node.line(), Usage::Import);
            x.glob(module, if is_ancestor { GlobKind::All } else { GlobKind::Open }, visibility);
        }
        _ => {
            let path = node.field("path").filter(|_| node.is("use_as_clause")).unwrap_or(node);
            let imported = use_path(x, path, prefix, Want::Any);
            x.refer(imported, path.lines().end, Usage::Import);
            let own_name = match x.facts[imported] {
                Expr::Member { name, .. } | Expr::Name { name, .. } | Expr::Module(name) => x.facts[name].to_owned(),
                _ => path.field("name").unwrap_or(path).text().to_owned(),
            };
            let name = node.field("alias").map_or(&*own_name, Syn::text);
            x.bind_variant(name, imported, visibility, attributes::is_cfg_disabled(declaration));
        }
    }
}

fn parent(tree: &dyn Tree, file: &str) -> Option<FileId> {
    let declaring =
        [true, false].into_iter().map(|is_certain| tree.publishers(&parent_key(module_path(file), is_certain)));
    let candidates = declaring.into_iter().find(|files| !files.is_empty())?;
    let others = candidates.into_iter().filter(|&parent| tree.path(parent) != file);
    others.min_by_key(|&parent| paths::file_name(tree.path(parent)) != "lib.rs")
}

pub fn locate(tree: &dyn Tree, from: &str, spec: &str) -> Located {
    // Bounded, since `#[path]` attributes can form a cycle.
    let ancestors = || std::iter::successors(tree.file(from), |&file| parent(tree, tree.path(file))).take(64);
    if let Some(relative) = spec.strip_prefix(CHILD) {
        let (folder, as_root) = child_folders(from);
        let bases = std::iter::once(folder).chain(as_root).map(|folder| paths::child(folder, relative));
        let found = tree.first_file(&mut bases.flat_map(|base| [format!("{base}.rs"), format!("{base}/mod.rs")]));
        found.map_or(Located::Missing, Located::File)
    } else if let Some(path) = spec.strip_prefix(CHILD_AT) {
        tree.file(path).map_or(Located::Unknown, Located::File)
    } else if spec == "crate" {
        ancestors().last().map_or(Located::Unknown, |top| Located::File(crate_root(tree, top)))
    } else if spec.split("::").all(|step| step == "super") {
        ancestors().nth(spec.split("::").count()).map_or(Located::Unknown, Located::File)
    } else {
        cargo::locate(tree, from, spec)
    }
}

/// A file whose `mod` line hides in a macro has no known parent, but still belongs to its crate.
fn crate_root(tree: &dyn Tree, top: FileId) -> FileId {
    let path = tree.path(top);
    let is_root = matches!(paths::file_name(path), "lib.rs" | "main.rs") || path.contains("src/bin/");
    let source = paths::ancestors(path).find(|folder| paths::file_name(folder) == "src").filter(|_| !is_root);
    let roots = source.into_iter().flat_map(|folder| ["lib.rs", "main.rs"].map(|name| paths::child(folder, name)));
    tree.first_file(&mut roots.into_iter()).unwrap_or(top)
}
