//! Imports of all the files that fit a pattern: globs, webpack's contexts, and templates with holes.
//!
//! Each becomes a list of globs, written as a specifier. A file that a script can load is published under every folder
//! above it, so a glob reads only the files under its fixed folder.

use globset::GlobBuilder;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::constants::{HOLE, ROOT, regex_of};
use crate::lang::prelude::*;

const PREFIX: &str = "files ";
const LOADABLE: &str = "{ts,tsx,js,jsx,mts,mjs,cts,cjs,json,vue,svelte}";

#[derive(Serialize, Deserialize)]
pub struct Pattern {
    /// Those that start with `!` take files out.
    globs: Vec<String>,
    /// What a file's path from the fixed folder, with `./` before it, must also match.
    filter: Option<String>,
}

fn folder_key(folder: &str) -> String {
    format!("script folder {folder}")
}

pub fn folder_keys(path: &str) -> impl Iterator<Item = String> {
    paths::ancestors(path).map(folder_key)
}

fn spec(globs: Vec<String>, filter: Option<String>) -> String {
    format!("{PREFIX}{}", serde_json::json!(Pattern { globs, filter }))
}

/// The specifier for `import.meta.glob`, whose relative globs start at `base`.
pub fn globs(written: Vec<String>, base: Option<String>) -> String {
    let rewrite = |glob: String| {
        let (sign, glob) = glob.strip_prefix('!').map_or(("", &*glob), |rest| ("!", rest));
        let base = base.as_ref().filter(|_| glob.starts_with('.')).map_or(String::new(), |base| format!("{base}/"));
        // `(a|b)` and `@(a|b)` are other spellings of `{a,b}`.
        match glob.contains('|') {
            true => {
                format!("{sign}{base}{}", glob.replace("@(", "(").replace('(', "{").replace(')', "}").replace('|', ","))
            }
            false => format!("{sign}{base}{glob}"),
        }
    };
    spec(written.into_iter().map(rewrite).collect(), None)
}

/// The specifier for a context of webpack. It takes nothing if its filter cannot be read.
pub fn context(folder: &str, recursive: Option<Syn>, filter: Option<Syn>) -> String {
    let depth = if recursive.is_some_and(|it| it.is("false")) { "*" } else { "**/*" };
    match filter.map(regex_of) {
        Some(None) => spec(Vec::new(), None),
        filter => spec(vec![format!("{folder}/{depth}")], filter.flatten()),
    }
}

/// The specifier for a path with holes, if it starts at a fixed folder.
pub fn template(path: &str, takes_tests: bool) -> Option<String> {
    let path = path.split('?').next()?;
    let (folder, rest) = path.split_at(path[..path.find(HOLE)?].rfind('/')?);
    let is_named = folder.contains(|c| c != '.' && c != '/');
    let says_nothing = !is_named && folder.contains("..") && rest.trim_matches(['/', HOLE]).is_empty();
    if folder.starts_with(ROOT) || folder.contains(':') || folder.is_empty() || says_nothing {
        return None;
    }
    let mut parts: Vec<String> = rest.split(HOLE).map(globset::escape).collect();
    let ending = parts.pop()?;
    parts.retain(|part| !part.is_empty());
    // A hole may hold slashes. Beside the file itself that would take in too much, so there it is one name.
    let depth = if is_named && parts[0] == "/" { "/**" } else { "" };
    let start = format!("{folder}{depth}{}*", parts.join("*"));
    let mut globs = match paths::extension(&ending) {
        "js" => vec![format!("{start}{}{{js,jsx,ts,tsx}}", ending.strip_suffix("js")?)],
        "" => vec![format!("{start}{ending}.{LOADABLE}"), format!("{start}{ending}/index.{LOADABLE}")],
        _ => vec![format!("{start}{ending}"), format!("{start}{ending}.{LOADABLE}")],
    };
    globs.push("!**/*.d.ts".to_owned());
    if !takes_tests {
        globs.extend(["!**/*.{test,spec}.*", "!**/__tests__/**"].map(str::to_owned));
    }
    Some(spec(globs, None))
}

fn matcher(glob: &str) -> impl Fn(&str) -> bool + use<> {
    let compiled = GlobBuilder::new(glob).literal_separator(true).build().ok().map(|glob| glob.compile_matcher());
    move |path| compiled.as_ref().is_some_and(|compiled| compiled.is_match(path))
}

impl Pattern {
    pub fn parse(spec: &str) -> Option<Self> {
        serde_json::from_str(spec.strip_prefix(PREFIX)?).ok()
    }

    pub fn files(&self, tree: &dyn Tree, from: &str) -> Vec<FileId> {
        let Ok(filter) = Regex::new(self.filter.as_deref().unwrap_or_default()) else { return Vec::new() };
        let taken = self.globs.iter().filter(|glob| !glob.starts_with('!'));
        let mut files: Vec<FileId> = taken.flat_map(|glob| matching(tree, from, glob, &filter)).collect();
        for glob in self.globs.iter().filter_map(|glob| glob.strip_prefix('!')) {
            if glob.starts_with("**") {
                let fits = matcher(glob);
                files.retain(|&file| !fits(tree.path(file)));
            } else {
                let dropped: rustc_hash::FxHashSet<_> = matching(tree, from, glob, &filter).into_iter().collect();
                files.retain(|file| !dropped.contains(file));
            }
        }
        files
    }
}

fn matching(tree: &dyn Tree, from: &str, glob: &str, filter: &Regex) -> Vec<FileId> {
    let fixed = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
    let (folder, rest) = glob.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let fits = matcher(rest);
    let under = |folder: &str| {
        let mut files = tree.publishers(&folder_key(folder));
        files.retain(|&file| {
            let path = paths::relative(tree.path(file), folder);
            fits(path) && filter.is_match(&format!("./{path}"))
        });
        files
    };
    // An alias maps files, so a folder is found through a file that might lie in it.
    let inside = super::paths_of(tree, from, &format!("{}_", if folder.is_empty() { "/" } else { folder }));
    let folders = inside.iter().filter(|path| paths::file_name(path) == "_").map(|path| paths::folder(path));
    folders.map(under).find(|files| !files.is_empty()).unwrap_or_default()
}
