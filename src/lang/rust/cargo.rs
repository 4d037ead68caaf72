//! Cargo's manifests: which package of the repository, if any, a crate's name means.

use serde_json::{Map, Value, json};

use crate::lang::prelude::*;

fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

fn crate_key(name: &str) -> String {
    format!("rust crate {}", crate_name(name))
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

pub fn manifest(path: &str, text: &str) -> Option<Manifest> {
    let is_config = paths::file_name(paths::folder(path)) == ".cargo" && paths::file_name(path) == "config.toml";
    if !is_config && paths::file_name(path) != "Cargo.toml" {
        return None;
    }
    let cargo: Value = toml::from_str(text).ok()?;
    let home = paths::ancestors(path).nth(usize::from(is_config))?;
    let folder = |about: &Value| paths::join(home, about["path"].as_str()?);
    let describe = |(name, about): (&String, &Value)| {
        let package = crate_name(about["package"].as_str().unwrap_or(name));
        (crate_name(name), json!({ "package": package, "folder": folder(about), "is_shared": about["workspace"] }))
    };
    let tables = [&cargo].into_iter().chain(entries(&cargo["target"]).map(|(_, table)| table));
    // Of two entries for one name the later is kept, so that of the library itself comes last.
    let lists =
        tables.flat_map(|table| ["build-dependencies", "dev-dependencies", "dependencies"].map(|kind| &table[kind]));
    let dependencies: Map<_, _> = lists.flat_map(entries).map(describe).collect();
    let shared: Map<_, _> = entries(&cargo["workspace"]["dependencies"]).map(describe).collect();
    let patches = entries(&cargo["patch"]).map(|(_, source)| source).chain([&cargo["replace"]]).flat_map(entries);
    let patched = patches.filter_map(|(name, about)| {
        let package = about["package"].as_str().or(name.split([':', '@']).next())?;
        Some((crate_name(package), json!(folder(about)?)))
    });
    let [package, library] = [&cargo["package"]["name"], &cargo["lib"]["name"]].map(Value::as_str);
    let content = json!({
        "package": package.map(crate_name),
        "lib": cargo["lib"]["path"],
        "dependencies": dependencies,
        "shared": shared,
        "patched": patched.collect::<Map<_, _>>(),
    });
    Some((content, package.into_iter().chain(library).map(crate_key).collect()))
}

pub fn locate(tree: &dyn Tree, from: &str, name: &str) -> Located {
    if matches!(name, "std" | "core" | "alloc" | "proc_macro") {
        return Located::Outside(name.to_owned());
    }
    let above =
        |file: &'static str| paths::ancestors(from).filter_map(move |folder| tree.file(&paths::child(folder, file)));
    let Some(own) = above("Cargo.toml").next() else { return Located::Unknown };
    let entry = |file: FileId, table: &str, name: &str| tree.manifest(file)?[table].get(name);
    let named = || tree.publishers(&crate_key(name));
    // A library may be named otherwise than its package.
    let by_library = || {
        let mut others = named().into_iter().filter(|&file| file != own);
        others.find_map(|file| entry(own, "dependencies", tree.manifest(file)?["package"].as_str()?))
    };
    let manifest = match entry(own, "dependencies", name).or_else(by_library) {
        Some(about) => {
            let inherited = || above("Cargo.toml").find_map(|file| entry(file, "shared", about["package"].as_str()?));
            let about = if about["is_shared"] == true { inherited() } else { Some(about) };
            let Some(about) = about else { return Located::Unknown };
            // Without a path or a patch, the published version is built, even if the repository holds its source.
            let mut settings = above(".cargo/config.toml").chain(above("Cargo.toml"));
            let patched = || settings.find_map(|file| entry(file, "patched", about["package"].as_str()?)?.as_str());
            about["folder"].as_str().or_else(patched).and_then(|folder| tree.file(&paths::child(folder, "Cargo.toml")))
        }
        None if named().is_empty() => return Located::Unknown,
        None if named().contains(&own) => Some(own),
        None => named().first().copied(),
    };
    let library = manifest.and_then(|manifest| {
        let relative = tree.manifest(manifest)?["lib"].as_str().unwrap_or("src/lib.rs");
        tree.file(&paths::join(paths::folder(tree.path(manifest)), relative)?)
    });
    library.map_or_else(|| Located::Outside(name.to_owned()), Located::File)
}
