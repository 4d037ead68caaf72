//! `graph export` and `graph stats`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::Result;
use clap::Subcommand;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::answer::Report;
use super::{Answer, Call, SCHEMA_VERSION};
use crate::config::Rules;
use crate::graph::{EdgeRecord, Graph, NodeRecord, Target, between};
use crate::memory::Memory;
use crate::model::{Edge, EdgeKind, Evidence};

#[derive(Clone, Debug, Serialize, Deserialize, Subcommand)]
pub enum GraphRequest {
    /// Print the resolved edges as JSON Lines
    Export {
        /// Also the inferred ones, and those that only a name suggests
        #[arg(long)]
        guessed: bool,
    },
    /// Count the edges of each kind, and the share of calls that is resolved in each language
    Stats,
}

/// The edges of the code and its history, then those to rules and to what is remembered.
fn each_edge(graph: &Graph, with_guesses: bool, emit: &mut dyn FnMut(EdgeRecord) -> Result<()>) -> Result<()> {
    let rules = Rules::load(graph.repository.workspace.root())?;
    crate::graph::export(graph, with_guesses, emit)?;
    for violation in crate::rules::in_files(graph, &rules, &Vec::from_iter(graph.files().indexed())) {
        let rule = NodeRecord::outside(&format!("rule:{}", violation.rule.id));
        let edge = between(EdgeKind::Violates, NodeRecord::of(graph, violation.node), rule);
        emit(EdgeRecord { line: Some(violation.line), ..edge })?;
    }
    for entry in Memory::load(graph).entries {
        for target in &entry.targets {
            let from = match target {
                Target::Node(node) => NodeRecord::of(graph, *node),
                Target::Folder(folder) => NodeRecord::package(folder),
            };
            emit(between(EdgeKind::Annotated, from, NodeRecord::outside(&entry.id)))?;
        }
    }
    Ok(())
}

pub fn export(graph: &Graph, with_guesses: bool, out: &mut dyn Write) -> Result<()> {
    #[derive(Serialize)]
    struct Line {
        #[serde(flatten)]
        edge: EdgeRecord,
        schema_version: u32,
    }
    let mut line = Vec::new();
    each_edge(graph, with_guesses, &mut |edge| {
        line.clear();
        serde_json::to_writer(&mut line, &Line { edge, schema_version: SCHEMA_VERSION })?;
        line.push(b'\n');
        Ok(out.write_all(&line)?)
    })
}

#[derive(Serialize)]
struct Stats {
    languages: BTreeMap<&'static str, LanguageStats>,
    edges: BTreeMap<&'static str, EdgeCounts>,
}

#[derive(Default, Serialize)]
struct LanguageStats {
    files: usize,
    symbols: usize,
    /// Calls proved to reach a symbol of the repository.
    resolved_calls: usize,
    inferred_calls: usize,
    /// Calls proved to leave it, or of a name that it does not declare.
    outside_calls: usize,
    unresolved_calls: usize,
    /// Of the calls that may reach the repository's symbols. Unknown when there are none.
    resolved_share: Option<f64>,
    resolved_or_inferred_share: Option<f64>,
}

#[derive(Default, Serialize)]
struct EdgeCounts {
    resolved: usize,
    inferred: usize,
    guessed: usize,
}

fn language_stats(graph: &Graph) -> BTreeMap<&'static str, LanguageStats> {
    let mut languages: BTreeMap<&str, LanguageStats> = BTreeMap::new();
    let mut is_declared: FxHashMap<&str, bool> = FxHashMap::default();
    for file in graph.files().indexed() {
        let Some(language) = graph.language(file) else { continue };
        let (stats, links) = (languages.entry(language.name).or_default(), graph.links(file));
        stats.files += 1;
        stats.symbols += graph.nodes(file).count();
        stats.outside_calls += links.outside_calls as usize;
        let calls =
            |evidence| links.edges.iter().filter(move |edge| (edge.kind, edge.evidence) == (EdgeKind::Calls, evidence));
        let site = |edge: &Edge| (edge.line, &graph.symbol(edge.to).name);
        // One call may have several guesses, and they may stand beside a surer edge or an unresolved entry.
        let counted = calls(Evidence::Resolved).chain(calls(Evidence::Inferred)).map(site);
        let counted = BTreeSet::from_iter(counted.chain(links.unresolved.iter().map(|site| (site.line, &site.name))));
        stats.resolved_calls += calls(Evidence::Resolved).count();
        stats.inferred_calls += links.inferred_calls as usize;
        stats.unresolved_calls += BTreeSet::from_iter(calls(Evidence::Guessed).map(site)).difference(&counted).count();
        for site in links.unresolved.iter().filter(|site| site.kind == EdgeKind::Calls && !site.is_inferred) {
            let may_be_ours = *is_declared.entry(&site.name).or_insert_with(|| graph.names().count(&site.name) > 0);
            *if may_be_ours { &mut stats.unresolved_calls } else { &mut stats.outside_calls } += 1;
        }
    }
    for stats in languages.values_mut() {
        let all = stats.resolved_calls + stats.inferred_calls + stats.unresolved_calls;
        let share = |calls: usize| (all > 0).then(|| (calls as f64 / all as f64 * 1000.0).round() / 1000.0);
        stats.resolved_share = share(stats.resolved_calls);
        stats.resolved_or_inferred_share = share(stats.resolved_calls + stats.inferred_calls);
    }
    languages
}

pub fn stats(call: &Call) -> Result<Answer> {
    let (languages, mut edges) = (language_stats(call.graph), BTreeMap::<&str, EdgeCounts>::new());
    each_edge(call.graph, true, &mut |edge| {
        let counts = edges.entry(edge.kind).or_default();
        match edge.evidence {
            Evidence::Resolved => counts.resolved += 1,
            Evidence::Inferred => counts.inferred += 1,
            Evidence::Guessed => counts.guessed += 1,
        }
        Ok(())
    })?;
    call.report(&Stats { languages, edges })
}

impl Report for Stats {
    fn rows(&self, _: &Call) -> Vec<String> {
        let mut rows = vec![
            "language       files  symbols  resolved  inferred  unresolved  outside  resolved share  with inferred"
                .to_owned(),
        ];
        for (name, stats) in &self.languages {
            let LanguageStats {
                files, symbols, resolved_calls, inferred_calls, unresolved_calls, outside_calls, ..
            } = stats;
            let percent =
                |share: Option<f64>| share.map_or("no calls".to_owned(), |share| format!("{:.1}%", share * 100.0));
            let [share, with_inferred] = [stats.resolved_share, stats.resolved_or_inferred_share].map(percent);
            rows.push(format!(
                "{name:<12}{files:>8}{symbols:>9}{resolved_calls:>10}{inferred_calls:>10}{unresolved_calls:>12}\
                 {outside_calls:>9}{share:>16}{with_inferred:>15}"
            ));
        }
        rows.push("\nedge             resolved  inferred   guessed".to_owned());
        for (kind, EdgeCounts { resolved, inferred, guessed }) in &self.edges {
            rows.push(format!("{kind:<15}{resolved:>10}{inferred:>10}{guessed:>10}"));
        }
        rows
    }
}
