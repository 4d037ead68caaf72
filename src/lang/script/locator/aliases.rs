//! Aliases in the settings of bundlers and test runners.
//!
//! Each tool has its own rule for matching, so every alias is stored as a regular expression and its replacement. The
//! file that holds them is published under the folder that it governs.

use std::cell::RefCell;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::constants::{Constants, HOLE, ROOT, absolute, pair, regex_of};
use crate::lang::prelude::*;

const BUNDLERS: &str = "vite webpack rspack";
const TEST_RUNNERS: &str = "jest vitest";
/// Folders that hold the settings of the project around them.
const SETTINGS_FOLDERS: &str = "build config configs webpack scripts tools internals .config";

fn settings_key(folder: &str) -> String {
    format!("script aliases in {folder}")
}

fn is_named_for(path: &str, tools: &str) -> bool {
    paths::file_name(path).split(['.', '-', '_']).any(|word| is_among(word, tools))
}

/// The aliases in one file, as they are read.
struct Aliases<'p> {
    path: &'p str,
    /// The folder that the tool is run from.
    home: &'p str,
    rules: Vec<Value>,
    published: Vec<String>,
}

impl<'p> Aliases<'p> {
    fn new(path: &'p str) -> Self {
        let is_project = |folder: &&str| !is_among(paths::file_name(folder), SETTINGS_FOLDERS);
        let home = paths::ancestors(path).find(is_project).unwrap_or_default();
        Self { path, home, rules: Vec::new(), published: vec![settings_key(home)] }
    }

    /// `target` may hold `$1`. One that is no path names a package, and is left out.
    fn add(&mut self, pattern: String, target: &str, is_for_tests: bool) {
        let target = if target.starts_with(['.', '/']) {
            absolute(&format!("{}/{target}", self.home))
        } else {
            target.to_owned()
        };
        if target.starts_with(ROOT) && !target.contains(HOLE) && !target.contains("node_modules") {
            let escaped = target.split('$').enumerate().map(|(position, part)| match part.chars().next() {
                _ if position == 0 => part.to_owned(),
                Some(digit @ '1'..='9') => format!("${{{digit}}}{}", &part[1..]),
                _ => format!("$${part}"),
            });
            let is_for_tests = is_for_tests || is_named_for(self.path, TEST_RUNNERS);
            self.rules.push(json!([pattern, escaped.collect::<String>(), is_for_tests]));
        }
    }

    /// A name stands for itself and for what lies under it. With a closing `$`, it stands only for itself.
    fn add_name(&mut self, name: &str, target: &str, is_for_tests: bool) {
        let escape = regex::escape;
        let (pattern, target) = match (name.strip_suffix('$').filter(|exact| !exact.is_empty()), name.split_once('*')) {
            (Some(exact), _) => (format!("^{}$", escape(exact)), target.to_owned()),
            (_, Some((start, end))) => (format!("^{}(.*){}$", escape(start), escape(end)), target.replace('*', "$1")),
            _ if name.ends_with('/') => (format!("^{}", escape(name)), format!("{target}/")),
            _ => (format!("^{}(/|$)", escape(name)), format!("{target}$1")),
        };
        self.add(pattern, &target, is_for_tests);
    }

    /// Jest replaces the whole specifier, wherever the pattern matches.
    fn add_mapping(&mut self, pattern: &str, target: &str, root: &str) {
        // One file for every style sheet or image is a stub, and nothing that the code depends on.
        let is_stub = !target.contains('$')
            && pattern.contains("\\.")
            && !pattern.trim_start_matches('^').starts_with(char::is_alphabetic);
        if !is_stub {
            self.add(format!("^.*?(?:{pattern}).*$"), &target.replace("<rootDir>", &format!("{root}/")), true);
        }
    }

    /// A folder in which any specifier is looked for.
    fn add_search_path(&mut self, folder: &str, root: &str) {
        let folder = folder.replace("<rootDir>", &format!("{root}/"));
        self.add(
            "^".to_owned(),
            &if folder.starts_with(ROOT) { folder + "/" } else { format!("{root}/{folder}/") },
            false,
        );
    }

    /// The folder that `<rootDir>` means. The settings govern it too.
    fn root(&mut self, written: Option<&str>) -> String {
        let folder = written.and_then(|written| match written.strip_prefix(ROOT) {
            Some(path) => paths::join("", path),
            None => paths::join(paths::folder(self.path), written),
        });
        let folder = folder.unwrap_or_else(|| paths::folder(self.path).to_owned());
        self.published.push(settings_key(&folder));
        absolute(&folder)
    }

    fn finish(self) -> Option<Manifest> {
        (!self.rules.is_empty()).then(|| (self.rules.into(), self.published))
    }
}

/// The aliases in Jest's settings, where those are JSON.
pub fn in_json(path: &str, jest: &Value) -> Option<Manifest> {
    let mut aliases = Aliases::new(path);
    for settings in [jest].into_iter().chain(jest["projects"].as_array().into_iter().flatten()) {
        let root = aliases.root(settings["rootDir"].as_str());
        for (pattern, targets) in settings["moduleNameMapper"].as_object().into_iter().flatten() {
            for target in super::strings(targets) {
                aliases.add_mapping(pattern, target, &root);
            }
        }
        for folder in ["modulePaths", "moduleDirectories"].iter().flat_map(|key| super::strings(&settings[key])) {
            aliases.add_search_path(folder, &root);
        }
    }
    aliases.finish()
}

