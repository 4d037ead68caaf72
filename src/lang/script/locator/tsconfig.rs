//! `paths` and `baseUrl` in `tsconfig.json` and `jsconfig.json`, with the files that those extend and refer to.

use serde_json::{Value, json};

use super::{packages, strings, substitutions};
use crate::lang::prelude::*;

/// Bounds the configurations read for one import, since `extends` and `references` can form cycles.
const MOST_CONFIGS: usize = 24;

/// A base may have any name, so a configuration is also known by its keys.
pub fn may_be_config(name: &str, text: &str) -> bool {
    name.contains("tsconfig")
        || name.starts_with("jsconfig")
        || ["\"compilerOptions\"", "\"extends\""].iter().any(|key| text.contains(key))
}

pub fn content(all: &Value) -> Value {
    let options = &all["compilerOptions"];
    json!({ "extends": all["extends"], "references": all["references"], "paths": options["paths"], "baseUrl": options["baseUrl"] })
}

fn config_at(tree: &dyn Tree, folder: &str, written: &str) -> Option<FileId> {
    let path = paths::join(folder, written)?;
    tree.first_file(&mut [path.clone(), format!("{path}.json"), paths::child(&path, "tsconfig.json")].into_iter())
}

/// The configuration that `extends` names: by its path, or as a file of one of the repository's packages.
fn base_of(tree: &dyn Tree, config: FileId, written: &str) -> Option<FileId> {
    let from = tree.path(config);
    let in_package = || {
        let (name, subpath) = packages::split(written.rsplit("node_modules/").next()?);
        let package = packages::named(tree, packages::around(tree, from), name)?;
        let manifest = tree.manifest(package)?;
        let mut targets = substitutions(&manifest["exports"], &format!(".{subpath}"));
        targets.extend(manifest["tsconfig"].as_str().filter(|_| subpath.is_empty()).map(str::to_owned));
        targets.push(subpath.to_owned());
        targets.retain(|target| !matches!(paths::extension(target), "js" | "mjs" | "cjs" | "ts"));
        targets.iter().find_map(|target| config_at(tree, paths::folder(tree.path(package)), target))
    };
    config_at(tree, paths::folder(from), written).or_else(in_package)
}

/// The nearest configuration in an `extends` chain that sets an option, and its value. Of several bases, the last wins.
fn inherited<'t>(tree: &'t dyn Tree, config: FileId, option: &str) -> Option<(FileId, &'t Value)> {
    let mut waiting = vec![config];
    for _ in 0..MOST_CONFIGS {
        let config = waiting.pop()?;
        let Some(manifest) = tree.manifest(config) else { continue };
        if !manifest[option].is_null() {
            return Some((config, &manifest[option]));
        }
        waiting.extend(strings(&manifest["extends"]).into_iter().filter_map(|base| base_of(tree, config, base)));
    }
    None
}

/// The paths that the configurations of a file make of a specifier, best first.
pub fn paths_of(tree: &dyn Tree, from: &str, spec: &str) -> Vec<String> {
    let folder = |file: FileId| paths::folder(tree.path(file));
    let names = paths::ancestors(from)
        .flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| paths::child(folder, name)));
    let Some(nearest) = tree.first_file(&mut names.into_iter()) else { return Vec::new() };
    let references = tree.manifest(nearest).map(|manifest| strings(&manifest["references"])).unwrap_or_default();
    let referenced = references.into_iter().filter_map(|written| config_at(tree, folder(nearest), written));
    // A reference speaks only for the files under its own folder.
    let covering = referenced.filter(|&config| paths::is_within(from, folder(config)));
    let mut found = Vec::new();
    for config in std::iter::once(nearest).chain(covering).take(MOST_CONFIGS) {
        // `${configDir}` is the folder of the configuration that inherits a path, not of the one that holds it.
        let join = |root: &str, path: &str| match path.strip_prefix("${configDir}") {
            Some(rest) => paths::join(folder(config), rest),
            None => paths::join(root, path),
        };
        let base = inherited(tree, config, "baseUrl").and_then(|(file, base)| join(folder(file), base.as_str()?));
        if let Some((file, aliases)) = inherited(tree, config, "paths") {
            let root = base.as_deref().unwrap_or(folder(file));
            found.extend(substitutions(aliases, spec).iter().filter_map(|target| join(root, target)));
        }
        found.extend(base.and_then(|base| paths::join(&base, spec)));
    }
    found
}
