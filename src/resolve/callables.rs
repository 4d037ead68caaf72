//! What runs when a value is called: the function that a variable holds, or the call operator of an object.

use super::Resolver;
use super::calls::Arguments;
use super::links::Target;
use super::value::{DefId, Value};
use crate::lang::policy::{Brackets, Operator};
use crate::model::SymbolKind;
use crate::model::facts::{DeclId, Expr, Reference, Usage, Variables, Want};

impl<'a> Resolver<'a> {
    /// The function or class that a value is, or the method that calling it runs.
    pub fn run_by_calling(&mut self, value: &Value<'a>) -> Option<DefId> {
        let named = match value {
            Value::Class(instance) => return instance.type_def().filter(|&class| !self.kind(class).is_hidden()),
            Value::Scope(module) => {
                let whole = self.whole_export(*module)?;
                let whole = self.value_behind(whole);
                return self.deeper(|resolver| resolver.run_by_calling(&whole));
            }
            Value::Instance(def, _) | Value::This(def) => {
                &self.declared_member(*def, value, self.policy.operator_method(Operator::Call)?, Want::Callable)?
            }
            other => other,
        };
        let Value::Named(named) = named else { return None };
        match self.likeliest(named, false)[..] {
            [only] if named.is_certain && self.kind(only.def).is_callable() => Some(only.def),
            _ => None,
        }
    }

    /// The code that a reference surely leads on to, past the variable that it names: a function under a second name,
    /// or an object's call operator.
    pub fn proved_function_behind(&mut self, reference: &Reference, target: &Target) -> Option<DefId> {
        let variable = match *target {
            Target::Symbols { proved: Some(def), .. } if self.kind(def).is_data() => Some(def),
            Target::Nameless => None,
            _ => return None,
        };
        let variable = variable.filter(|&def| {
            let (scope, name) = (self.parent(def), self.tracker.name(def));
            self.language.is_dynamic() && scope.decl == DeclId::FILE && self.tracker.bindings(scope, name).len() == 1
        });
        let arguments =
            if let Expr::Call { arguments, .. } = self.facts[reference.expr] { Some(arguments) } else { None };
        if arguments.is_none() && (variable.is_none() || !(reference.usage.runs_it() || reference.usage == Usage::Read))
        {
            return None;
        }
        let held = self.value(self.file, self.facts.callee_of(reference.expr));
        let Some(class) = held.type_def() else {
            // A second name for another file's function hides that file, so a user of the name does not depend on it.
            return self.run_by_calling(&held).filter(|function| Some(function.file) == variable.map(|def| def.file));
        };
        let operator =
            self.declared_member(class, &held, self.policy.operator_method(Operator::Call)?, Want::Callable)?;
        let Value::Named(operator) = operator else { return None };
        match self.choose_overload(&operator, false, Arguments::Written(self.file, arguments?))[..] {
            [only] if self.kind(only.def).is_callable() => Some(only.def),
            _ => None,
        }
    }

    /// The variable in whose first value a function or class is named, as in a dispatch table.
    pub fn table_around(&self, reference: &Reference, named: DefId, variables: &Variables) -> Option<DefId> {
        let (facts, kind) = (self.facts, self.kind(named));
        let variable = variables.around(reference.line)?;
        let is_value = matches!(
            facts[reference.expr],
            Expr::Name { want: Want::Value, .. } | Expr::Member { want: Want::Value, .. }
        );
        let is_class_entry =
            kind == SymbolKind::Class && is_value && self.language.is_dynamic() && reference.from == DeclId::FILE;
        let is_function = matches!(kind, SymbolKind::Function | SymbolKind::Method)
            && self.policy.calls.brackets == Brackets::Required;
        let is_inside = self.node(self.own(facts[variable].parent)) == self.node(self.own(reference.from));
        (reference.usage == Usage::Read && is_inside && (is_function || is_class_entry)).then(|| self.own(variable))
    }
}
