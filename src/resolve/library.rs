//! Results of calls that leave the repository.
//!
//! The language's `Library` lists the containers and wrappers that hand back what was put into them. Any other outside
//! function gives an outside value, unless it was given one of the repository's values and so may return that.

use super::Resolver;
use super::calls::Arguments;
use super::value::{Value, Values};
use crate::lang::names;
use crate::lang::policy::{Operator, Template};
use crate::model::facts::Projection;

impl<'a> Resolver<'a> {
    pub fn library_operator(&mut self, of: &Value<'a>, operator: Operator) -> Option<Value<'a>> {
        let Value::Outside(owner, _) = of else { return None };
        if let Some(template) = self.policy.library.operator(owner, operator) {
            return Some(self.fill(template, of, Arguments::None));
        }
        let pointee = self.policy.library.operator(owner, Operator::Dereference)?;
        let target = self.fill(pointee, of, Arguments::None);
        self.library_operator(&target, operator)
    }

    pub fn library_call(&mut self, receiver: &Value<'a>, name: &'a str, arguments: Arguments<'_, 'a>) -> Value<'a> {
        let library = &self.policy.library;
        let (owner, receiver) = match *receiver {
            Value::Foreign(owner) | Value::Unbound(owner) => {
                if library.member(owner, name).is_none() && !names::is_type_name(owner) {
                    return self.library_function(name, arguments);
                }
                (owner, Value::Outside(owner, Values::default()))
            }
            Value::Outside(owner, _) => (owner, receiver.clone()),
            _ => ("", receiver.clone()),
        };
        match library.member(owner, name).or_else(|| library.member_of_any_type(name)) {
            Some(template) => self.fill(template, &receiver, arguments),
            None if receiver.is_plainly_outside() && library.operator(owner, Operator::Element).is_none() => {
                self.unlisted(arguments)
            }
            None => Value::Unknown,
        }
    }

    pub fn library_function(&mut self, name: &'a str, arguments: Arguments<'_, 'a>) -> Value<'a> {
        match self.policy.library.operator(name, Operator::Call) {
            Some(template) => self.fill(template, &Value::Unknown, arguments),
            None => self.unlisted(arguments),
        }
    }

    fn unlisted(&mut self, arguments: Arguments<'_, 'a>) -> Value<'a> {
        if self.is_inferring && matches!(arguments, Arguments::Written(_, list) if list.len > 0) {
            return self.wrapped_function(arguments).unwrap_or_default();
        }
        let is_outside = self.argument_values(arguments).iter().all(Value::is_plainly_outside);
        if is_outside { Value::opaque() } else { Value::Unknown }
    }

    /// The signature of a closure that is given to a method of a standard type.
    pub fn library_closure(&mut self, owner: &str, receiver: &Value<'a>, method: &str) -> Option<Values<'a>> {
        let template = self.policy.library.closure_parameters(owner, method)?;
        let parameters = self.fill(template, receiver, Arguments::None);
        Some(parameters.parts().iter().cloned().chain([Value::Unknown]).collect())
    }

    /// Fills a template's slots from a call's receiver and arguments.
    fn fill(&mut self, template: &Template, receiver: &Value<'a>, arguments: Arguments<'_, 'a>) -> Value<'a> {
        let mut fill_all = |parts: &[Template]| parts.iter().map(|part| self.fill(part, receiver, arguments)).collect();
        match template {
            Template::Type(name, parts) => Value::Outside(name, fill_all(parts)),
            Template::Tuple(parts) => Value::Tuple(fill_all(parts)),
            Template::Unknown => Value::Unknown,
            Template::Receiver => receiver.clone(),
            Template::ReceiverTypeArgument(position) => match receiver.part(*position) {
                Value::Null => Value::Unknown,
                part => part,
            },
            Template::Argument => self.argument_values(arguments).first().cloned().unwrap_or(Value::Unknown),
            Template::ClosureResult => {
                let closure = self.fill(&Template::Argument, receiver, arguments);
                self.invoke(closure, Arguments::One(&receiver.part(0)))
            }
            Template::ElementOf(inner) => {
                let container = self.fill(inner, receiver, arguments);
                self.project(&container, Projection::Element)
            }
        }
    }
}
