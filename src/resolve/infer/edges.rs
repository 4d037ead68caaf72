//! Decides which edges the values at a site make.
//!
//! A member is inferred if every value that has it leads to one declaration, or to overrides of one. If they disagree,
//! each is only a guess. A call of a function value is inferred for every function in the table that it comes from.

use rustc_hash::FxHashMap;

use super::giving::owner_of_members;
use super::slots::DOUBT;
use crate::model::facts::{CONTENTS, Expr, ExprId, NameId, Reference, Usage, Want};
use crate::model::{Edge, EdgeKind, Evidence, Links, Unresolved};
use crate::resolve::links::sort_and_deduplicate;
use crate::resolve::value::{DefId, Value};
use crate::resolve::{Resolver, prefer};

/// More possible targets than this make no guesses.
const MOST_GUESSES: usize = 4;
const MOST_MEMBERS_COMPARED: usize = 16;

/// For each value that the file takes members of, the names of those members.
type MembersUsed = FxHashMap<ExprId, Vec<NameId>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Unknown,
    Doubtful,
    Inferred,
}

impl<'a> Resolver<'a> {
    /// Links the references at these positions, and takes those that are inferred beyond doubt off the unresolved ones.
    pub(super) fn link_inferred(&mut self, positions: &[u32], links: &mut Links) {
        // Two calls on one line may share an entry, and then the less sure one decides.
        let (mut outcomes, mut used) = (FxHashMap::<Unresolved, Outcome>::default(), None);
        for &position in positions {
            let reference = &self.facts.references[position as usize];
            let (from, mut outcome) = (self.node(self.own(reference.from)), Outcome::Unknown);
            self.slots_read = 0;
            for (def, evidence) in self.inferred_targets(reference, &mut used) {
                let (kinds, to) = (self.edge_kinds(reference, def), self.node(def));
                links
                    .edges
                    .extend(kinds.iter().map(|&kind| Edge { evidence, ..Edge::new(kind, from, to, reference.line) }));
                if evidence == Evidence::Inferred && !kinds.is_empty() {
                    outcome = if self.slots_read & DOUBT == 0 { Outcome::Inferred } else { Outcome::Doubtful };
                }
            }
            if let Some(unresolved) = self.unresolved(reference, from) {
                outcomes.entry(unresolved).and_modify(|known| *known = outcome.min(*known)).or_insert(outcome);
            }
        }
        links.unresolved.retain_mut(|unresolved| {
            let outcome = outcomes.get(unresolved).copied().unwrap_or(Outcome::Unknown);
            unresolved.is_inferred = outcome != Outcome::Unknown;
            links.inferred_calls += u32::from(unresolved.is_inferred && unresolved.kind == EdgeKind::Calls);
            outcome != Outcome::Inferred
        });
        sort_and_deduplicate(links);
    }

    fn inferred_targets(&mut self, reference: &Reference, used: &mut Option<MembersUsed>) -> Vec<(DefId, Evidence)> {
        let callee = self.facts.callee_of(reference.expr);
        let meaning =
            self.meaning(self.file, callee, if callee == reference.expr { Want::Value } else { Want::Callable });
        let targets = self.targets_among(reference, &meaning);
        let Expr::Member { of, name, want } = self.facts[callee] else {
            // Each caller of a function passes its own callback, so those do not agree.
            let is_callback = matches!(self.facts[self.facts.unwrapped(callee)], Expr::Parameter { .. });
            return if is_callback && targets.len() > 1 { guesses(targets) } else { inferred(targets) };
        };
        let name = &self.facts[name];
        if targets.iter().any(|&def| self.tracker.name(def) != name) {
            return inferred(targets);
        }
        if targets.is_empty() {
            return Vec::new();
        }
        if let Some(agreed) = self.agreed(&meaning, &targets, name) {
            return inferred(vec![agreed]);
        }
        self.slots_read |= DOUBT;
        let fitting = self.fitting_receivers(of, used);
        let narrowed = self.infer_member(&fitting, name, want);
        let mut likeliest = self.targets_among(reference, &narrowed);
        if let Some(owner) = owner_of_members(&fitting) {
            // A function that other code stores in the place of an object's own is like an override.
            prefer(&mut likeliest, |&def| def.file == owner.file && !self.traits(def).has_receiver);
        }
        let mut found = inferred(Vec::from_iter(self.agreed(&narrowed, &likeliest, name)));
        found.extend(guesses(targets));
        found
    }

