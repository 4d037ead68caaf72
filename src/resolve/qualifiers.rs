//! Tells apart overloads that differ only in whether they take a read-only value or a temporary one.
//!
//! Values do not carry such qualifiers. They are marks on written types, which this module finds by following an
//! expression back to the declaration that gives its type.

use super::overloads::takes;
use super::value::{Choice, DefId, Value};
use super::{Resolver, prefer};
use crate::lang::policy::Conversions;
use crate::model::facts::{Expr, ExprId, List, Projection, READ_ONLY, TEMPORARY, Want};
use crate::model::{FileId, SymbolKind};

/// Where a value's type is written, and whether the value is read-only.
#[derive(Clone, Copy)]
struct Written {
    file: FileId,
    expr: ExprId,
    is_read_only: bool,
    is_temporary: bool,
}

/// How many more expressions one question may visit.
type Steps = std::ops::Range<u32>;

pub fn steps() -> Steps {
    0..100
}

impl<'a> Resolver<'a> {
    /// Drops each method whose twin suits the receiver better.
    pub fn for_receiver(&mut self, file: FileId, callee: ExprId, meaning: Value<'a>, steps: &mut Steps) -> Value<'a> {
        let Value::Named(named) = &meaning else { return meaning };
        let has = |is_read_only| named.defs().any(|def| self.traits(def).is_read_only == is_read_only);
        if !(has(true) && has(false)) {
            return meaning;
        }
        let Some(is_read_only) = self.has_read_only_receiver(file, callee, steps) else { return meaning };
        let mut described = Vec::new();
        for def in named.defs() {
            let decl = self.decl(def);
            let types: Vec<_> = decl.parameters.iter().map(|one| self.value(def.file, one.value)).collect();
            // Each template has type parameters of its own.
            let types: Vec<_> = types.into_iter().map(|one| (!self.is_generic(&one)).then_some(one)).collect();
            described.push((decl.traits.is_read_only, types));
        }
        let mut all = described.iter();
        meaning.with_named(|named| {
            named.choices.retain(|_| {
                all.next().is_some_and(|(own, types)| {
                    *own == is_read_only || !described.iter().any(|(other, same)| other != own && same == types)
                })
            });
        })
    }

    /// Of overloads with the same types, those whose parameters bind the arguments best.
    pub fn best_bound<'c>(&mut self, mut all: Vec<&'c Choice<'a>>, file: FileId, list: List) -> Vec<&'c Choice<'a>> {
        for (position, &argument) in self.tracker.tables(file).list(list).iter().enumerate() {
            if all.len() < 2 {
                break;
            }
            let given = [self.is_temporary(file, argument), self.leads_to_read_only(file, argument)];
            let mut taken = Vec::new();
            for choice in all {
                let (file, parameter) = (choice.def.file, self.decl(choice.def).parameters.get(position));
                let written = parameter.map_or(ExprId::UNKNOWN, |parameter| parameter.value);
                let is_temporary = self.written(file, written, &mut steps()).map(|it| it.is_temporary);
                taken.push((choice, [is_temporary, self.leads_to_read_only(file, written)]));
            }
            for (mark, given) in given.into_iter().enumerate() {
                if given.is_none() && taken.iter().any(|(_, marks)| marks[mark] == Some(true)) {
                    break;
                }
                prefer(&mut taken, |(_, marks)| given.is_some() && marks[mark] == given);
            }
            all = taken.into_iter().map(|(choice, _)| choice).collect();
        }
        all
    }

    fn is_temporary(&mut self, file: FileId, argument: ExprId) -> Option<bool> {
        let facts = self.tracker.tables(file);
        match facts[argument] {
            Expr::Call { callee, .. } => match self.meaning(file, callee, Want::Callable) {
                Value::Named(named) => self.kind(named.first()).is_type().then_some(true),
                Value::LibraryMethod(_, name) | Value::Foreign(name) | Value::Unbound(name) => {
                    let conversions = self.policy.types.conversions;
                    matches!(conversions, Conversions::Implicit(table) if table.makes_temporary == name).then_some(true)
                }
                _ => None,
            },
            Expr::Builtin { .. } | Expr::Construct { .. } => Some(true),
            Expr::Local(_) | Expr::Name { .. } | Expr::Member { .. } | Expr::Project { .. } => Some(false),
            _ => None,
        }
    }

