//! Finds the file that a specifier means: relative paths, `tsconfig.json` and `package.json`.

use serde_json::{Value, json};

use crate::lang::prelude::*;

const EXTENSIONS: [&str; 9] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "d.ts"];
/// Bounds the configurations read for one import, since `extends` and `references` can form cycles.
const MOST_CONFIGS: usize = 24;

fn package_key(name: &str) -> String {
    format!("npm package {name}")
}

pub fn publish(_: &mut Extractor, _: Syn) {}

pub fn manifest(path: &str, text: &str) -> Option<Manifest> {
    let name = paths::file_name(path);
    let is_config = (name.contains("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json");
    if !is_config && name != "package.json" {
        return None;
    }
    let all: Value = jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()?;
    if is_config {
        let options = &all["compilerOptions"];
        let kept = json!({ "extends": all["extends"], "references": all["references"], "paths": options["paths"], "baseUrl": options["baseUrl"] });
        return Some((kept, Vec::new()));
    }
    let keys = ["exports", "imports", "source", "module", "main", "types", "workspaces"];
    let mut kept: serde_json::Map<_, _> = keys.map(|key| (key.to_owned(), all[key].clone())).into_iter().collect();
    let lists = ["dependencies", "devDependencies", "peerDependencies"].map(|list| all[list].as_object());
    let dependencies = lists.into_iter().flatten().flat_map(Clone::clone).collect();
    kept.insert("dependencies".to_owned(), Value::Object(dependencies));
    Some((kept.into(), all["name"].as_str().map(package_key).into_iter().collect()))
}

/// The source file for a path that may lack its extension, or have that of its compiled form.
fn source_at(tree: &dyn Tree, path: &str) -> Option<FileId> {
    let stem_before = |extension| path.strip_suffix::<&str>(extension)?.strip_suffix('.');
    let compiled = ["js", "jsx", "mjs", "cjs", "d.ts"].into_iter().find_map(stem_before);
    let typed = compiled.into_iter().flat_map(|stem| ["ts", "tsx", "mts", "cts"].map(|end| format!("{stem}.{end}")));
    let extended = EXTENSIONS.iter().map(|extension| format!("{path}.{extension}"));
    let index = EXTENSIONS.iter().map(|extension| paths::child(path, &format!("index.{extension}")));
    let declared = compiled.into_iter().flat_map(|stem| [format!("{stem}.jsx"), format!("{stem}.d.ts")]);
    tree.first_file(&mut typed.chain([path.to_owned()]).chain(extended).chain(index).chain(declared))
}

pub fn locate(tree: &dyn Tree, from: &str, spec: &str) -> Located {
    let spec = spec.split('?').next().unwrap_or(spec);
    if spec == "." || spec == ".." || spec.starts_with("./") || spec.starts_with("../") {
        let Some(path) = paths::join(paths::folder(from), spec) else { return Located::Unknown };
        let as_package = || package_entry(tree, tree.file(&paths::child(&path, "package.json"))?, ".");
        // Assets and build output are not indexed, so only a source file can be known to be absent.
        let is_source = matches!(paths::extension(spec), "" | "js" | "ts" | "jsx" | "tsx" | "mjs" | "cjs");
        let absent = if is_source { Located::Missing } else { Located::Unknown };
        return source_at(tree, &path).or_else(as_package).map_or(absent, Located::File);
    }
    let own = tree.first_file(&mut paths::ancestors(from).map(|folder| paths::child(folder, "package.json")));
    let name_length = spec.match_indices('/').nth(usize::from(spec.starts_with('@'))).map_or(spec.len(), |(at, _)| at);
    let (name, subpath) = spec.split_at(name_length);
    // SvelteKit writes this alias into a configuration that git ignores.
    let in_lib = || source_at(tree, &paths::child(paths::folder(tree.path(own?)), &format!("src/lib{subpath}")));
    let own_import = || mapped(tree, own?, &tree.manifest(own?)?["imports"], spec);
    let in_package = || package_entry(tree, workspace_package(tree, own, name)?, &format!(".{subpath}"));
    let aliased = through_config(tree, from, spec).or_else(|| if name == "$lib" { in_lib() } else { None });
    let found = aliased.or_else(|| if spec.starts_with('#') { own_import() } else { in_package() });
    match found {
        Some(file) => Located::File(file),
        None if spec.starts_with(['#', '~', '/', '$']) || spec.starts_with("@/") => Located::Unknown,
        None => Located::Outside(name.to_owned()),
    }
}

/// The repository's package of this name. Outside a workspace, a dependency comes from a registry.
fn workspace_package(tree: &dyn Tree, own: Option<FileId>, name: &str) -> Option<FileId> {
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

fn package_entry(tree: &dyn Tree, package: FileId, subpath: &str) -> Option<FileId> {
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

/// The strings in a value, in order, whatever conditions they stand under.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => {
            let (types, code): (Vec<_>, Vec<_>) = conditions.iter().partition(|(condition, _)| *condition == "types");
            code.into_iter().chain(types).flat_map(|(_, target)| strings(target)).collect()
        }
        _ => Vec::new(),
    }
}

