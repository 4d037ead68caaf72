//! The slots of inference during a refresh: what the stored index holds, less what the files that are being resolved
//! gave before, plus what they give now.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::snapshot::StoredFacts;
use crate::model::facts::DeclId;
use crate::model::{Contribution, FileId, Key, Seen, SymbolKey, TypeId};
use crate::resolve::{Slots, Snapshot};
use crate::store::{Catalog, Family, Store};

/// A slot keeps only the first values that it gets, which bounds the work on it.
const MOST_VALUES: usize = 40;

/// A slot's values, each with the first round in which it came, in that order.
type History = Arc<[(u8, Seen)]>;

pub struct SlotTable<'a> {
    store: &'a Store,
    /// The catalog under which the stored contributions were written.
    before: &'a Catalog,
    snapshot: &'a StoredFacts<'a>,
    by_path_key: FxHashMap<Key, FileId>,
    declarations: Vec<OnceLock<FxHashMap<SymbolKey, DeclId>>>,
    /// The path keys of the files whose stored contributions no longer count.
    withdrawn: FxHashSet<Key>,
    fresh: FxHashMap<Key, BTreeMap<Seen, u8>>,
    histories: RwLock<FxHashMap<Key, History>>,
}

impl<'a> SlotTable<'a> {
    pub fn new(store: &'a Store, before: &'a Catalog, now: &Catalog, snapshot: &'a StoredFacts<'a>) -> Self {
        Self {
            store,
            before,
            snapshot,
            by_path_key: now.iter().map(|(id, file)| (file.path_key, id)).collect(),
            declarations: now.iter().map(|_| OnceLock::new()).collect(),
            withdrawn: FxHashSet::default(),
            fresh: FxHashMap::default(),
            histories: RwLock::default(),
        }
    }

    /// `stored` is what the file with this path key gave before.
    pub fn withdraw(&mut self, file: Key, stored: &[Contribution]) {
        self.withdrawn.insert(file);
        self.forget_histories(stored);
    }

    pub fn add(&mut self, contributions: &[Contribution]) {
        for Contribution { slot, round, seen } in contributions {
            let first = self.fresh.entry(*slot).or_default().entry(seen.clone()).or_insert(*round);
            *first = (*first).min(*round);
        }
        self.forget_histories(contributions);
    }

    fn forget_histories(&mut self, contributions: &[Contribution]) {
        let histories = self.histories.get_mut().unwrap_or_else(PoisonError::into_inner);
        for contribution in contributions {
            histories.remove(&contribution.slot);
        }
    }

    /// Whether the values that a slot got in this round are not those of the stored index.
    pub fn differs_from_stored(&self, slot: Key, round: u8) -> bool {
        let (stored, now) = (self.merged(slot, BTreeMap::new(), &FxHashSet::default()), self.history(slot));
        let is_of_round = |(first, _): &&(u8, Seen)| *first == round;
        !stored.iter().filter(is_of_round).eq(now.iter().filter(is_of_round))
    }

    fn merged(&self, slot: Key, mut rounds: BTreeMap<Seen, u8>, withdrawn: &FxHashSet<Key>) -> History {
        self.store.values::<Vec<(u8, Seen)>>(self.before, Family::Links, slot.given(), |file, values| {
            for (round, seen) in values.into_iter().filter(|_| !withdrawn.contains(&self.before[file].path_key)) {
                rounds.entry(seen).and_modify(|first| *first = round.min(*first)).or_insert(round);
            }
        });
        let mut history: Vec<(u8, Seen)> = rounds.into_iter().map(|(seen, round)| (round, seen)).collect();
        history.sort_unstable();
        history.truncate(MOST_VALUES);
        history.into()
    }

    fn history(&self, slot: Key) -> History {
        if let Some(known) = self.histories.read().unwrap_or_else(PoisonError::into_inner).get(&slot) {
            return known.clone();
        }
        let history = self.merged(slot, self.fresh.get(&slot).cloned().unwrap_or_default(), &self.withdrawn);
        self.histories.write().unwrap_or_else(PoisonError::into_inner).insert(slot, history.clone());
        history
    }
}

impl Slots for SlotTable<'_> {
    fn read(&self, slot: Key, round: u8, found: &mut dyn FnMut(&Seen)) {
        for (_, seen) in self.history(slot).iter().take_while(|(first, _)| *first < round) {
            found(seen);
        }
    }

    fn has_changed(&self, slot: Key, round: u8) -> bool {
        self.history(slot).iter().any(|(first, _)| *first == round)
    }

    fn declaration(&self, id: TypeId) -> Option<(FileId, DeclId)> {
        let file = *self.by_path_key.get(&id.path)?;
        let facts = self.snapshot.facts(file)?;
        let by_key = self.declarations[file.index()]
            .get_or_init(|| facts.decl_ids().map(|decl| (facts[decl].key, decl)).collect());
        Some((file, *by_key.get(&id.symbol)?))
    }
}
