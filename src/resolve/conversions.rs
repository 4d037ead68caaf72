//! Chooses among overloads in a language that converts arguments implicitly, and prefers the cheapest conversions.
//!
//! A conversion's cost is often known only within bounds. An overload is dropped if an argument surely cannot convert,
//! or if another overload is surely no worse for any argument and better for one.

use std::cmp::Ordering;

use super::calls::Arguments;
use super::value::{Choice, Named, Value};
use super::{Resolver, prefer};
use crate::lang::Tree;
use crate::lang::policy::ImplicitConversions;
use crate::model::SymbolKind;
use crate::model::facts::{self, Decl, Expr};
use crate::text::is_among;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Exact,
    Promoted,
    /// With the number of steps to a base class.
    Converted(usize),
    /// Through a constructor or a conversion operator.
    Constructed,
    /// Passed as one of any number of untyped arguments.
    Untyped,
    Impossible,
}
use Rank::*;

/// A pointer converts to any base class before `void`, and to that before a truth value.
const TO_VOID: Rank = Converted(usize::MAX - 1);
const LAST_STANDARD: Rank = Converted(usize::MAX);

/// The best and the worst rank that a conversion may have.
type Cost = (Rank, Rank);
const UNKNOWN: Cost = (Exact, Impossible);
const IMPOSSIBLE: Cost = (Impossible, Impossible);

struct Candidate<'c, 'a> {
    choice: &'c Choice<'a>,
    decl: &'a Decl,
    /// For each argument, its parameter's type and the cost of converting to that.
    fits: Vec<(Value<'a>, Cost)>,
    /// How many of those types are left to be deduced: wholly, and in part.
    deduced: (usize, usize),
}

impl Candidate<'_, '_> {
    /// `Less` if it is surely the better, `Equal` if the two surely tie, and else nothing.
    fn compare(&self, rival: &Self) -> Option<Ordering> {
        let mut order = Ordering::Equal;
        for ((own, (_, worst)), (other, (best, rival_worst))) in self.fits.iter().zip(&rival.fits) {
            match () {
                () if own == other && !own.is_unknown() => {}
                () if worst > best => return None,
                // A rival that might only tie would make the call ambiguous, unless it wins the tie.
                () if worst < best || (worst < rival_worst && self.deduced <= rival.deduced) => order = Ordering::Less,
                () if worst < rival_worst => return None,
                () => {}
            }
        }
        Some(order.then(self.deduced.cmp(&rival.deduced))).filter(|order| order.is_le())
    }

    fn has_parameters_of(&self, other: &Self) -> bool {
        self.decl.parameters.len() == other.decl.parameters.len()
            && self.fits.iter().zip(&other.fits).all(|(own, other)| own.0 == other.0)
    }
}

impl<'a> Resolver<'a> {
    pub fn rank_overloads<'c>(
        &mut self,
        named: &'c Named<'a>,
        is_cfg_disabled: bool,
        arguments: Arguments<'_, 'a>,
        table: &ImplicitConversions,
    ) -> Vec<&'c Choice<'a>> {
        const MOST_OVERLOADS: usize = 64;
        let is_function = |choice: &Choice| matches!(self.kind(choice.def), SymbolKind::Function | SymbolKind::Method);
        let is_spread = matches!(arguments, Arguments::Written(file, list) if {
            let facts = self.tracker.tables(file);
            facts.list(list).iter().any(|&argument| matches!(facts[argument], Expr::Spread(_)))
        });
        if is_spread || named.choices.len() > MOST_OVERLOADS || !named.choices.iter().all(is_function) {
            return self.likeliest(named, is_cfg_disabled);
        }
        let given = self.argument_values(arguments);
        let mut viable: Vec<_> = named.choices.iter().filter_map(|one| self.costed(one, &given, table)).collect();
        prefer(&mut viable, |one| one.fits.iter().all(|(_, cost)| *cost != IMPOSSIBLE));
        let is_beaten = |one: &Candidate| viable.iter().any(|rival| rival.compare(one) == Some(Ordering::Less));
        let mut best: Vec<_> = viable.iter().filter(|one| !is_beaten(one)).collect();
        // A prototype's defaults are known only by the function's name, so they may be another overload's.
        prefer(&mut best, |one| one.decl.parameters.len() <= given.len() || !one.decl.traits.has_unseen_defaults);
        if best.iter().all(|one| one.has_parameters_of(best[0])) {
            prefer(&mut best, |one| one.decl.traits.is_cfg_disabled == is_cfg_disabled);
            prefer(&mut best, |one| one.choice.def.file == self.file && !one.decl.traits.has_receiver);
            prefer(&mut best, |one| !one.decl.traits.is_abstract);
            // An included header's function hides an equal one in a source file, which must be another program's.
            prefer(&mut best, |one| {
                !one.decl.traits.has_receiver && self.tracker.header(one.choice.def.file).is_header
            });
            if let Arguments::Written(file, list) = arguments {
                let all: Vec<_> = best.iter().map(|one| one.choice).collect();
                let bound = self.best_bound(all, file, list);
                best.retain(|one| bound.contains(&one.choice));
            }
        }
        if best.is_empty() { named.choices.iter().collect() } else { best.iter().map(|one| one.choice).collect() }
    }

