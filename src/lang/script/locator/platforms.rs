//! React Native's platform files. `./button` means `button.ios.js` in one build and `button.android.js` in another.

use super::packages;
use crate::lang::prelude::*;

const PLATFORMS: &str = "ios android native web windows macos";

fn variants_key(path: &str) -> String {
    format!("script variants of {path}")
}

/// A platform file's path without its platform and extension, and its platform.
fn split(path: &str) -> Option<(&str, &str)> {
    path.rsplit_once('.')?.0.rsplit_once('.').filter(|(_, platform)| is_among(platform, PLATFORMS))
}

/// The names under which a file is found as a variant.
pub fn keys(path: &str) -> impl Iterator<Item = String> {
    let stem = split(path).map(|(stem, _)| stem);
    let folder = stem.filter(|stem| paths::file_name(stem) == "index").map(paths::folder);
    stem.into_iter().chain(folder).map(variants_key)
}

/// What an import of `path` means, given the file that serves the platforms which have none of their own.
pub fn with_variants(tree: &dyn Tree, path: &str, plain: Option<FileId>) -> Option<Located> {
    let variants = tree.publishers(&variants_key(path));
    // Other projects also call a file `server.web.ts`, and import it by that name.
    let is_mobile = |&file: &FileId| split(tree.path(file)).is_some_and(|(_, it)| is_among(it, "ios android native"));
    let is_react_native = || {
        let own = packages::around(tree, &paths::child(path, "index"));
        ["react-native", "react-native-web", "expo"].iter().any(|name| packages::depends_on(tree, own, name))
    };
    match (plain, &variants[..]) {
        (_, []) => plain.map(Located::File),
        (None, &[only]) => Some(Located::File(only)),
        (None, _) => Some(Located::Several(variants)),
        (Some(plain), _) if variants.iter().any(is_mobile) || is_react_native() => {
            Some(Located::WithVariants(plain, variants))
        }
        (Some(plain), _) => Some(Located::File(plain)),
    }
}
