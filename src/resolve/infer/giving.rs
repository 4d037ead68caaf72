//! What a file gives to the slots: its calls' arguments, the values that it stores, and its classes.

use super::slots::{Passed, Slot};
use crate::lang::Tree;
use crate::model::facts::{self, Binding, DeclId, Expr, ExprId, Flow, List, NO_POSITION, Visibility, Want};
use crate::model::{Key, Seen, SymbolKind};
use crate::resolve::Resolver;
use crate::resolve::value::{DefId, Value};

pub type Given = Vec<(Key, Seen)>;

/// A part of a file that gives values.
#[derive(Clone, Copy)]
pub enum Source {
    Flow(Flow),
    /// A variable's value or a function's result, for other files to read.
    Declaration(DeclId),
    /// The same for a value that is bound to a name without a declaration.
    Binding(Binding),
}

impl<'a> Resolver<'a> {
    pub(super) fn sources(&self) -> impl Iterator<Item = Source> + use<'a> {
        let facts = self.facts;
        let calls = facts.references.iter().filter_map(|reference| match facts[reference.expr] {
            Expr::Call { callee, arguments } | Expr::Construct { class: callee, arguments } if arguments.len > 0 => {
                Some(Flow::Call { callee, arguments })
            }
            _ => None,
        });
        let holds_value = |&decl: &DeclId| {
            let (kind, value) = (facts[decl].kind, facts[decl].value);
            (kind.is_data() || kind.is_callable()) && !matches!(value, ExprId::UNKNOWN | ExprId::NULL)
        };
        let is_value = |binding: &&Binding| {
            binding.visibility != Visibility::Local
                && !matches!(facts[binding.value], Expr::Decl(_) | Expr::Module(_) | Expr::Unknown)
        };
        let flows = calls.chain(facts.flows.iter().copied()).map(Source::Flow);
        let declarations = facts.decl_ids().filter(holds_value).map(Source::Declaration);
        flows.chain(declarations).chain(facts.bindings.iter().filter(is_value).copied().map(Source::Binding))
    }

    pub(super) fn give_classes(&mut self, given: &mut Given) {
        for decl in self.facts.decl_ids() {
            let def = self.own(decl);
            if !(self.kind(def).is_type() || self.kind(def) == SymbolKind::Extension) {
                continue;
            }
            let class = self.extended_type(def).unwrap_or(def);
            let instance = Value::instance(class);
            if !self.facts.is_test {
                self.put(Slot::Class(self.tracker.name(class)), &instance, given);
            }
            for base in self.mro(class).layers.iter().filter(|layer| layer.tier > 0).map(|layer| layer.scope) {
                if !self.facts.is_test || self.tracker.header(base.file).is_test {
                    self.put(Slot::Subtypes(base), &instance, given);
                }
            }
        }
    }

    /// Returns whether inference can add nothing to what was given.
    pub(super) fn give(&mut self, source: Source, given: &mut Given) -> bool {
        let (slot, value) = match source {
            Source::Flow(flow) => return self.give_flow(flow, given),
            Source::Binding(Binding { scope, name, value, .. }) => {
                (Slot::Member(self.own(scope), &self.facts[name]), value)
            }
            Source::Declaration(decl) => match &self.facts[decl] {
                function if function.kind.is_callable() => (Slot::Result(self.own(decl)), function.value),
                data => (Slot::Member(self.own(data.parent), &self.facts[data.name]), data.value),
            },
        };
        let held = self.value(self.file, value);
        // Readers find what is proved by themselves.
        if self.is_inferring {
            self.put(slot, &held, given);
        }
        self.is_settled(&held) || self.is_literal(value)
    }

    fn is_literal(&self, value: ExprId) -> bool {
        match self.facts[value] {
            Expr::Builtin { arguments: parts, .. } | Expr::Tuple(parts) | Expr::Either(parts) => {
                self.facts.list(parts).iter().all(|&part| self.is_literal(part))
            }
            Expr::Unknown | Expr::Null | Expr::Closure { .. } => true,
            _ => false,
        }
    }

    fn give_flow(&mut self, flow: Flow, given: &mut Given) -> bool {
        match flow {
            Flow::Call { callee, arguments } => self.give_arguments(callee, arguments, given),
            Flow::StoreThrough { setter, .. }
                if self.tracker.publishers(&facts::member_setter(&self.facts[setter])).is_empty() =>
            {
                true
            }
            Flow::Store { place, value } | Flow::StoreThrough { place, value, .. } => {
                self.give_stored(place, value, given)
            }
        }
    }

    fn give_arguments(&mut self, callee: ExprId, arguments: List, given: &mut Given) -> bool {
        let facts = self.facts;
        let meaning = self.meaning(self.file, callee, Want::Callable);
        if matches!(meaning, Value::Foreign(_) | Value::Unbound(_) | Value::LibraryMethod(..)) {
            return true;
        }
        let held = self.value_behind(meaning);
        let functions: Vec<_> = held.options().iter().filter_map(|option| self.receiving_function(option)).collect();
        let method = match facts[callee] {
            Expr::Member { name, .. } if functions.is_empty() => {
                Some(&facts[name]).filter(|name| !self.policy.is_standard(name))
            }
            _ => None,
        };
        let (mut is_callee_open, mut is_any_open, mut is_any_ours) = (!self.is_settled(&held), false, false);
        let mut position = Some(0u8);
        for &argument in facts.list(arguments) {
            let (name, value) = match facts[argument] {
                Expr::Spread(inner) if let Expr::Keyword { name, value } = facts[inner] => (Some(name), value),
                Expr::Keyword { name, value } => (Some(name), value),
                Expr::Spread(_) => {
                    position = None;
                    continue;
                }
                _ => (None, argument),
            };
            let Some(passed) = name.map(|name| Passed::As(&facts[name])).or(position.map(Passed::At)) else { continue };
            if name.is_none() {
                position = position.map(|position| position + 1).filter(|&next| next < NO_POSITION);
            }
            let is_literal = self.is_literal(value);
            let value = self.value(self.file, value);
            is_any_open |= !is_literal && !self.is_settled(&value);
            is_any_ours |= !is_literal;
            for &(function, receivers) in &functions {
                self.give_argument(function, receivers, passed, &value, given);
            }
            if let Some(method) = method {
                self.put(Slot::LooseArgument(method, passed), &value, given);
            }
            if let (Expr::Parameter { function, position: callback, .. }, Passed::At(position)) =
                (facts[facts.unwrapped(callee)], passed)
            {
                self.put(Slot::CallbackArgument(self.own(function), callback, position), &value, given);
            }
        }
        is_callee_open &= is_any_ours;
        // Tests are many, and add little to what the product passes to itself. So they give it only what is proved.
        if facts.is_test && !functions.iter().any(|(function, _)| self.tracker.header(function.file).is_test) {
            return true;
        }
        !(is_callee_open || is_any_open)
    }

    /// The function that gets the arguments when a value is called, and how many of them are its receiver.
    fn receiving_function(&mut self, callee: &Value<'a>) -> Option<(DefId, u8)> {
        if let Value::Class(instance) = callee {
            let constructors = self.constructors(instance)?;
            return Some((self.run_by_calling(&constructors)?, 0));
        }
        let function = self.run_by_calling(callee)?;
        match callee {
            Value::Named(named) => Some((function, self.explicit_receivers(named, &named.choices[0]) as u8)),
            _ if self.kind(function).is_type() => {
                self.receiving_function(&Value::Class(Value::instance(function).into()))
            }
            _ => Some((function, 0)),
        }
    }

    fn give_argument(&mut self, function: DefId, receivers: u8, passed: Passed, value: &Value<'a>, given: &mut Given) {
        let (passed, name) = match passed {
            Passed::As(name) => (passed, Some(name)),
            Passed::At(position) => {
                let Some(position) = position.checked_sub(receivers) else { return };
                let parameters = &self.decl(function).parameters;
                let rest = parameters.iter().position(|parameter| parameter.variadic && !parameter.takes_any_name);
                let position = usize::from(position).min(rest.unwrap_or(usize::MAX));
                let name =
                    parameters.get(position).map(|parameter| &self.tracker.tables(function.file)[parameter.name]);
                (Passed::At(position as u8), name)
            }
        };
        self.put(Slot::Argument(function, passed), value, given);
        if let Some(name) = name {
            self.put(Slot::Namesakes(function.file, name), value, given);
        }
    }

    fn give_stored(&mut self, place: ExprId, stored: ExprId, given: &mut Given) -> bool {
        let value = self.value(self.file, stored);
        let is_literal = self.is_literal(stored);
        let is_value_final = is_literal || self.is_settled(&value);
        let Expr::Member { of, name, want } = self.facts[place] else {
            if let Value::Named(variable) = self.meaning(self.file, place, Want::Value) {
                self.put(
                    Slot::Member(self.parent(variable.first()), self.tracker.name(variable.first())),
                    &value,
                    given,
                );
            }
            return is_value_final;
        };
        let (name, holder, mut is_declared) = (&self.facts[name], self.value(self.file, of), false);
        for owner in holder.options().iter().filter_map(owner_of_members) {
            // A base that declares the member reads it too.
            let layers = self.mro(owner);
            let declaring = layers.layers.iter().map(|layer| layer.scope);
            let mut declaring: Vec<_> =
                declaring.filter(|&scope| !self.tracker.bindings(scope, name).is_empty()).collect();
            is_declared |= !declaring.is_empty();
            if declaring.is_empty() {
                declaring.push(owner);
            }
            for scope in declaring {
                self.put(Slot::Member(scope, name), &value, given);
            }
        }
        if want != Want::Callable && !matches!(value, Value::Outside(facts::CONTENTS, _)) {
            self.put(Slot::AnyMember(name), &value, given);
            if !is_declared {
                self.put(Slot::UndeclaredMember(name), &value, given);
            }
        }
        is_value_final && (is_literal || self.is_settled(&holder))
    }
}

/// The type, module or function whose slots hold the members of a value.
pub(super) fn owner_of_members(value: &Value) -> Option<DefId> {
    match value {
        Value::Class(instance) => instance.type_def(),
        Value::Scope(module) => Some(*module),
        Value::Named(function) => Some(function.first()),
        _ => value.type_def(),
    }
}