    fn costed<'c>(
        &mut self,
        choice: &'c Choice<'a>,
        given: &[Value<'a>],
        table: &ImplicitConversions,
    ) -> Option<Candidate<'c, 'a>> {
        let (decl, name) = (self.decl(choice.def), self.tracker.name(choice.def));
        let required = decl.parameters.iter().filter(|one| super::arguments::is_required(one)).count();
        let has_defaults = || !self.tracker.publishers(&facts::defaults_of(name, decl.parameters.len())).is_empty();
        if !super::overloads::takes(decl, given.len()) || (given.len() < required && !has_defaults()) {
            return None;
        }
        let (mut fits, mut deduced) = (Vec::new(), (0, 0));
        for (position, argument) in given.iter().enumerate() {
            let parameter = &decl.parameters[position.min(decl.parameters.len() - 1)];
            let wanted = self.value(choice.def.file, parameter.value);
            let wanted = self.substitute(&wanted, &choice.substitution);
            let is_deduced = self.type_parameter(&wanted).is_some();
            deduced = (deduced.0 + usize::from(is_deduced), deduced.1 + usize::from(self.is_generic(&wanted)));
            let cost = match () {
                // A class's own parameter is fixed already, though not known here.
                () if is_deduced && wanted.type_def().is_some_and(|def| self.parent(def) != choice.def) => UNKNOWN,
                () if is_deduced => (Exact, Exact),
                () if parameter.variadic => (Untyped, Untyped),
                () => self.cost(argument, &wanted, table),
            };
            fits.push((wanted, cost));
        }
        deduced.1 += usize::from(decl.parameters.last().is_some_and(|last| last.variadic));
        Some(Candidate { choice, decl, fits, deduced })
    }

