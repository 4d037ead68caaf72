//! What parameters and members get from the slots.
//!
//! The slots that belong to a declaration come first. Only if they are empty does a slot that goes by a name stand in,
//! and then only if its values are few.

use super::giving::owner_of_members;
use super::slots::{DOUBT, Passed, Slot};
use crate::lang::policy::Operator;
use crate::model::facts::{ANY_MEMBER, CONTENTS, DELEGATES, Expr, ExprId, NO_POSITION, Want};
use crate::model::{FileId, SymbolKind};
use crate::resolve::Resolver;
use crate::resolve::calls::Arguments;
use crate::resolve::lookup::Access;
use crate::resolve::value::{DefId, Value};

/// A callback's parameters beyond these are not inferred.
const CALLBACK_PARAMETERS: u8 = 3;
/// A slot that goes by a name says nothing if its values are of more unrelated types than this.
const MOST_FAMILIES: usize = 4;

/// The union of what is known among some values.
fn known<'a>(values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
    let without_unknown = |value: Value<'a>| match &value {
        Value::Either(options) if options.iter().any(Value::is_unknown) => {
            Value::either(options.iter().filter(|option| !option.is_unknown()).cloned())
        }
        _ => value,
    };
    match Value::either(values.into_iter().filter(|value| !value.is_unknown()).map(without_unknown)) {
        Value::Null => Value::Unknown,
        value => value,
    }
}

impl<'a> Resolver<'a> {
    /// Whether a value is known well enough that slots are not asked about it.
    pub fn is_settled(&self, value: &Value<'a>) -> bool {
        match value {
            Value::Unknown | Value::Missing | Value::Null | Value::Outside("", _) | Value::Closure(_) => false,
            Value::Outside(name, parts) if parts.is_empty() => {
                self.policy.library.operator(name, Operator::Index).is_none()
            }
            // An object literal may serve as a map.
            Value::Instance(def, _) => self.kind(*def) != SymbolKind::Anonymous,
            Value::Outside(..) | Value::Either(_) | Value::Tuple(_) | Value::Class(_) => {
                value.parts().iter().all(|part| self.is_settled(part))
            }
            _ => true,
        }
    }

