//! `go.mod` and `go.work`: which folder, if any, an import path leads to.

use serde_json::{Map, Value, json};

use super::packages::{PACKAGE_PREFIX, package_key};
use crate::lang::prelude::*;

fn module_key(module: &str) -> String {
    format!("go module {module}")
}

/// Each directive's verb and words, whether it stands alone or in a block.
fn directives(text: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut block, mut found) = (None, Vec::new());
    for line in text.lines().map(|line| line.split("//").next().unwrap_or("")) {
        let words = line.split(|c: char| c.is_whitespace() || "()\"`".contains(c));
        let mut words = words.filter(|word| !word.is_empty());
        let verb = block.or_else(|| words.next());
        found.extend(verb.map(|verb| (verb, words.collect())));
        block = verb.filter(|_| (block.is_some() || line.contains('(')) && !line.contains(')'));
    }
    found
}

pub fn manifest(path: &str, text: &str) -> Option<Manifest> {
    if !matches!(paths::file_name(path), "go.mod" | "go.work") {
        return None;
    }
    let folder = |written: &str| paths::join(paths::folder(path), &written.replace('\\', "/"));
    let (mut required, mut replaced, mut used, mut published) = (Map::new(), Map::new(), Map::new(), Vec::new());
    for (verb, words) in directives(text) {
        match (verb, &words[..]) {
            ("module", [module]) => published.push(module_key(module)),
            ("require", [module, ..]) => _ = required.insert((*module).to_owned(), true.into()),
            ("replace", [module, .., "=>", new]) if new.starts_with('.') => {
                replaced.insert((*module).to_owned(), json!(folder(new)));
            }
            ("use", [written]) => used.extend(folder(written).map(|folder| (folder, true.into()))),
            _ => {}
        }
    }
    Some((json!({ "require": required, "replace": replaced, "use": used }), published))
}

pub fn locate(tree: &dyn Tree, from: &str, spec: &str) -> Located {
    if spec.starts_with(PACKAGE_PREFIX) {
        return Located::Package(spec.to_owned());
    }
    let nearest = |name| tree.first_file(&mut paths::ancestors(from).map(|folder| paths::child(folder, name)));
    let read = |file: Option<FileId>| file.and_then(|file| tree.manifest(file)).unwrap_or(&Value::Null);
    let folder = |file: FileId| paths::folder(tree.path(file));
    let (own, work) = (nearest("go.mod"), read(nearest("go.work")));
    let is_used = |file: FileId| work["use"][folder(file)] == true;
    // A workspace applies only to the modules that it lists.
    let is_in_workspace = own.is_some_and(is_used);
    let manifests = [if is_in_workspace { work } else { &Value::Null }, read(own)];
    let mut is_ours = false;
    for module in std::iter::once(spec).chain(paths::ancestors(spec)).filter(|module| !module.is_empty()) {
        let declaring = tree.publishers(&module_key(module));
        let member = declaring.iter().copied().find(|&file| is_in_workspace && is_used(file));
        let replaced = || manifests.iter().find_map(|manifest| manifest["replace"][module].as_str());
        let root = match (
            own.filter(|own| declaring.contains(own)).or(member).map(folder).or_else(replaced),
            declaring.first(),
        ) {
            (Some(root), _) => root,
            (None, None) => continue,
            // The published version is built, and not the folder that it was once made from.
            (None, Some(_)) if read(own)["require"][module] == true => break,
            (None, Some(&file)) => folder(file),
        };
        let package = paths::join(root, &spec[module.len()..]).map(|folder| package_key(&folder));
        if let Some(package) = package.filter(|package| !tree.publishers(package).is_empty()) {
            return Located::Package(package);
        }
        // A later major version is another module.
        is_ours |= !spec[module.len()..].starts_with("/v");
    }
    let parts: Vec<&str> = spec.split('/').collect();
    let owner_parts = if parts[0].contains('.') { 3 } else { parts.len() };
    if is_ours { Located::Missing } else { Located::Outside(parts[..owner_parts.min(parts.len())].join("/")) }
}
