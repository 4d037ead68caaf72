//! Maven's modules. One uses its parent and its dependencies, which are known by their artifacts' ids.

use roxmltree::Node;

use crate::lang::prelude::*;
use crate::lang::projects::{Build, parse_xml, project_key};

/// Build files that are programs, and so do not tell what a project uses.
const SCRIPTS: &str = "build.gradle build.gradle.kts build.sbt build.xml";

/// What follows an underscore is a version of Scala, which is often a property.
fn artifact_key(id: &str) -> String {
    format!("maven artifact {}", id.split('_').next().unwrap_or(id))
}

fn text<'x>(node: Node<'x, '_>) -> &'x str {
    node.text().unwrap_or_default().trim()
}

pub fn manifest(path: &str, written: &str) -> Option<Manifest> {
    let mut published = vec![project_key("java", paths::folder(path))];
    let build = match paths::file_name(path) {
        "pom.xml" => parse_xml(written).map(|pom| read(path, pom.root_element(), &mut published)),
        name if is_among(name, SCRIPTS) => None,
        _ => return None,
    };
    Some(build.unwrap_or_else(Build::unreadable).published_as(published))
}

fn read(path: &str, project: Node, published: &mut Vec<String>) -> Build {
    let own = |name: &str| project.children().find(|child| child.has_tag_name(name)).map_or("", text);
    let key = artifact_key(own("artifactId"));
    // A module that only gathers others compiles nothing, so the files under it are somebody else's.
    let is_vague = own("packaging") == "pom" || key.contains('$');
    // Tycho reads an Eclipse plug-in's dependencies from another file.
    let mut build = Build { is_vague, is_open: own("packaging").starts_with("eclipse"), ..Build::default() };
    published.push(key);
    for node in project.descendants() {
        match (node.parent_element().map_or("", |parent| parent.tag_name().name()), node.tag_name().name()) {
            ("parent" | "dependency" | "artifactItem", "artifactId") => {
                let is_only_a_version = node.ancestors().any(|around| around.has_tag_name("dependencyManagement"));
                let key = artifact_key(text(node));
                if !is_only_a_version {
                    build.is_open |= key.contains('$');
                    build.uses.push(key);
                }
            }
            (_, "sourceDirectory" | "testSourceDirectory") | ("sources", "source") | ("sourceDirs", _) => {
                let folder = text(node).replace("${project.basedir}", ".").replace("${basedir}", ".");
                build.is_open |= folder.starts_with('$') && !folder.starts_with("${project.build");
                let source = paths::join(paths::folder(path), folder.split('$').next().unwrap_or_default());
                build.sources.extend(source.filter(|_| folder.contains("..")));
            }
            _ => {}
        }
    }
    build
}