    /// Whether a value is read-only, or else what it points to if it is a pointer.
    fn leads_to_read_only(&mut self, file: FileId, expr: ExprId) -> Option<bool> {
        let steps = &mut steps();
        let written = self.written(file, expr, steps)?;
        let is_pointer = matches!(self.tracker.tables(written.file)[written.expr], Expr::Builtin { arguments, .. } if arguments.len > 0);
        Some(if is_pointer { self.target_of(written, steps)? } else { written }.is_read_only)
    }

    /// Whether the object that a member is named on is read-only. A bare name's object is its method's.
    fn has_read_only_receiver(&mut self, file: FileId, member: ExprId, steps: &mut Steps) -> Option<bool> {
        let facts = self.tracker.tables(file);
        match facts[member] {
            Expr::Member { of, .. } => Some(self.written(file, of, steps)?.is_read_only),
            Expr::Name { scope, .. } => {
                Some(facts.enclosing(scope).any(|decl| self.traits(DefId { file, decl }).is_read_only))
            }
            _ => None,
        }
    }

    fn written(&mut self, file: FileId, expr: ExprId, steps: &mut Steps) -> Option<Written> {
        steps.next()?;
        let facts = self.tracker.tables(file);
        let here = Written { file, expr, is_read_only: false, is_temporary: false };
        match facts[expr] {
            Expr::Local(inner) | Expr::Typed { declared: inner, .. } => self.written(file, inner, steps),
            Expr::Keyword { name, value } => {
                let mut inner = self.written(file, value, steps).or((&facts[name] == READ_ONLY).then_some(here))?;
                inner.is_read_only |= &facts[name] == READ_ONLY;
                inner.is_temporary |= &facts[name] == TEMPORARY;
                Some(inner)
            }
            Expr::Instance { class, .. } => match self.meaning(file, class, Want::Type) {
                Value::Named(named) if self.kind(named.first()) == SymbolKind::Alias => {
                    self.written(named.first().file, self.decl(named.first()).value, steps)
                }
                _ => Some(here),
            },
            Expr::Builtin { .. } | Expr::Construct { .. } | Expr::This(_) => Some(here),
            Expr::Name { .. } | Expr::Member { .. } => {
                let Value::Named(named) = self.meaning(file, expr, Want::Value) else { return None };
                let decl = self.decl(named.first());
                let mut held = self.written(named.first().file, decl.value, steps)?;
                held.is_read_only |=
                    decl.kind == SymbolKind::Field && self.has_read_only_receiver(file, expr, steps)?;
                Some(held)
            }
            Expr::Call { callee, arguments } => {
                let meaning = self.meaning(file, callee, Want::Callable);
                let Value::Named(named) = self.for_receiver(file, callee, meaning, steps) else { return None };
                let fitting: Vec<_> =
                    named.defs().filter(|&def| takes(self.decl(def), arguments.len as usize)).collect();
                match fitting[..] {
                    _ if self.kind(named.first()).is_type() => Some(here),
                    [only] => self.written(only.file, self.decl(only).value, steps),
                    _ => None,
                }
            }
            Expr::Project { of, projection: Projection::Unwrap } => {
                let pointer = self.written(file, of, steps)?;
                self.target_of(pointer, steps)
            }
            _ => None,
        }
    }

    /// What a pointer leads to is read-only only if its own type says so.
    fn target_of(&mut self, pointer: Written, steps: &mut Steps) -> Option<Written> {
        let facts = self.tracker.tables(pointer.file);
        let (Expr::Builtin { arguments, .. } | Expr::Instance { arguments, .. }) = facts[pointer.expr] else {
            return None;
        };
        self.written(pointer.file, *facts.list(arguments).first()?, steps)
    }
}
