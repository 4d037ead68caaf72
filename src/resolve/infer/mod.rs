//! Infers what the resolver could not prove, from the values that are seen to reach parameters and fields.
//!
//! A *slot* is a place that gets values, such as a parameter, a field or a function's result. Inference runs in rounds.
//! In round 0 each file gives to the slots what the resolver has proved. In each later round it evaluates again what
//! was left open, reading what the slots got in earlier rounds, and gives what it has now learned. After the last round
//! it links its open references.
//!
//! A file infers only its own expressions. Of another file's it knows what is proved and what that file has given. So
//! the work on a file is bounded by its size, and its outcome depends only on facts and on the slots' histories.
//!
//! - `slots` names the slots, and turns values into what is stored and back.
//! - `giving` finds what a file gives, and `reading` what an expression gets.
//! - `edges` decides which edges the values at a reference make.

mod edges;
mod giving;
mod reading;
mod slots;

use rustc_hash::{FxHashMap, FxHashSet};

use self::giving::{Given, Source};
pub use self::slots::{Inferring, SlotMask, Slots};
use super::links::sort_and_deduplicate;
use super::{Resolution, Resolver, Snapshot};
use crate::model::{Contribution, EdgeKind, FileId, Key, Seen, Unresolved};

/// A value is followed through at most this many slots.
pub const ROUNDS: u8 = 20;

/// One file's state between rounds.
#[derive(Default)]
pub struct Inference {
    /// The positions of the references whose targets are not proved.
    open_references: Vec<u32>,
    /// What may have more to give, each with the slots that its last evaluation read.
    open_sources: Vec<(Source, SlotMask)>,
    slots_read: FxHashSet<Key>,
    given: FxHashSet<(Key, Seen)>,
    /// In order of their rounds.
    pub contributions: Vec<Contribution>,
}

impl Inference {
    fn record(&mut self, given: Given, round: u8) {
        for (slot, seen) in given {
            if self.given.insert((slot, seen.clone())) {
                self.contributions.push(Contribution { slot, round, seen });
            }
        }
    }
}

impl Resolver<'_> {
    /// Round 0.
    pub(super) fn begin_inference(&mut self, open_references: Vec<u32>) -> Inference {
        if !self.language.is_dynamic() {
            return Inference::default();
        }
        let (mut inference, mut given) = (Inference { open_references, ..Inference::default() }, Given::new());
        self.give_classes(&mut given);
        for source in self.sources() {
            if !self.give(source, &mut given) {
                inference.open_sources.push((source, SlotMask::MAX));
            }
        }
        inference.record(given, 0);
        inference
    }
}

impl Resolution {
    /// Runs one round for a file that has run all earlier ones. Only what read a slot that has just changed is evaluated.
    pub fn infer(&mut self, snapshot: &dyn Snapshot, slots: &dyn Slots, file: FileId, round: u8) {
        let changed = self.inference.slots_read.iter().filter(|&&slot| slots.has_changed(slot, round - 1));
        let changed =
            changed.fold(if round == 1 { SlotMask::MAX } else { 0 }, |mask, &slot| mask | slots::mask_of(slot));
        if changed == 0 || self.inference.open_sources.is_empty() {
            return;
        }
        self.with_resolver(snapshot, Inferring::new(slots, round), file, |resolver, Self { inference, .. }| {
            let mut given = Given::new();
            for (source, read) in inference.open_sources.iter_mut().filter(|(_, read)| read & changed != 0) {
                resolver.slots_read = 0;
                resolver.give(*source, &mut given);
                *read = resolver.slots_read;
            }
            inference.open_sources.retain(|&(_, read)| read != 0);
            inference.record(given, round);
        });
    }

    /// Adds the inferred edges to the links, after the last round.
    pub fn conclude(&mut self, snapshot: &dyn Snapshot, slots: &dyn Slots, file: FileId) {
        if !self.inference.open_references.is_empty() {
            self.with_resolver(
                snapshot,
                Inferring::new(slots, ROUNDS + 1),
                file,
                |resolver, Self { inference, links, .. }| {
                    // Two calls on one line may share an entry, which stays unless both are inferred.
                    let (mut is_inferred, mut members_used) = (FxHashMap::<Unresolved, bool>::default(), None);
                    for &position in &inference.open_references {
                        let reference = &resolver.facts.references[position as usize];
                        let edges = resolver.inferred_edges(reference, &mut members_used);
                        if let Some(unresolved) =
                            resolver.unresolved(reference, resolver.node(resolver.own(reference.from)))
                        {
                            *is_inferred.entry(unresolved).or_insert(true) &=
                                edges.iter().any(|edge| !edge.is_guessed());
                        }
                        links.edges.extend(edges);
                    }
                    let inferred =
                        links.unresolved.extract_if(.., |unresolved| is_inferred.get(unresolved) == Some(&true));
                    links.inferred_calls =
                        inferred.filter(|unresolved| unresolved.kind == EdgeKind::Calls).count() as u32;
                    sort_and_deduplicate(links);
                },
            );
        }
        self.dependencies.extend(self.inference.slots_read.drain());
    }

    /// Does some work with a fresh resolver that infers, and records what it read.
    fn with_resolver<'a>(
        &mut self,
        snapshot: &'a dyn Snapshot,
        inferring: Inferring<'a>,
        file: FileId,
        work: impl FnOnce(&mut Resolver<'a>, &mut Self),
    ) {
        let Some(mut resolver) = Resolver::new(snapshot, file) else { return };
        (resolver.inferring, resolver.is_inferring) = (Some(inferring), true);
        work(&mut resolver, self);
        self.inference.slots_read.extend(resolver.inferring.take().into_iter().flat_map(Inferring::into_slots_read));
        self.dependencies.extend(resolver.tracker.into_dependencies());
    }
}
