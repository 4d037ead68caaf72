//! Resolves the files that a refresh affects, and runs the rounds of inference.
//!
//! After each round, the slots that got other values than the stored index has are known. The files that read those
//! slots are resolved again too, catch up with the rounds so far, and take part from then on. All other files would
//! repeat what they stored, so the outcome equals a rebuild's.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use rayon::prelude::*;

use super::refresh::{Progress, Stage, pipeline, pool};
use super::slots::SlotTable;
use super::snapshot::StoredFacts;
use crate::model::{Contribution, FileId, Key};
use crate::resolve::{self, ROUNDS, Resolution};
use crate::store::{Catalog, Family, Part, Store};

/// A file that takes part in the rounds.
pub struct Linked {
    pub file: FileId,
    pub resolution: Resolution,
    /// The resolver panicked.
    pub has_failed: bool,
    /// What the stored index has from it.
    stored: Vec<Contribution>,
}

impl Linked {
    fn attempt(&mut self, step: impl FnOnce(&mut Resolution)) {
        if catch_unwind(AssertUnwindSafe(|| step(&mut self.resolution))).is_err() {
            // What it has given stays, since other files may have read it.
            let contributions = std::mem::take(&mut self.resolution.inference.contributions);
            (self.resolution, self.has_failed) = (Resolution::default(), true);
            self.resolution.inference.contributions = contributions;
        }
    }
}

pub struct Linking<'a> {
    pub store: &'a Store,
    pub before: &'a Catalog,
    pub catalog: &'a Catalog,
    pub snapshot: &'a StoredFacts<'a>,
    pub progress: &'a Progress,
    /// By path key, what the files that were replaced or removed had given.
    pub withdrawn: BTreeMap<Key, Vec<Contribution>>,
}

fn of_round(contributions: &[Contribution], round: u8) -> &[Contribution] {
    let rest = &contributions[contributions.partition_point(|it| it.round < round)..];
    &rest[..rest.partition_point(|it| it.round == round)]
}

impl Linking<'_> {
    /// Resolves the `affected` files and any that they affect in turn. Each is given to `encode` on some thread, and the
    /// result to `take` on this one.
    pub fn link<T: Send>(
        mut self,
        mut affected: BTreeSet<FileId>,
        encode: impl Fn(Linked) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut slots = SlotTable::new(self.store, self.before, self.catalog, self.snapshot);
        let mut files = self.join(&Vec::from_iter(affected.iter().copied()), 0, &mut slots)?;
        for (&file, stored) in &self.withdrawn {
            slots.withdraw(file, stored);
        }
        let span = tracing::info_span!("infer").entered();
        for round in 0..=ROUNDS {
            if round > 0 {
                pool()?.install(|| {
                    files.par_iter_mut().with_max_len(8).for_each(|linked| self.run(linked, round, &slots))
                });
                for linked in &files {
                    slots.add(of_round(&linked.resolution.inference.contributions, round));
                }
            }
            if self.before.len() > 0 {
                let mut readers = self.readers_of_changes(&files, round, &slots);
                readers.retain(|&reader| affected.insert(reader));
                files.extend(self.join(&readers, round, &mut slots)?);
            }
        }
        drop(span);
        let _span = tracing::info_span!("conclude").entered();
        let conclude = |mut linked: Linked| {
            let file = linked.file;
            linked.attempt(|resolution| resolution.conclude(self.snapshot, &slots, file));
            encode(linked)
        };
        pipeline(files, conclude, |_, encoded| take(encoded))
    }

    fn run(&self, linked: &mut Linked, round: u8, slots: &SlotTable) {
        let file = linked.file;
        linked.attempt(|resolution| resolution.infer(self.snapshot, slots, file, round));
    }

    /// Resolves files, runs their rounds up to `last`, and puts what they give in the place of what they had stored.
    fn join(&mut self, files: &[FileId], last: u8, slots: &mut SlotTable) -> Result<Vec<Linked>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let catch_up = |&file: &FileId| {
            let mut linked = Linked { file, resolution: Resolution::default(), has_failed: false, stored: Vec::new() };
            linked.attempt(|resolution| *resolution = resolve::resolve(self.snapshot, file));
            for round in 1..=last {
                self.run(&mut linked, round, slots);
            }
            linked
        };
        let mut joined = Vec::new();
        pipeline(files, catch_up, |done, linked| {
            if last == 0 {
                (self.progress)(Stage::Resolving, done, files.len());
            }
            joined.push(linked);
            Ok(())
        })?;
        for linked in &mut joined {
            let entry = &self.catalog[linked.file];
            let stored = || self.store.part(&self.before[self.before.find(&entry.path)?], Part::Contributions);
            linked.stored = self.withdrawn.remove(&entry.path_key).or_else(stored).unwrap_or_default();
            slots.withdraw(entry.path_key, &linked.stored);
            slots.add(&linked.resolution.inference.contributions);
        }
        Ok(joined)
    }

    /// The files that read a slot whose values of this round are not the stored ones.
    fn readers_of_changes(&self, files: &[Linked], round: u8, slots: &SlotTable) -> Vec<FileId> {
        let mut suspects: BTreeSet<Key> = BTreeSet::new();
        for stored in self.withdrawn.values() {
            suspects.extend(of_round(stored, round).iter().map(|contribution| contribution.slot));
        }
        for Linked { stored, resolution, .. } in files {
            let [before, now] =
                [stored, &resolution.inference.contributions].map(|all| BTreeSet::from_iter(of_round(all, round)));
            suspects.extend(before.symmetric_difference(&now).map(|contribution| contribution.slot));
        }
        let changed = suspects.into_iter().filter(|&slot| slots.differs_from_stored(slot, round));
        changed.flat_map(|slot| self.store.files_with(self.catalog, Family::Links, slot)).collect()
    }
}
