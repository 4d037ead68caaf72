//! `package.json`: the repository's own packages, and their entry points.

use serde_json::Value;

use super::{aliases, source_at, strings, substitutions};
use crate::lang::prelude::*;

fn package_key(name: &str) -> String {
    format!("npm package {name}")
}

pub fn manifest(path: &str, all: &Value) -> Manifest {
    let keys = ["exports", "imports", "source", "module", "main", "types", "workspaces", "tsconfig"];
    let mut kept: serde_json::Map<_, _> = keys.map(|key| (key.to_owned(), all[key].clone())).into_iter().collect();
    let lists = ["dependencies", "devDependencies", "peerDependencies"].map(|list| all[list].as_object());
    let dependencies = lists.into_iter().flatten().flat_map(Clone::clone).collect();
    kept.insert("dependencies".to_owned(), Value::Object(dependencies));
    let (aliases, mut published) = aliases::in_json(path, &all["jest"]).unwrap_or_default();
    kept.insert("aliases".to_owned(), aliases);
    published.extend(all["name"].as_str().map(package_key));
    (kept.into(), published)
}

/// The `package.json` that a file belongs to.
pub fn around(tree: &dyn Tree, path: &str) -> Option<FileId> {
    tree.first_file(&mut paths::ancestors(path).map(|folder| paths::child(folder, "package.json")))
}

/// A specifier as a package's name, and a subpath that is empty or starts with a slash.
pub fn split(spec: &str) -> (&str, &str) {
    spec.split_at(spec.match_indices('/').nth(usize::from(spec.starts_with('@'))).map_or(spec.len(), |(at, _)| at))
}

pub fn depends_on(tree: &dyn Tree, package: Option<FileId>, name: &str) -> bool {
    package.and_then(|package| tree.manifest(package)).is_some_and(|manifest| !manifest["dependencies"][name].is_null())
}

/// The repository's package of this name. Outside a workspace, a dependency comes from a registry.
pub fn named(tree: &dyn Tree, own: Option<FileId>, name: &str) -> Option<FileId> {
    let named = tree.publishers(&package_key(name));
    let package = own.filter(|own| named.contains(own)).or(named.first().copied())?;
    let range = own.and_then(|own| tree.manifest(own)?["dependencies"][name].as_str());
    let is_linked =
        range.is_none_or(|range| ["workspace:", "file:", "link:", "*"].iter().any(|local| range.starts_with(local)));
    let is_workspace = |folder: &str| {
        let root = tree.file(&paths::child(folder, "package.json")).and_then(|file| tree.manifest(file));
        root.is_some_and(|root| !root["workspaces"].is_null())
            || ["pnpm-workspace.yaml", "lerna.json"].iter().any(|name| tree.file(&paths::child(folder, name)).is_some())
    };
    (is_linked || paths::ancestors(tree.path(package)).any(is_workspace)).then_some(package)
}

pub fn entry(tree: &dyn Tree, package: FileId, subpath: &str) -> Option<Located> {
    let manifest = tree.manifest(package)?;
    let exports = &manifest["exports"];
    if exports.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.'))) {
        if let Some(found) = mapped(tree, package, exports, subpath) {
            return Some(found);
        }
    } else if subpath == "." {
        let fields = ["source", "exports", "module", "main", "types"].map(|field| &manifest[field]);
        if let Some(found) = fields.into_iter().flat_map(strings).find_map(|target| built_from(tree, package, target)) {
            return Some(found);
        }
    }
    [format!("src/{subpath}"), subpath.to_owned()].iter().find_map(|target| built_from(tree, package, target))
}

pub fn mapped(tree: &dyn Tree, package: FileId, map: &Value, spec: &str) -> Option<Located> {
    substitutions(map, spec).iter().find_map(|target| built_from(tree, package, target))
}

/// A package's file, or the source in `src` that it would be built from.
fn built_from(tree: &dyn Tree, package: FileId, target: &str) -> Option<Located> {
    let (folder, target) = (paths::folder(tree.path(package)), paths::join("", target)?);
    let is_output = |part: &&str| matches!(*part, "dist" | "build" | "lib" | "out" | "esm" | "cjs" | "types");
    let source = target.split('/').skip_while(is_output).collect::<Vec<_>>().join("/");
    let in_source = (source != target).then(|| paths::join(folder, &format!("src/{source}"))).flatten();
    in_source.into_iter().chain(paths::join(folder, &target)).find_map(|path| source_at(tree, &path))
}