    /// The declarations that a reference names, or for a call the code that it runs.
    fn targets_among(&mut self, reference: &Reference, meaning: &Value<'a>) -> Vec<DefId> {
        let mut targets = Vec::new();
        for option in meaning.options() {
            let is_member = matches!(self.facts[reference.expr], Expr::Member { .. });
            if let (Value::Named(named), false, true) = (option, reference.usage.runs_it(), is_member) {
                targets.extend(self.likeliest(named, false).first().map(|choice| choice.def));
            } else if reference.usage != Usage::Write {
                let held = self.value_behind(option.clone());
                let run = held.options().iter().filter(|held| reference.usage.runs_it() || held.type_def().is_none());
                targets.extend(run.filter_map(|held| self.run_by_calling(held)).collect::<Vec<_>>());
            }
        }
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    /// The one declaration that all the targets are, or override.
    fn agreed(&mut self, meaning: &Value<'a>, targets: &[DefId], name: &str) -> Option<DefId> {
        let is_outside = |option: &Value| matches!(option, Value::LibraryMethod(of, _) if !matches!(**of, Value::Outside(CONTENTS, _) | Value::Foreign(_)));
        if meaning.options().iter().any(is_outside) && self.policy.is_standard(name) {
            return None;
        }
        let (&first, others) = targets.split_first()?;
        if others.is_empty() {
            return Some(first);
        }
        let mut shared = [vec![first], self.overridden(first)].concat();
        for &other in others {
            let bases = self.overridden(other);
            shared.retain(|def| *def == other || bases.contains(def));
        }
        shared.first().copied()
    }

    /// Of the values that reach a variable, those that have the most of the members which the file takes from it.
    fn fitting_receivers(&mut self, receiver: ExprId, used: &mut Option<MembersUsed>) -> Value<'a> {
        let facts = self.facts;
        let used = used.get_or_insert_with(|| {
            let mut used = MembersUsed::default();
            for expr in &facts.exprs {
                if let Expr::Member { of, name, .. } = *expr {
                    let members = used.entry(facts.unwrapped(of)).or_default();
                    if members.len() < MOST_MEMBERS_COMPARED && !members.contains(&name) {
                        members.push(name);
                    }
                }
            }
            used
        });
        let members = used.get(&facts.unwrapped(receiver)).map_or(&[][..], Vec::as_slice);
        let value = self.value(self.file, receiver);
        let count = |option: &Value<'a>| {
            let layers = owner_of_members(option).map(|owner| self.mro(owner));
            let has = |member: &&NameId| {
                let name = &facts[**member];
                match &layers {
                    Some(mro) => mro.layers.iter().any(|layer| !self.tracker.bindings(layer.scope, name).is_empty()),
                    None => self.policy.is_standard(name),
                }
            };
            members.iter().filter(has).count()
        };
        let counts: Vec<usize> = value.options().iter().map(count).collect();
        let fitting = value.options().iter().zip(&counts).filter(|(_, count)| Some(*count) == counts.iter().max());
        Value::either(fitting.map(|(option, _)| option.clone()))
    }
}

fn inferred(targets: Vec<DefId>) -> Vec<(DefId, Evidence)> {
    targets.into_iter().map(|def| (def, Evidence::Inferred)).collect()
}

fn guesses(targets: Vec<DefId>) -> Vec<(DefId, Evidence)> {
    let few = Some(targets).filter(|targets| targets.len() <= MOST_GUESSES);
    few.into_iter().flatten().map(|def| (def, Evidence::Guessed)).collect()
}
