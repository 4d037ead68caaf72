//! Infers what the resolver could not prove, from the values that are seen to reach parameters and fields.
//!
//! A *slot* is a place that other code gives values to, such as one parameter of a function. Inference runs in rounds.
//! In round 0 each file gives what the resolver has proved. In each later round a file evaluates its *open sites* again,
//! reading what the slots got in earlier rounds, and gives what it has now learned. A site is evaluated again only if a
//! slot that it read has just changed. So a file's outcome depends only on facts and on the slots' histories, and not
//! on which other files are being resolved.
//!
//! - `slots` names the slots, and turns values into what is stored and back.
//! - `giving` finds what a site gives, and `reading` what an expression gets.
//! - `edges` decides which edges the values at a site make.

mod edges;
mod giving;
mod reading;
mod slots;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::slots::{Inferring, SlotMask, Slots};
use super::links::sort_and_deduplicate;
use super::{Resolution, Resolver, Snapshot};
use crate::model::facts::{Expr, Reference};
use crate::model::{Contribution, Edge, FileId, Key, Seen, Unresolved};

/// A value is followed through at most this many slots.
pub const ROUNDS: u8 = 16;

#[derive(Clone, Copy)]
enum Task {
    /// Find the target of the reference at this position.
    Link(u32),
    /// Give the arguments of the call at this position among the references.
    Pass(u32),
    /// Give the values of the flow at this position.
    Flow(u32),
}

struct OpenSite {
    task: Task,
    /// The slots that its last evaluation read.
    slots: SlotMask,
    edges: Vec<Edge>,
    /// How the resolver has listed it.
    unresolved: Option<Unresolved>,
}

/// One file's state between rounds.
#[derive(Default)]
pub struct Inference {
    sites: Vec<OpenSite>,
    slots_read: FxHashSet<Key>,
    given: FxHashSet<(Key, Seen)>,
    /// In order of their rounds.
    pub contributions: Vec<Contribution>,
}

impl Inference {
    pub fn has_open_sites(&self) -> bool {
        !self.sites.is_empty()
    }

    fn record(&mut self, given: Vec<(Key, Seen)>, round: u8) {
        for (slot, seen) in given {
            if self.given.insert((slot, seen.clone())) {
                self.contributions.push(Contribution { slot, round, seen });
            }
        }
    }
}

impl Resolver<'_> {
    /// Round 0. `open` are the references whose targets are not proved.
    pub(super) fn begin_inference(&mut self, open: Vec<u32>) -> Inference {
        let (mut inference, mut given) = (Inference::default(), Vec::new());
        if !self.language.is_dynamic() {
            return inference;
        }
        self.give_declarations(&mut given);
        let is_call = |(_, reference): &(u32, &Reference)| matches!(self.facts[reference.expr], Expr::Call { arguments, .. } | Expr::Construct { arguments, .. } if arguments.len > 0);
        let calls = (0..).zip(&self.facts.references).filter(is_call).map(|(position, _)| Task::Pass(position));
        let mut tasks: Vec<Task> = calls.chain((0..self.facts.flows.len() as u32).map(Task::Flow)).collect();
        tasks.retain(|&task| !self.give(task, &mut given));
        for task in open.into_iter().map(Task::Link).chain(tasks) {
            inference.sites.push(OpenSite { task, slots: SlotMask::MAX, edges: Vec::new(), unresolved: None });
        }
        inference.record(given, 0);
        inference
    }
}

/// Runs one round for a file that has run all earlier ones.
pub fn infer(snapshot: &dyn Snapshot, slots: &dyn Slots, file: FileId, resolution: &mut Resolution, round: u8) {
    let inference = &mut resolution.inference;
    let changed = inference.slots_read.iter().filter(|&&slot| slots.has_changed(slot, round - 1));
    let changed = changed.fold(if round == 1 { SlotMask::MAX } else { 0 }, |mask, &slot| mask | slots::mask_of(slot));
    if changed == 0 {
        return;
    }
    let Some(mut resolver) = Resolver::new(snapshot, file) else { return };
    resolver.inferring = Some(Inferring::new(slots, round));
    let (mut given, mut members_used) = (Vec::new(), None);
    for site in inference.sites.iter_mut().filter(|site| site.slots & changed != 0) {
        resolver.slots_read = 0;
        if let Task::Link(position) = site.task {
            let reference = &resolver.facts.references[position as usize];
            site.edges = resolver.inferred_edges(reference, &mut members_used);
            if round == 1 {
                site.unresolved = resolver.unresolved(reference, resolver.node(resolver.own(reference.from)));
            }
        } else {
            resolver.give(site.task, &mut given);
        }
        site.slots = resolver.slots_read;
    }
    inference.record(given, round);
    inference.slots_read.extend(resolver.inferring.take().into_iter().flat_map(Inferring::into_slots_read));
    resolution.dependencies.extend(resolver.tracker.into_dependencies());
    resolution.dependencies.sort_unstable();
    resolution.dependencies.dedup();
}

impl Resolution {
    /// Adds what the rounds have found to the links and dependencies.
    pub fn conclude(&mut self) {
        let sites = std::mem::take(&mut self.inference.sites);
        self.dependencies.extend(self.inference.slots_read.drain());
        if sites.iter().all(|site| site.edges.is_empty()) {
            return;
        }
        // Two calls on one line may share an entry, which stays unless both are inferred.
        let mut is_inferred: FxHashMap<&Unresolved, bool> = FxHashMap::default();
        for (site, unresolved) in sites.iter().filter_map(|site| Some((site, site.unresolved.as_ref()?))) {
            *is_inferred.entry(unresolved).or_insert(true) &= site.edges.iter().any(|edge| !edge.is_guessed());
        }
        self.links.unresolved.retain(|unresolved| is_inferred.get(unresolved) != Some(&true));
        self.links.edges.extend(sites.iter().flat_map(|site| &site.edges));
        sort_and_deduplicate(&mut self.links);
    }
}