/// The members of an object or the items of an array, with spreads and conditions opened. Anything else is one item.
fn items<'s>(constants: &Constants, whole: Syn<'s>) -> Vec<Syn<'s>> {
    let (mut waiting, mut found) = (vec![whole], Vec::new());
    // Bounded, since a constant can spread itself.
    for _ in 0..32 {
        let Some(node) = waiting.pop().map(|node| constants.behind(node)) else { break };
        match node.kind() {
            "object" | "array" => {
                let (spreads, own): (Vec<_>, Vec<_>) = node.children().partition(|item| item.is("spread_element"));
                waiting.extend(spreads.into_iter().filter_map(Syn::first));
                found.extend(own);
            }
            "ternary_expression" => {
                waiting.extend(["alternative", "consequence"].iter().filter_map(|side| node.field(side)))
            }
            "call_expression" if node.field_text("function") == "Object.assign" => {
                waiting.extend(node.inside("arguments"))
            }
            _ => found.push(node),
        }
    }
    found
}

/// The aliases in a script, if its name says that it holds settings.
pub fn in_script(path: &str, root: Syn) -> Option<Manifest> {
    let is_settings = [BUNDLERS, TEST_RUNNERS, "config conf"].iter().any(|words| is_named_for(path, words));
    if !is_settings && paths::file_name(paths::folder(path)) != "webpack" {
        return None;
    }
    let mut aliases = Aliases::new(path);
    let constants = Constants::new(path, Some(aliases.home));
    let texts = |value| items(&constants, value).into_iter().map(|item| constants.text(item));
    for node in root.descendants() {
        let assigned = node.field("left").filter(|_| node.is("assignment_expression"));
        let setting = assigned.zip(node.field("right")).map(|(left, value)| (left.field_text("property"), value));
        let setting = pair(node).or(setting).or_else(|| {
            let first = node.inside("arguments").next().filter(|_| node.field_text("function") == "Object.assign")?;
            Some((first.field_text("property"), node)).filter(|_| !node.parent().is("assignment_expression"))
        });
        let mut root_folder =
            || aliases.root(constants.property(node.parent(), "rootDir").map(|it| constants.text(it)).as_deref());
        match setting {
            Some((key @ ("alias" | "moduleNameMapper"), value)) => {
                let jest_root = (key != "alias").then(root_folder);
                let is_for_tests = node.parent().parent().field_text("key") == "test";
                for item in items(&constants, value) {
                    let part = |names: [&str; 2]| names.iter().find_map(|name| constants.property(item, name));
                    let written = item.field("key").zip(item.field("value"));
                    let Some((name, targets)) =
                        written.or_else(|| part(["find", "name"]).zip(part(["replacement", "alias"])))
                    else {
                        continue;
                    };
                    for target in texts(targets) {
                        match (&jest_root, regex_of(constants.behind(name))) {
                            (Some(root), _) => aliases.add_mapping(&constants.text(name), &target, root),
                            (None, Some(pattern)) => aliases.add(pattern, &target, is_for_tests),
                            (None, None) => aliases.add_name(&constants.text(name), &target, is_for_tests),
                        }
                    }
                }
            }
            Some(("modulePaths" | "moduleDirectories", value)) => {
                let root = root_folder();
                texts(value).for_each(|folder| aliases.add_search_path(&folder, &root));
            }
            Some(("modules", value)) if node.parent().parent().field_text("key") == "resolve" => {
                texts(value).for_each(|folder| aliases.add_search_path(&folder, &absolute(aliases.home)));
            }
            _ => {
                if let Some((name, target)) = single_alias(node) {
                    aliases.add_name(&constants.text(name), &constants.text(target), false);
                }
            }
        }
    }
    aliases.finish()
}

/// The name and the target in `alias[name] = target` or `alias.set(name, target)`.
fn single_alias(node: Syn) -> Option<(Syn, Syn)> {
    let written = node.field("left").or(node.field("function"))?;
    let chain = std::iter::successors(Some(written), |link| link.field("object").or(link.field("function")));
    chain.take(64).find(|link| link.field_text("property") == "alias")?;
    match written.field_text("property") {
        "set" => node.inside("arguments").next().zip(node.inside("arguments").nth(1)),
        _ => written
            .field("index")
            .or(written.field("property"))
            .zip(node.field("right").filter(|_| node.is("assignment_expression"))),
    }
}

/// The paths that the settings around a file make of a specifier, from the nearest settings outwards.
pub fn paths_of(tree: &dyn Tree, from: &str, spec: &str, of_tests: bool) -> Vec<String> {
    thread_local!(static COMPILED: RefCell<FxHashMap<String, Option<Regex>>> = RefCell::default());
    let files = paths::ancestors(from).flat_map(|folder| tree.publishers(&settings_key(folder)));
    let rules = files.filter_map(|file| tree.manifest(file)?["aliases"].as_array()).flatten();
    let apply = |rule: &Value| {
        let (pattern, target) = (rule[0].as_str()?, rule[1].as_str()?);
        COMPILED.with_borrow_mut(|compiled| {
            if !compiled.contains_key(pattern) {
                compiled.insert(pattern.to_owned(), Regex::new(pattern).ok());
            }
            paths::join("", compiled[pattern].as_ref()?.replace(spec, target).strip_prefix(ROOT)?)
        })
    };
    rules.filter(|rule| rule[2] == of_tests).filter_map(apply).collect()
}
