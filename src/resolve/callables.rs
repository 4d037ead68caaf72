//! What runs when a value is called: the function that a variable holds, or the call operator of an object.

use super::Resolver;
use super::links::Target;
use super::value::{DefId, Value};
use crate::lang::policy::Operator;
use crate::model::SymbolKind;
use crate::model::facts::{Expr, Reference, Usage, Want};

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
        let is_second_name = match *target {
            Target::Symbols { proved: Some(def), .. } if self.kind(def).is_data() => {
                self.language.is_dynamic() && self.kind(self.parent(def)) == SymbolKind::File
            }
            Target::Nameless => false,
            _ => return None,
        };
        let is_call = matches!(self.facts[reference.expr], Expr::Call { .. });
        if !(is_call || (is_second_name && (reference.usage.runs_it() || reference.usage == Usage::Read))) {
            return None;
        }
        let held = self.value(self.file, self.facts.callee_of(reference.expr));
        let is_object = held.type_def().is_some();
        if if is_object { is_call } else { is_second_name } { self.run_by_calling(&held) } else { None }
    }
}
