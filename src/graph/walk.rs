//! Personalised PageRank by forward push, over a bounded neighbourhood of the seeds.
//!
//! Each seed starts with some mass. The node that holds the most keeps a share, and pushes the rest to its neighbours
//! in proportion to the intent's edge weights. This repeats until too little mass is left to matter.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Graph;
use crate::config::IntentWeights;
use crate::model::{Direction, Edge, EdgeKind, Node};

/// The share of the mass at a node that stays there.
const RESTART: f32 = 0.4;
const SMALLEST_PUSH: f32 = 0.002;
const MOST_PUSHES: usize = 300;
/// Loading a node's edges is what costs, so this bounds the work.
const MOST_EXPANDED: usize = 24;
const MOST_NEIGHBOURS_OF_A_KIND: usize = 40;
/// A node that more files than this touch is a hub. The walk follows only the edges written in a hub's own file.
const HUB_FILES: usize = 25;
const GUESS_DISCOUNT: f32 = 0.4;

struct Step {
    edge: Edge,
    direction: Direction,
    weight: f32,
}

#[derive(Default)]
pub struct Walk {
    steps: DiGraph<Node, Step>,
    index: BTreeMap<Node, NodeIndex>,
    /// The mass that came to each node from others.
    pub received: BTreeMap<Node, f32>,
    /// The step that first brought mass to each node that is no seed.
    arrivals: BTreeMap<Node, (Node, Edge, Direction)>,
}

impl Walk {
    fn index_of(&mut self, node: Node) -> NodeIndex {
        *self.index.entry(node).or_insert_with(|| self.steps.add_node(node))
    }

    /// The steps from a seed to this node: where each starts, its edge and its direction.
    pub fn path_to(&self, node: Node) -> Vec<(Node, Edge, Direction)> {
        let mut steps: Vec<_> =
            std::iter::successors(self.arrivals.get(&node), |(from, ..)| self.arrivals.get(from)).copied().collect();
        steps.reverse();
        steps
    }

    pub fn from_seeds(graph: &Graph, seeds: &[(Node, f32)], weights: &IntentWeights) -> Self {
        let mut walk = Self::default();
        let total: f32 = seeds.iter().map(|(_, mass)| mass).sum();
        let mut residual: BTreeMap<Node, f32> = BTreeMap::new();
        for &(seed, mass) in seeds {
            *residual.entry(seed).or_default() += mass / total;
        }
        let mut expanded = BTreeSet::new();
        for _ in 0..MOST_PUSHES {
            let heaviest = residual.iter().max_by(|a, b| a.1.total_cmp(b.1).then(b.0.cmp(a.0)));
            let Some((&node, &mass)) = heaviest.filter(|(_, mass)| **mass >= SMALLEST_PUSH) else { break };
            residual.remove(&node);
            let at = walk.index_of(node);
            if expanded.len() < MOST_EXPANDED && expanded.insert(node) {
                for step in weighted_steps(graph, node, weights) {
                    let other = walk.index_of(step.edge.far_end(step.direction));
                    walk.steps.add_edge(at, other, step);
                }
            }
            let outflow = walk.steps.edges(at).map(|step| step.weight().weight).sum::<f32>().max(1.0);
            for step in walk.steps.edges(at) {
                let (other, Step { edge, direction, weight }) = (walk.steps[step.target()], step.weight());
                let pushed = mass * (1.0 - RESTART) * weight / outflow;
                *residual.entry(other).or_default() += pushed;
                *walk.received.entry(other).or_default() += pushed;
                if !seeds.iter().any(|&(seed, _)| seed == other) {
                    walk.arrivals.entry(other).or_insert((node, *edge, *direction));
                }
            }
        }
        walk
    }
}

fn weighted_steps(graph: &Graph, node: Node, weights: &IntentWeights) -> Vec<Step> {
    let is_hub = graph.files_touching(node).len() > HUB_FILES;
    let mut steps = Vec::new();
    for (kind, _) in EdgeKind::NAMED {
        for direction in [Direction::In, Direction::Out] {
            let reads_other_files = match kind {
                EdgeKind::DataFlow | EdgeKind::Implements | EdgeKind::Pattern => true,
                EdgeKind::TestedBy => direction == Direction::Out,
                _ => direction == Direction::In,
            };
            // The weak kinds are many and slow to derive, so only an intent that boosts them pays for them.
            let least = if matches!(kind, EdgeKind::Pattern | EdgeKind::TestedBy) { 0.55 } else { f32::EPSILON };
            let weight = weights.edge(kind, direction);
            if weight < least || (is_hub && reads_other_files) {
                continue;
            }
            let mut edges = graph.edges(node, direction, kind);
            let mut seen = BTreeSet::from([node]);
            edges.retain(|edge| {
                (kind == EdgeKind::TestedBy || graph.class(edge.far_end(direction).file) <= graph.class(node.file))
                    && seen.insert(edge.far_end(direction))
            });
            let damping = (edges.len() as f32).sqrt();
            steps.extend(edges.into_iter().take(MOST_NEIGHBOURS_OF_A_KIND).map(|edge| {
                let trust = if edge.is_guessed() { GUESS_DISCOUNT } else { 1.0 };
                Step { edge, direction, weight: weight * trust / damping }
            }));
        }
    }
    steps
}