    /// Evaluates an expression that means more to inference than to the resolver.
    pub fn infer_expression(&mut self, file: FileId, expr: Expr) -> Value<'a> {
        let facts = self.tracker.tables(file);
        match expr {
            Expr::Spread(value) => self.value(file, value),
            Expr::Hinted { proved, likely } => match (self.value(file, proved), self.value(file, likely)) {
                (proved, Value::Foreign(_) | Value::Unbound(_)) => proved,
                (proved, likely) => known([proved, likely]),
            },
            Expr::Typed { declared, origin } => {
                let declared = self.value(file, declared);
                let is_table = matches!(facts[origin], Expr::Builtin { .. } | Expr::Instance { .. });
                if is_table || !self.is_settled(&declared) {
                    known([declared, self.value(file, origin)])
                } else {
                    declared
                }
            }
            Expr::Parameter { declared: written, function, name, position } => {
                let (declared, function, name) =
                    (self.value(file, written), DefId { file, decl: function }, &facts[name]);
                let is_typed = self.is_settled(&declared);
                if is_typed && !facts.is_hinted(written) {
                    return declared;
                }
                let passed = known([declared, self.passed_to(function, name, position)]);
                let is_ours = |option: &Value| owner_of_members(option).is_some() || !option.parts().is_empty();
                if is_typed || name.is_empty() || passed.options().iter().any(is_ours) {
                    return passed;
                }
                known([passed, self.passed_to_namesakes(function, name, position)])
            }
            Expr::Suggested { class } => {
                self.slots_read |= DOUBT;
                let meaning = self.meaning(file, class, Want::Type);
                let is_out_of_scope = meaning == Value::Missing || self.starts_unbound(file, class);
                let instance = self.instantiate(meaning, Default::default());
                let Some(name) = facts.written_name(class).filter(|_| is_out_of_scope && instance.type_def().is_none())
                else {
                    return instance;
                };
                match self.read(Slot::Class(name)) {
                    only @ Value::Instance(..) => only,
                    _ => instance,
                }
            }
            _ => Value::Unknown,
        }
    }

    /// Whether the first name of a dotted one is not in scope.
    fn starts_unbound(&mut self, file: FileId, mut path: ExprId) -> bool {
        while let Expr::Member { of, .. } = self.tracker.tables(file)[path] {
            path = of;
        }
        matches!(self.meaning(file, path, Want::Type), Value::Unbound(_))
    }

    fn passed_to(&mut self, function: DefId, name: &'a str, position: u8) -> Value<'a> {
        let mut values = vec![self.read(Slot::Argument(function, Passed::As(name)))];
        if position != NO_POSITION {
            values.push(self.read(Slot::Argument(function, Passed::At(position))));
            // A call of a method may run any override of it.
            for base in self.overridden(function) {
                let Some(inherited) = self.decl(base).parameters.get(usize::from(position)) else { continue };
                if self.kind(base) != SymbolKind::Constructor || &self.tracker.tables(base.file)[inherited.name] == name
                {
                    values.extend([
                        self.value(base.file, inherited.value),
                        self.read(Slot::Argument(base, Passed::At(position))),
                    ]);
                }
            }
        }
        known(values)
    }

    fn passed_to_namesakes(&mut self, function: DefId, name: &'a str, position: u8) -> Value<'a> {
        let method = self.tracker.name(function);
        let loose = [Passed::At(position), Passed::As(name)].map(|passed| Slot::LooseArgument(method, passed));
        let mut values =
            loose.into_iter().chain([Slot::Namesakes(function.file, name)]).map(|slot| self.read_loosely(slot));
        values.find(|value| !value.is_unknown()).unwrap_or_default()
    }

    /// The values of a slot that goes by a name, unless the name is used for many unrelated things. They are too weak
    /// to be handed on, so they count only after the last round.
    fn read_loosely(&mut self, slot: Slot) -> Value<'a> {
        if !self.is_linking() {
            return Value::Unknown;
        }
        let value = self.read(slot);
        let mut families = Vec::new();
        for option in value.options().iter().filter(|_| value.options().len() > MOST_FAMILIES) {
            let root = owner_of_members(option).and_then(|def| Some(self.mro(def).layers.last()?.scope));
            if !families.contains(&root) {
                families.push(root);
            }
            if families.len() > MOST_FAMILIES {
                return Value::Unknown;
            }
        }
        let value = known([value]);
        self.slots_read |= if value.is_unknown() { 0 } else { DOUBT };
        value
    }

    /// The methods of the same name in the supertypes of a method's type, nearest first.
    pub(super) fn overridden(&mut self, method: DefId) -> Vec<DefId> {
        let (owner, name) = (self.parent(method), self.tracker.name(method));
        if !self.kind(owner).has_members() {
            return Vec::new();
        }
        let owner = self.extended_type(owner).unwrap_or(owner);
        let layers = self.mro(owner);
        let found: Vec<_> = layers
            .layers
            .iter()
            .filter_map(|layer| self.binding(layer.scope, name, Want::Callable, Access::ByName))
            .collect();
        found.iter().filter_map(|member| self.run_by_calling(member)).filter(|&base| base != method).collect()
    }

    /// A variable's value or a function's result: what is declared, what its file has inferred, and what is stored in it.
    pub fn with_inferred_values(&mut self, def: DefId, declared: Value<'a>) -> Value<'a> {
        if !self.is_inferring || self.is_settled(&declared) {
            return declared;
        }
        let (decl, mut values) = (self.decl(def), vec![declared]);
        if decl.kind.is_callable() && def.file != self.file && !matches!(decl.value, ExprId::UNKNOWN | ExprId::NULL) {
            values.push(self.read(Slot::Result(def)));
        }
        // Code may add to the container that a getter returns.
        if !decl.kind.is_callable()
            || (decl.parameters.is_empty() && decl.traits.has_receiver && decl.value != ExprId::NULL)
        {
            values.push(self.read(Slot::Member(self.parent(def), self.tracker.name(def))));
        }
        known(values)
    }

    /// A member of each value that may be the receiver.
    pub fn infer_member(&mut self, of: &Value<'a>, name: &'a str, want: Want) -> Value<'a> {
        let of = known([self.value_behind(of.clone())]);
        if of.is_unknown() && want != Want::Callable {
            return self.read_loosely(Slot::AnyMember(name));
        }
        let mut members: Vec<_> = of.options().iter().map(|option| self.member_of_option(option, name, want)).collect();
        // The code would not run for a standard type, which lacks the member.
        let is_ours = |member: &Value| member.options().iter().any(|option| owner_of_members(option).is_some());
        if members.len() > 1 && members.iter().any(is_ours) && !self.policy.is_standard(name) {
            members.retain(|member| !matches!(member, Value::LibraryMethod(..) | Value::Outside("", _)));
        }
        known(members)
    }

    fn member_of_option(&mut self, of: &Value<'a>, name: &'a str, want: Want) -> Value<'a> {
        let declared = self.member(of, name, want);
        let is_open =
            !declared.is_named() && (!self.is_settled(&declared) || matches!(declared, Value::LibraryMethod(..)));
        let Some(owner) = owner_of_members(of).filter(|_| is_open) else { return declared };
        let scopes: Vec<DefId> = self.mro(owner).layers.iter().map(|layer| layer.scope).collect();
        let stored = known(scopes.iter().map(|&scope| self.read(Slot::Member(scope, name))).collect::<Vec<_>>());
        // That something is put into a member does not say what the member is.
        let is_told = |value: &Value| {
            value.options().iter().any(|option| !option.is_unknown() && !matches!(option, Value::Outside(CONTENTS, _)))
        };
        let mut found = stored;
        if !is_told(&found) {
            found = known([found, self.deeper(|resolver| resolver.member_of_delegates(&scopes, name, want))]);
        }
        if !is_told(&found) && declared.is_unknown() && self.kind(owner).is_type() {
            found = known([found, self.member_of_subtypes(of, owner, name, want)]);
            if !is_told(&found) {
                // A function that is found by its name alone is only a guess.
                let elsewhere = self.read_loosely(Slot::UndeclaredMember(name));
                found = known(elsewhere.options().iter().filter(|option| !option.is_named()).cloned().chain([found]));
            }
        }
        match (found, declared) {
            (Value::Unknown, declared) => declared,
            (found, Value::LibraryMethod(..)) => found,
            (found, declared) => known([declared, found]),
        }
    }

    fn member_of_delegates(&mut self, scopes: &[DefId], name: &'a str, want: Want) -> Value<'a> {
        for &scope in scopes {
            for binding in self.tracker.bindings(scope, DELEGATES) {
                let delegate =
                    known([self.value(scope.file, binding.value), self.read(Slot::Member(scope, DELEGATES))]);
                let members = delegate.options().iter().map(|option| self.member(option, name, want));
                let found = known(members.filter(Value::is_named).collect::<Vec<_>>());
                if !found.is_unknown() {
                    return found;
                }
            }
        }
        Value::Unknown
    }

    /// A base or a mixin may use what only the types that derive from it declare.
    fn member_of_subtypes(&mut self, of: &Value<'a>, base: DefId, name: &'a str, want: Want) -> Value<'a> {
        let instance = if let Value::Class(instance) = of { instance } else { of };
        if !matches!(instance, Value::This(_)) && !self.is_linking() {
            return Value::Unknown;
        }
        let subtypes = self.read(Slot::Subtypes(base));
        let mut members = Vec::new();
        for subtype in subtypes.options().iter().filter(|subtype| !subtype.is_unknown()) {
            let subtype =
                if matches!(of, Value::Class(_)) { Value::Class(subtype.clone().into()) } else { subtype.clone() };
            members.extend(Some(self.member(&subtype, name, want)).filter(Value::is_named));
        }
        known(members)
    }

    /// What a subscript or a loop may take out of an object that serves as a table.
    pub fn any_member(&mut self, of: &Value<'a>, operator: Operator) -> Option<Value<'a>> {
        let owner = owner_of_members(of)
            .filter(|_| self.is_inferring && matches!(operator, Operator::Index | Operator::Element))?;
        let mut values = Vec::new();
        for layer in &self.mro(owner).layers {
            if let Some(listed) = self.binding(layer.scope, ANY_MEMBER, Want::Value, Access::ByName) {
                values.extend([self.value_behind(listed), self.read(Slot::Member(layer.scope, ANY_MEMBER))]);
            }
        }
        (!values.is_empty()).then(|| known(values))
    }

    /// A function from outside that is given one of the repository's probably returns a wrapper of it.
    pub fn wrapped_function(&mut self, arguments: Arguments<'_, 'a>) -> Option<Value<'a>> {
        let (true, Arguments::Written(file, list)) = (self.is_inferring, arguments) else { return None };
        let facts = self.tracker.tables(file);
        let may_be_function = |&&first: &&ExprId| {
            !matches!(
                facts[facts.unwrapped(first)],
                Expr::Builtin { .. } | Expr::Parameter { .. } | Expr::Project { .. }
            )
        };
        let first = self.value(file, *facts.list(list).first().filter(may_be_function)?);
        first.is_named().then_some(first)
    }

    /// The signature of a closure that a function takes at this position, from how the function calls it.
    pub fn callback_signature(&mut self, callee: &Value<'a>, position: usize) -> Option<Value<'a>> {
        let function = if self.is_inferring { self.run_by_calling(callee)? } else { return None };
        let parameters =
            (0..CALLBACK_PARAMETERS).map(|at| self.read(Slot::CallbackArgument(function, position as u8, at)));
        Some(Value::Closure(parameters.chain([Value::Unknown]).collect()))
    }
}
