//! Packages and imports. A class is found by the package that its file declares, wherever it lies.

use crate::lang::prelude::*;

pub const ROOT: &str = "java package ";

/// By convention, packages are in lower case and classes are not.
pub fn is_package(text: &str) -> bool {
    text.split('.').all(|part| {
        part.starts_with(char::is_lowercase) && part != "this" && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}

fn dotted_name<'s>(statement: Syn<'s>) -> &'s str {
    statement.children().find(|child| child.kind().ends_with("identifier")).map_or("", Syn::text)
}

pub fn begin(x: &mut Extractor, root: Syn) {
    let name = root.child("package_declaration").map_or("", dotted_name);
    x.facts.package = facts::subpackage(ROOT, name);
    x.published.push(x.facts.package.clone());
    let own = x.module(name);
    x.glob(own, GlobKind::All, Visibility::Local);
}

/// What a full name stands for: a package, and then members, each but the last of which is a `holder`.
pub fn imported(x: &mut Extractor, parts: &[&str], is_glob: bool, holder: Want) -> ExprId {
    let most = parts.len().saturating_sub(usize::from(!is_glob));
    let (package, members) = parts.split_at(parts.iter().take(most).take_while(|part| is_package(part)).count());
    let mut imported = x.module(&package.join("."));
    x.written_as(imported, package.last().unwrap_or(&""));
    for (position, member) in members.iter().enumerate() {
        let is_bound = position + 1 == members.len() && !is_glob;
        imported = x.member(imported, member, if is_bound { Want::Any } else { holder });
    }
    imported
}

pub fn import(x: &mut Extractor, node: Syn) {
    let parts: Vec<&str> = dotted_name(node).split('.').map(str::trim).collect();
    let is_glob = node.has("asterisk");
    let imported = imported(x, &parts, is_glob, Want::Type);
    x.import(imported, node.line(), parts.last().copied().filter(|_| !is_glob), Visibility::Local);
}

/// A package that is unknown unless the repository has it.
pub fn if_ours(x: &mut Extractor, name: &str) -> ExprId {
    x.module(&format!("{name}?"))
}

pub fn locate(tree: &dyn Tree, _from: &str, spec: &str) -> Located {
    if let Some(key) = spec.strip_suffix('?').map(|name| facts::subpackage(ROOT, name)) {
        return if tree.has_package(&key) { Located::Package(key) } else { Located::Unknown };
    }
    namespaces::locate(tree, ROOT, spec, if spec.starts_with("java") { 2 } else { 3 })
}
