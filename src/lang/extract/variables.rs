//! Variables, fields and constants. Inside a function they are locals; anywhere else they are symbols.

use crate::lang::prelude::*;

impl Extractor<'_> {
    /// Declares a variable or field whose type is declared, or else is that of its first value.
    pub fn initialised(&mut self, name: Option<Syn>, declared: Option<ExprId>, initial: Option<Syn>) -> Option<DeclId> {
        let visibility = self.visibility;
        let value = initial.map(|initial| self.value_as(Some(initial), declared.unwrap_or_default()));
        let held = self.typed(declared.or(value).unwrap_or_default(), value.unwrap_or_default());
        self.visibility = visibility;
        self.variable(name?, held, Local::Typed)
    }

    /// Declares a variable, field or constant, as its place makes it.
    pub fn variable(&mut self, name: Syn, value: ExprId, kind: Local) -> Option<DeclId> {
        let Some(container) = self.container() else {
            self.local(name.text(), value, kind);
            return None;
        };
        let symbol_kind = match self.facts[container].kind.has_members() {
            _ if is_constant_name(name.text()) => SymbolKind::Constant,
            true => SymbolKind::Field,
            false => SymbolKind::Variable,
        };
        (name.text() != "_").then(|| self.datum(container, symbol_kind, name, value, kind == Local::Typed))
    }

    /// Declares a field or variable of `container`, or adds a value to the one of that name.
    pub fn datum(&mut self, container: DeclId, kind: SymbolKind, name: Syn, value: ExprId, is_typed: bool) -> DeclId {
        let name_id = self.intern(name.unquoted());
        let decl = match self.data.get(&(container, name_id)) {
            Some(&decl) if self.language.lowering.is_dynamic => decl,
            _ => {
                let decl = self.declare_in(container, kind, name.unquoted(), name, statement_around(name));
                self.bind_decl(container, decl, self.visibility);
                self.data.insert((container, name_id), decl);
                decl
            }
        };
        self.add_value(decl, value, is_typed);
        decl
    }

    /// Makes a variable own the references in the closures of its first value, as in a table of lambdas.
    pub(super) fn attribute_outer_closures(&mut self) {
        let is_variable = |kind| matches!(kind, SymbolKind::Variable | SymbolKind::Constant | SymbolKind::Field);
        let variables = facts::Variables::of(&self.facts, is_variable);
        for (references, line) in std::mem::take(&mut self.outer_closures) {
            let Some(variable) = variables.around(line) else { continue };
            let holder = self.facts.enclosing(variable).skip(1).find(|&decl| !self.facts[decl].kind.is_hidden());
            for reference in
                self.facts.references[references].iter_mut().filter(|reference| Some(reference.from) == holder)
            {
                reference.from = variable;
            }
        }
    }

    pub fn has_datum(&mut self, container: DeclId, name: &str) -> bool {
        let name = self.intern(name);
        self.data.contains_key(&(container, name))
    }

    /// Declares the field that a method assigns to, unless the class has declared it.
    pub fn assigned_field(&mut self, class: DeclId, name: Syn, value: ExprId, is_typed: bool) {
        let (known, outer) = (self.facts.decls.len(), std::mem::replace(&mut self.visibility, Visibility::Open));
        let field = self.datum(class, SymbolKind::Field, name, value, is_typed);
        self.visibility = outer;
        if field.index() >= known {
            self.decl(field).traits.implied = !is_typed;
        }
    }
}

/// The declaration that a name is the subject of. The kinds named here are those that grammars commonly use; where
/// they do not fit, a language calls `span`.
fn statement_around(name: Syn) -> Syn {
    const WRAPPERS: &str =
        "pattern expression_list variable_name pointer_declarator array_declarator attribute member_expression";
    let is_only = |node: Syn| node.parent().all(node.kind()).count() == 1;
    match name.ancestors().find(|node| !WRAPPERS.split(' ').any(|part| node.kind().contains(part))) {
        Some(node) if node.is("variable_declarator") && is_only(node) => node.parent(),
        Some(node) if !node.kind().starts_with("for_") => node,
        _ => name,
    }
}