    fn cost(&mut self, given: &Value<'a>, wanted: &Value<'a>, table: &ImplicitConversions) -> Cost {
        let is_enum = |value: &Value| value.type_def().is_some_and(|def| self.kind(def) == SymbolKind::Enum);
        let (own, other) = (standard_name(given, table), standard_name(wanted, table));
        let is_pointer = |name| table.pointers.contains(&name);
        if self.type_parameter(given).is_some() {
            return UNKNOWN;
        }
        match (given.type_def(), wanted.type_def()) {
            _ if self.type_parameter(wanted).is_some() && !given.is_unknown() => (Exact, Exact),
            (Some(def), Some(base)) if def == base => self.cost_of_parts(given, wanted, table),
            (Some(_), Some(_)) if is_enum(given) && is_enum(wanted) => IMPOSSIBLE,
            (Some(_), None) if is_enum(given) && other == table.enumerator => (Promoted, Impossible),
            (Some(_), None) if is_enum(given) && is_among(other, table.numbers) => (Converted(0), Impossible),
            (Some(_), None) if is_enum(given) && is_known(other, table) => IMPOSSIBLE,
            (Some(def), base) => {
                let mro = self.mro(def);
                match mro.layers.iter().position(|layer| Some(layer.scope) == base) {
                    Some(steps) => (Converted(steps), Converted(steps)),
                    None if base.is_none() && !is_known(other, table) => UNKNOWN,
                    None if mro.has_unknown || !mro.outside.is_empty() => (Converted(0), Impossible),
                    None => (Constructed, Impossible),
                }
            }
            (None, Some(_)) if is_known(own, table) && is_enum(wanted) => IMPOSSIBLE,
            (None, Some(_)) if !own.is_empty() || *given == Value::Null => (Constructed, Impossible),
            _ if *given == Value::Null && is_pointer(other) => (Converted(0), Converted(0)),
            _ if own.is_empty() || other.is_empty() => UNKNOWN,
            _ if is_pointer(own) && other == table.pointers[0] => match standard_name(&wanted.part(0), table) {
                "void" if given.part(0).is_unknown() && own == other => UNKNOWN,
                "void" if given.part(0) != wanted.part(0) => (TO_VOID, TO_VOID),
                _ if own != other => UNKNOWN,
                _ => self.cost_of_parts(given, wanted, table),
            },
            _ if own == other && is_pointer(own) => (Exact, Exact),
            _ if own == other => self.cost_of_parts(given, wanted, table),
            _ => between_standard_types(own, other, table),
        }
    }

    /// The cost between two uses of one template. Their arguments must be equal, or else be classes that a pointer
    /// converts between.
    fn cost_of_parts(&mut self, given: &Value<'a>, wanted: &Value<'a>, table: &ImplicitConversions) -> Cost {
        let mut all = (Exact, Exact);
        for (own, other) in given.parts().iter().zip(wanted.parts()) {
            let cost = match self.cost(own, other, table) {
                (Exact, Exact) => continue,
                cost @ ((Exact, _) | (Converted(_), _)) if own.type_def().is_some() || cost == UNKNOWN => cost,
                _ if standard_name(given, table) == table.pointers[0] => IMPOSSIBLE,
                _ => (Constructed, Impossible),
            };
            all = if cost.0 >= all.0 { cost } else { (all.0, Impossible) };
        }
        all
    }
}

/// The usual name of a value's type if that is from outside the repository, or else "".
fn standard_name<'n>(value: &Value<'n>, table: &ImplicitConversions) -> &'n str {
    let Value::Outside(name, _) = value else { return "" };
    table.synonyms.iter().find(|(others, _)| is_among(name, others)).map_or(name, |(_, usual)| usual)
}

/// Whether the table has all the conversions of a standard type.
fn is_known(name: &str, table: &ImplicitConversions) -> bool {
    let is_listed = [table.numbers, table.plain].into_iter().any(|names| is_among(name, names));
    !name.is_empty() && (is_listed || table.standard.iter().any(|(types, _)| is_among(name, types)))
}

fn between_standard_types(own: &str, other: &str, table: &ImplicitConversions) -> Cost {
    let lists = |rows: &[(&str, &str)]| rows.iter().any(|(from, to)| is_among(own, from) && is_among(other, to));
    let is_number = is_among(own, table.numbers);
    match () {
        () if lists(table.promotions) => (Promoted, Promoted),
        () if lists(table.standard) => (LAST_STANDARD, LAST_STANDARD),
        () if is_number && is_among(other, table.numbers) => (Converted(0), Converted(0)),
        () if lists(table.constructed) => (Constructed, Constructed),
        // A zero is also a null pointer.
        () if own == table.enumerator && table.pointers.contains(&other) => (Converted(0), Impossible),
        () if is_known(own, table) && is_known(other, table) => IMPOSSIBLE,
        () => UNKNOWN,
    }
}
