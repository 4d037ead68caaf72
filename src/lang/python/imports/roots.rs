//! The source roots that a project's settings name, for packaging and for pytest.

use serde_json::{Map, Value, json};

use crate::lang::prelude::*;

/// Settings that put folders on the path of the project's own tests.
const TEST_ROOTS: [&str; 4] =
    ["/tool/pytest/ini_options/pythonpath", "/tool/pytest/pythonpath", "/pytest/pythonpath", "/tool:pytest/pythonpath"];
/// Settings that name the folders whose packages are installed.
const SHIPPED_ROOTS: [&str; 6] = [
    "/tool/setuptools/packages/find/where",
    "/options.packages.find/where",
    "/tool/maturin/python-source",
    "/tool/pdm/build/package-dir",
    "/tool/uv/build-backend/module-root",
    "/tool/hatch/build/targets/wheel/sources",
];

fn settings_key(folder: &str) -> String {
    format!("python settings in {folder}")
}

fn shipped_key(root: &str) -> String {
    format!("python root {root}")
}

fn mapping_key(module: &str) -> String {
    format!("python mapping of {}", module.split('/').next().unwrap_or(module))
}

fn strings(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::String(text)) => text.split_whitespace().collect(),
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

/// The sections of an INI file. An indented line goes on with the value above it.
fn parse_ini(text: &str) -> Value {
    let (mut all, mut section, mut key) = (json!({}), "", "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        if let Some(name) = line.trim_end().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            (section, key) = (name, "");
        } else if let Some((name, value)) = line.split_once(['=', ':']).filter(|_| !line.starts_with([' ', '\t'])) {
            key = name.trim();
            all[section][key] = value.into();
        } else if let Value::String(value) = &mut all[section][key] {
            value.extend(["\n", line]);
        }
    }
    all
}

pub fn manifest(path: &str, text: &str) -> Option<Manifest> {
    let all = match paths::file_name(path).trim_start_matches('.') {
        "pyproject.toml" | "pytest.toml" => toml::from_str(text).ok()?,
        "setup.cfg" | "pytest.ini" | "tox.ini" => parse_ini(text),
        _ => return None,
    };
    let listed = |settings: &[&str]| settings.iter().flat_map(|at| strings(all.pointer(at))).collect::<Vec<_>>();
    let mut shipped = listed(&SHIPPED_ROOTS);
    shipped.extend(listed(&["/tool/hatch/build/targets/wheel/packages"]).into_iter().map(paths::folder));
    shipped.extend(
        all["tool"]["poetry"]["packages"].as_array().into_iter().flatten().filter_map(|it| it["from"].as_str()),
    );
    let mut folders: Vec<(&str, &str)> = shipped.into_iter().map(|root| ("", root)).collect();
    let table = all["tool"]["setuptools"]["package-dir"].as_object().into_iter().flatten();
    folders.extend(table.filter_map(|(package, folder)| Some((package.as_str(), folder.as_str()?))));
    let lines = all["options"]["package_dir"].as_str().unwrap_or_default().split(['\n', ',']);
    folders.extend(lines.filter_map(|line| line.split_once('=')));
    describe(path, &folders, &listed(&TEST_ROOTS))
}

/// The same for `setup.py`, where `package_dir` and the folder of `find_packages` are literals.
pub fn in_setup_script(path: &str, root: Syn) -> Option<Manifest> {
    let mut folders = Vec::new();
    for node in root.descendants() {
        if node.field_text("name") == "package_dir" || node.field_text("left") == "package_dir" {
            let pairs = node
                .inside("value")
                .chain(node.inside("right"))
                .filter_map(|it| it.field("key").zip(it.field("value")));
            folders.extend(pairs.filter(|(_, it)| it.is("string")).map(|(name, it)| (name.unquoted(), it.unquoted())));
        } else if ["find_packages", "find_namespace_packages"]
            .iter()
            .any(|it| node.field_text("function").ends_with(it))
        {
            let named =
                node.inside("arguments").find(|it| it.field_text("name") == "where").and_then(|it| it.field("value"));
            let folder = named.or(node.inside("arguments").next()).filter(|it| it.is("string"));
            folders.extend(folder.map(|folder| ("", folder.unquoted())));
        }
    }
    describe(path, &folders, &[])
}

/// `folders` pairs a package with its folder. The empty name stands for all packages.
fn describe(path: &str, folders: &[(&str, &str)], test_roots: &[&str]) -> Option<Manifest> {
    let join = |folder: &str| paths::join(paths::folder(path), folder.trim());
    let mut roots: Vec<String> = test_roots.iter().filter_map(|root| join(root)).collect();
    let (mut packages, mut published) = (Map::new(), vec![settings_key(paths::folder(path))]);
    for (package, folder) in folders.iter().filter_map(|(package, folder)| Some((package.trim(), join(folder)?))) {
        if package.is_empty() {
            published.push(shipped_key(&folder));
            roots.push(folder);
        } else {
            let module = package.replace('.', "/");
            published.push(mapping_key(&module));
            packages.insert(module, folder.into());
        }
    }
    (!roots.is_empty() || !packages.is_empty()).then(|| (json!({ "roots": roots, "packages": packages }), published))
}

/// The roots that the settings in a folder name.
pub fn declared_in(tree: &dyn Tree, folder: &str) -> Vec<String> {
    let settings = tree.publishers(&settings_key(folder)).into_iter().filter_map(|file| tree.manifest(file));
    settings.flat_map(|settings| strings(settings.get("roots"))).map(str::to_owned).collect()
}

pub fn is_project(tree: &dyn Tree, folder: &str) -> bool {
    ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|name| tree.file(&paths::child(folder, name)).is_some())
}

/// Whether a project installs the packages in this folder, so that any other can import them.
pub fn is_shipped(tree: &dyn Tree, root: &str) -> bool {
    let is_source_folder = matches!(paths::file_name(root), "src" | "lib" | "python");
    let is_usual = || is_project(tree, root) || (is_source_folder && is_project(tree, paths::folder(root)));
    (!super::is_package(tree, root) && is_usual()) || !tree.publishers(&shipped_key(root)).is_empty()
}

/// Where a module lies if it is in a package whose folder has another name. `module` has slashes for dots.
pub fn mapped(tree: &dyn Tree, module: &str) -> Option<String> {
    let settings = tree.publishers(&mapping_key(module)).into_iter().filter_map(|file| tree.manifest(file));
    let packages = settings.filter_map(|settings| settings["packages"].as_object()).flatten();
    let (package, folder) = packages.filter(|(it, _)| paths::is_within(module, it)).max_by_key(|(it, _)| it.len())?;
    paths::join(folder.as_str()?, paths::relative(module, package))
}
