//! Import statements, and the files that they mean.

use crate::lang::prelude::*;

pub fn visibility_of(name: &str) -> Visibility {
    if name.starts_with('_') && !name.ends_with("__") { Visibility::Named } else { Visibility::Open }
}

fn usage(statement: Syn) -> Usage {
    let is_guard = |node: Syn| {
        node.field_name() == "consequence" && node.parent().field_text("condition").ends_with("TYPE_CHECKING")
    };
    if statement.ancestors().any(is_guard) { Usage::TypeImport } else { Usage::Import }
}

pub fn import(x: &mut Extractor, node: Syn) {
    for item in node.fields("name") {
        let spec = item.field("name").unwrap_or(item).text();
        let module = x.module(spec);
        x.refer(module, item.line(), usage(node));
        let root = spec.split('.').next().unwrap_or(spec);
        let (name, bound) = item.field("alias").map_or_else(|| (root, x.module(root)), |alias| (alias.text(), module));
        x.bind(name, bound, Visibility::Open);
    }
}

pub fn import_from(x: &mut Extractor, node: Syn) {
    let module = x.module(node.field_text("module_name"));
    if node.has("wildcard_import") {
        x.glob(module, GlobKind::Open, Visibility::Open);
        x.refer(module, node.line(), usage(node));
    }
    for item in node.fields("name") {
        let name = item.field("name").unwrap_or(item);
        let member = x.member(module, name.text(), Want::Any);
        x.refer(member, name.line(), usage(node));
        let bound = item.field("alias").unwrap_or(name);
        x.bind(bound.text(), member, visibility_of(bound.text()));
    }
}

/// A literal `__all__` says which names a star import takes.
pub fn apply_all(x: &mut Extractor, root: Syn) {
    let mut mentions = root.descendants().filter(|node| node.is("identifier") && node.text() == "__all__");
    let (Some(only), None) = (mentions.next(), mentions.next()) else { return };
    let Some(list) = only.parent().field("right").filter(|list| list.is("list") || list.is("tuple")) else { return };
    if list.children().all(|item| item.is("string")) {
        x.open_names = Some(list.children().map(|name| x.intern(name.unquoted())).collect());
    }
}

fn folder_key(folder: &str) -> String {
    format!("python folder {folder}")
}

fn package_key(name: &str) -> String {
    format!("python package {name}")
}

pub fn loaded(_: &mut Extractor, _: Syn) -> Option<ExprId> {
    None
}

pub fn manifest(_: &str, _: &str) -> Option<Manifest> {
    None
}

pub fn publish_location(x: &mut Extractor, _: Syn) {
    let path = x.path;
    if paths::file_name(path) == "__init__.py" {
        x.published.push(package_key(paths::file_name(paths::folder(path))));
    }
    x.published.extend(paths::ancestors(path).filter(|folder| !folder.is_empty()).map(folder_key));
}

fn module_file(tree: &dyn Tree, path: &str) -> Option<FileId> {
    let candidates = [paths::child(path, "__init__.py"), format!("{path}.py"), format!("{path}.pyi")];
    tree.first_file(&mut candidates.into_iter())
}

fn module_at(tree: &dyn Tree, path: &str) -> Located {
    match module_file(tree, path) {
        Some(file) => Located::File(file),
        None if path.is_empty() || !tree.publishers(&folder_key(path)).is_empty() => Located::Folder(path.to_owned()),
        None => Located::Missing,
    }
}

pub fn locate(tree: &dyn Tree, from: &str, spec: &str) -> Located {
    let dotted = spec.trim_start_matches('.');
    let relative = dotted.replace('.', "/");
    if let Some(levels_up) = (spec.len() - dotted.len()).checked_sub(1) {
        let path = paths::ancestors(from).nth(levels_up).and_then(|folder| paths::join(folder, &relative));
        return path.map_or(Located::Unknown, |path| module_at(tree, &path));
    }
    let top = dotted.split('.').next().unwrap_or(dotted);
    let is_package = |folder: &str| tree.file(&paths::child(folder, "__init__.py")).is_some();
    // A folder inside a package is not on the import path. If it were, a `json.py` there would hide the real one.
    let outside_packages = paths::ancestors(from).filter(|folder| folder.is_empty() || !is_package(folder));
    let roots_in = |folder: &str| [folder.to_owned(), paths::child(folder, "src"), paths::child(folder, "lib")];
    let roots: Vec<String> = outside_packages.flat_map(roots_in).collect();
    let holds = |root: &&String| module_file(tree, &paths::child(root, top)).is_some();
    let root = roots.iter().filter(|root| root.is_empty() || !is_package(root)).find(holds).cloned();
    if let Some(root) = root.or_else(|| other_project(tree, top)) {
        return module_at(tree, &paths::child(&root, &relative));
    }
    // A namespace package has no `__init__.py`, and an installed package of its name would win.
    let mut in_namespace = roots.iter().map(|root| module_at(tree, &paths::child(root, &relative)));
    in_namespace.find(|found| *found != Located::Missing).unwrap_or_else(|| Located::Outside(top.to_owned()))
}

/// Well-known distributions whose names are not those of the packages that they install.
pub const DISTRIBUTIONS: &[(&str, &str)] = &[
    ("*", "python-* *-python *-binary"),
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("Crypto", "pycryptodome pycrypto"),
    ("cv2", "opencv-python opencv-python-headless opencv-contrib-python"),
    ("git", "GitPython"),
    ("github", "PyGithub"),
    ("grpc", "grpcio"),
    ("jwt", "PyJWT"),
    ("MySQLdb", "mysqlclient"),
    ("nacl", "PyNaCl"),
    ("OpenSSL", "pyOpenSSL"),
    ("PIL", "Pillow"),
    ("rest_framework", "djangorestframework"),
    ("serial", "pyserial"),
    ("skimage", "scikit-image"),
    ("sklearn", "scikit-learn"),
    ("yaml", "PyYAML"),
    ("zmq", "pyzmq"),
];

/// The source root of the one project in the repository that ships a package of this name.
fn other_project(tree: &dyn Tree, package: &str) -> Option<String> {
    let has = |folder: &str, name: &str| tree.file(&paths::child(folder, name)).is_some();
    let is_project = |folder: &str| ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|name| has(folder, name));
    let roots =
        tree.publishers(&package_key(package)).into_iter().map(|file| paths::folder(paths::folder(tree.path(file))));
    let mut shipped = roots.filter(|root| {
        let is_source_folder = matches!(paths::file_name(root), "src" | "lib" | "python");
        !has(root, "__init__.py") && (is_project(root) || (is_source_folder && is_project(paths::folder(root))))
    });
    shipped.next().filter(|_| shipped.next().is_none()).map(str::to_owned)
}
