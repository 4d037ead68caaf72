//! Namespace packages, of which several projects each ship a portion.

use super::{is_package, module_at, roots};
use crate::lang::prelude::*;

/// Published by each module, with the name of the folder that holds it.
fn holder_key(folder: &str) -> String {
    format!("python module in {}", paths::file_name(folder))
}

/// Published by an `__init__.py` that joins its package with the others of its name.
fn shared_key(folder: &str) -> String {
    format!("python namespace {folder}")
}

fn is_init(path: &str) -> bool {
    paths::file_name(path) == "__init__.py"
}

fn holder_of(path: &str) -> &str {
    if is_init(path) { paths::folder(paths::folder(path)) } else { paths::folder(path) }
}

pub fn publish(x: &mut Extractor, root: Syn) {
    x.published.push(holder_key(holder_of(x.path)));
    if is_init(x.path) && ["extend_path(", "declare_namespace("].iter().any(|call| root.text().contains(call)) {
        x.published.push(shared_key(paths::folder(x.path)));
    }
}

fn is_shared(tree: &dyn Tree, folder: &str) -> bool {
    !tree.publishers(&shared_key(folder)).is_empty()
}

/// Whether other roots can add to the top package of a module.
pub fn is_open(tree: &dyn Tree, root: &str, module: &str) -> bool {
    let top = paths::child(root, module.split('/').next().unwrap_or(module));
    !is_package(tree, &top) || is_shared(tree, &top)
}

/// The roots that ship modules in a package of a namespace, each with whether one of those is a package itself.
fn roots_with<'t>(tree: &'t dyn Tree, package: &str) -> Vec<(&'t str, bool)> {
    let root_of = |file| {
        let root = holder_of(tree.path(file)).strip_suffix(package)?;
        Some((root.strip_suffix('/').or(root.is_empty().then_some(root))?, is_init(tree.path(file))))
    };
    let mut found: Vec<_> = tree.publishers(&holder_key(package)).into_iter().filter_map(root_of).collect();
    found.sort_unstable_by_key(|&(root, has_package)| (root, !has_package));
    found.dedup_by_key(|(root, _)| *root);
    found.retain(|(root, _)| roots::is_shipped(tree, root) && is_open(tree, root, package));
    found
}

/// A module in any project's portion of a namespace. `module` has slashes for dots.
pub fn find(tree: &dyn Tree, module: &str) -> Option<Located> {
    let at = |root: &str| module_at(tree, &paths::child(root, module));
    let holders =
        Some(paths::folder(module)).filter(|it| !it.is_empty()).map(|it| roots_with(tree, it)).unwrap_or_default();
    let mut files = holders.iter().map(|(root, _)| at(root)).filter(|found| matches!(found, Located::File(_)));
    if let Some(only) = files.next().filter(|_| files.next().is_none()) {
        return Some(only);
    }
    // A namespace itself has no file that matters, so any portion can stand for it. A folder of loose scripts at the
    // top of a project is no portion, and must not hide an installed package of its name.
    let is_portion = |&(root, has_package): &(&str, bool)| {
        let folder = paths::child(root, module);
        is_shared(tree, &folder) || (!is_package(tree, &folder) && (has_package || !roots::is_project(tree, root)))
    };
    roots_with(tree, module).into_iter().find(is_portion).map(|(root, _)| at(root))
}
