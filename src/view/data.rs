//! What the page draws. Files and symbols are referred to by their positions, to keep it small.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::ViewArgs;
use crate::config::Rules;
use crate::gate::{self, BaseChoice};
use crate::graph::Graph;
use crate::model::{Edge, EdgeKind, FileId, Node};
use crate::search::FocusRequest;
use crate::{packet, rules, text};

/// More than these cannot be told apart on a screen.
const MOST_IN_FOCUS: usize = 60;

/// The part of the graph that the page opens on.
struct Focus {
    title: String,
    remark: String,
    /// The page highlights these.
    seeds: Vec<Node>,
    edges: Vec<Edge>,
}

fn walk(graph: &Graph, args: &ViewArgs) -> Result<Focus> {
    let task = args.task.as_deref().unwrap_or_default();
    let request = packet::PacketRequest {
        probes: &[],
        task,
        intent: args.intent,
        focus: FocusRequest { files: &[], symbols: &args.symbols, path: None },
        budget: None,
        page: 1,
        with_notes: false,
        explains: false,
        handle: &|_| String::new(),
    };
    let packet = packet::compile(graph, &request)?;
    Ok(Focus {
        title: text::one_line(&format!("Packet: {task} {}", args.symbols.join(" ")), 120),
        remark: packet.text(graph).lines().next().unwrap_or_default().to_owned(),
        seeds: packet.entities.iter().map(|entity| entity.node).collect(),
        edges: packet.edges(),
    })
}

fn blast_radius(graph: &Graph, base: &BaseChoice) -> Result<Focus> {
    if let BaseChoice::Unusable(why) = base {
        bail!("{why}");
    }
    let focus = FocusRequest::default();
    let report = gate::validate(
        graph,
        &gate::GateRequest { phase: gate::Phase::Post, task: "", intent: None, focus, base, accepted: &[] },
    )?;
    let edges = report.radius.reached.iter().map(|reached| Edge { to: reached.toward, ..reached.via }).collect();
    let remark = format!("{}; it reaches {}", report.headline(), report.radius.summary(graph));
    Ok(Focus { title: "Blast radius of the change".to_owned(), remark, seeds: report.subjects, edges })
}

pub fn gather(graph: &Graph, args: &ViewArgs, base: Option<&BaseChoice>) -> Result<Value> {
    let mut focus = match base {
        Some(base) => Some(blast_radius(graph, base)?),
        None => (args.task.is_some() || !args.symbols.is_empty()).then(|| walk(graph, args)).transpose()?,
    };
    let mut shown: Vec<Node> = Vec::new();
    if let Some(focus) = &mut focus {
        focus.edges.sort_by_key(|edge| graph.is_test(edge.from) || graph.is_test(edge.to));
        let ends = focus.edges.iter().flat_map(|edge| [edge.to, edge.from]);
        shown = text::distinct(
            focus.seeds.iter().copied().take(MOST_IN_FOCUS / 2).chain(ends).chain(focus.seeds.iter().copied()),
        );
        if shown.len() > MOST_IN_FOCUS {
            focus.remark += &format!(". The first {MOST_IN_FOCUS} of {} are drawn", shown.len());
            shown.truncate(MOST_IN_FOCUS);
        }
    }
    let product = graph.files().product();
    let mut files = text::distinct(product.iter().copied().chain(shown.iter().map(|node| node.file)));
    files.sort_unstable();
    let nodes_in = |&file: &FileId| std::iter::once(Node::file(file)).chain(graph.nodes(file).map(|(node, _)| node));
    let nodes: Vec<Node> = files.iter().flat_map(nodes_in).collect();
    let numbers: BTreeMap<Node, usize> = nodes.iter().copied().zip(0..).collect();
    let file_number = |file: FileId| files.binary_search(&file).ok();
    let pair = |edge: &Edge| Some((*numbers.get(&edge.from)?, *numbers.get(&edge.to)?));
    let symbol = |&node: &Node| {
        let (symbol, name) = (graph.symbol(node), if node.is_file() { "" } else { graph.name(node) });
        json!([file_number(node.file), name, symbol.kind, symbol.name_line, symbol.signature])
    };
    let is_drawn = |edge: &&Edge| {
        !edge.is_guessed() && edge.from != edge.to && (edge.kind == EdgeKind::Calls || edge.kind.is_inheritance())
    };
    let edges = files.iter().flat_map(|&file| &graph.links(file).edges).filter(is_drawn);
    let imports = product.iter().flat_map(|&file| graph.packages().dependencies_of(file));
    let imports = imports.filter(|edge| !edge.type_only && product.binary_search(&edge.to.file).is_ok());
    let all_rules = Rules::load(graph.repository.workspace.root())?;
    let violation = |violation: rules::Violation| {
        let target = graph.files().find(&violation.identity.target).and_then(file_number);
        json!({ "from": file_number(violation.node.file), "to": target, "line": violation.line, "message": violation.message(graph) })
    };
    let focus_json = |focus: Focus| {
        let is_shown = |edge: &&Edge| shown.contains(&edge.from) && shown.contains(&edge.to) && edge.from != edge.to;
        let drawn = focus.edges.iter().filter(is_shown);
        json!({
            "title": focus.title,
            "remark": focus.remark,
            "seeds": focus.seeds.iter().filter(|seed| shown.contains(seed)).map(|seed| numbers.get(seed)).collect::<Vec<_>>(),
            "edges": text::distinct(drawn.filter_map(|edge| pair(edge).map(|(from, to)| (from, to, edge.kind.name(), edge.is_guessed())))),
        })
    };
    Ok(json!({
        "name": graph.repository.workspace.root().file_name().map(|name| name.to_string_lossy()),
        "files": files.iter().map(|&file| json!([graph.path(file), product.binary_search(&file).is_ok()])).collect::<Value>(),
        "symbols": nodes.iter().map(symbol).collect::<Value>(),
        "imports": text::distinct(imports.filter_map(|edge| file_number(edge.from.file).zip(file_number(edge.to.file)))),
        "edges": text::distinct(edges.filter_map(|edge| pair(edge).map(|(from, to)| (from, to, edge.kind.name())))),
        "violations": rules::in_files(graph, &all_rules, &product).into_iter().map(violation).collect::<Value>(),
        "focus": focus.map(focus_json),
    }))
}