/// The targets of the key that fits `spec` best, with any `*` filled in.
fn substitutions(map: &Value, spec: &str) -> Vec<String> {
    let fits = map.as_object().into_iter().flatten().filter_map(|(key, targets)| match key.split_once('*') {
        None => (key == spec).then_some((usize::MAX, "", targets)),
        Some((prefix, suffix)) => Some((prefix.len(), spec.strip_prefix(prefix)?.strip_suffix(suffix)?, targets)),
    });
    let Some((_, star, targets)) = fits.max_by_key(|&(length, ..)| length) else { return Vec::new() };
    strings(targets).into_iter().map(|target| target.replace('*', star)).collect()
}

fn mapped(tree: &dyn Tree, package: FileId, map: &Value, spec: &str) -> Option<FileId> {
    substitutions(map, spec).iter().find_map(|target| built_from(tree, package, target))
}

/// A package's file, or the source in `src` that it would be built from.
fn built_from(tree: &dyn Tree, package: FileId, target: &str) -> Option<FileId> {
    let (folder, target) = (paths::folder(tree.path(package)), paths::join("", target)?);
    let is_output = |part: &&str| matches!(*part, "dist" | "build" | "lib" | "out" | "esm" | "cjs" | "types");
    let source = target.split('/').skip_while(is_output).collect::<Vec<_>>().join("/");
    let in_source = (source != target).then(|| paths::join(folder, &format!("src/{source}"))).flatten();
    in_source.into_iter().chain(paths::join(folder, &target)).find_map(|path| source_at(tree, &path))
}

fn config_at(tree: &dyn Tree, from: FileId, written: &str) -> Option<FileId> {
    let path = paths::join(paths::folder(tree.path(from)), written)?;
    tree.first_file(&mut [path.clone(), format!("{path}.json"), paths::child(&path, "tsconfig.json")].into_iter())
}

/// The nearest configuration in an `extends` chain that sets an option, and its value.
fn inherited<'t>(tree: &'t dyn Tree, config: FileId, option: &str) -> Option<(FileId, &'t Value)> {
    let mut waiting = vec![config];
    for _ in 0..MOST_CONFIGS {
        let config = waiting.pop()?;
        let Some(manifest) = tree.manifest(config) else { continue };
        if !manifest[option].is_null() {
            return Some((config, &manifest[option]));
        }
        waiting.extend(strings(&manifest["extends"]).into_iter().filter_map(|base| config_at(tree, config, base)));
    }
    None
}

fn through_config(tree: &dyn Tree, from: &str, spec: &str) -> Option<FileId> {
    let names = paths::ancestors(from)
        .flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| paths::child(folder, name)));
    let nearest = tree.first_file(&mut names.into_iter())?;
    let references = tree.manifest(nearest).map(|manifest| strings(&manifest["references"])).unwrap_or_default();
    let referenced = references.into_iter().filter_map(|written| config_at(tree, nearest, written));
    // A reference speaks only for the files under its own folder.
    let covering = referenced.filter(|&config| paths::is_within(from, paths::folder(tree.path(config))));
    std::iter::once(nearest).chain(covering).take(MOST_CONFIGS).find_map(|config| {
        let folder = |file: FileId| paths::folder(tree.path(file));
        let base =
            inherited(tree, config, "baseUrl").and_then(|(file, base)| paths::join(folder(file), base.as_str()?));
        let aliased = inherited(tree, config, "paths").and_then(|(file, aliases)| {
            let root = base.as_deref().unwrap_or(folder(file));
            substitutions(aliases, spec).iter().find_map(|target| source_at(tree, &paths::join(root, target)?))
        });
        aliased.or_else(|| source_at(tree, &paths::join(base.as_ref()?, spec)?))
    })
}
