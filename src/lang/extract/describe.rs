//! The plain data in which a language describes a declaration, a function or a type. A language says *where* the parts
//! are in the syntax; the engine declares them, opens their scopes and walks them, in one order for all languages.

use std::borrow::Cow;

use crate::lang::prelude::*;

/// Lowers what a description cannot say. It is given the declaration being lowered, and its node.
pub type Step = fn(&mut Extractor, DeclId, Syn);
pub const NO_STEP: Step = |_, _, _| {};

/// A type parameter's name and bound.
pub type Generic<'s> = (Syn<'s>, Option<Syn<'s>>);

/// How other code finds a declaration.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    /// By its name. A constructor is also listed among its class's constructors.
    ByName,
    /// Only in the list of its class's constructors.
    AsConstructor,
    Never,
}

/// A symbol, apart from what is inside it.
pub struct Declaration<'s> {
    pub kind: SymbolKind,
    pub name: Cow<'s, str>,
    /// Where the name is written.
    pub at: Syn<'s>,
    pub whole: Syn<'s>,
    /// The name that the resolver knows an extension by, if that is not the name shown.
    pub filed_as: Option<&'s str>,
    /// Its container, if that is not the one where it is written.
    pub parent: Option<DeclId>,
    pub visibility: Visibility,
    pub found: Found,
    pub traits: facts::Traits,
    pub test: Option<TestPart>,
    /// The node before which its signature ends, if that is not the field `body`.
    pub signature_end: Option<Syn<'s>>,
    pub reads_attributes: bool,
    /// It is one symbol with the bodiless signatures of its name just above it.
    pub joins_signatures: bool,
}

impl Extractor<'_> {
    /// The usual description of a node that has a `name` field.
    pub fn describe<'s>(&self, kind: SymbolKind, whole: Syn<'s>) -> Option<Declaration<'s>> {
        let at = whole.field("name")?;
        Some(self.describe_as(kind, at.unquoted(), at, whole))
    }

    pub fn describe_as<'s>(&self, kind: SymbolKind, name: &'s str, at: Syn<'s>, whole: Syn<'s>) -> Declaration<'s> {
        Declaration {
            kind,
            name: name.into(),
            at,
            whole,
            filed_as: None,
            parent: None,
            visibility: (self.language.lowering.visibility)(self, whole),
            found: Found::ByName,
            traits: facts::Traits::default(),
            test: None,
            signature_end: None,
            reads_attributes: true,
            joins_signatures: false,
        }
    }
}

/// What is inside a function, a closure or a function type, in the order in which it is lowered.
pub struct Function<'s> {
    pub node: Syn<'s>,
    /// The name by which a function expression can call itself.
    pub own_name: Option<Syn<'s>>,
    pub generics: Vec<Generic<'s>>,
    pub before_parameters: Step,
    pub parameters: Vec<Parameter<'s>>,
    pub result: Option<Syn<'s>>,
    pub before_body: Step,
    pub body: Body<'s>,
}

impl<'s> Function<'s> {
    /// The usual description: the fields `return_type` and `body`, and nothing else.
    pub fn of(node: Syn<'s>) -> Self {
        Self {
            node,
            own_name: None,
            generics: Vec::new(),
            before_parameters: NO_STEP,
            parameters: Vec::new(),
            result: node.field("return_type"),
            before_body: NO_STEP,
            body: Body::of(node.inside("body")),
        }
    }

    /// A block that takes nothing, and runs its children.
    pub fn block(node: Syn<'s>) -> Self {
        Self { result: None, body: Body::of(node.children()), ..Self::of(node) }
    }
}

#[derive(Default)]
pub struct Body<'s> {
    pub statements: Vec<Syn<'s>>,
    /// An expression after the statements, whose value is returned.
    pub returned: Option<Syn<'s>>,
}

impl<'s> Body<'s> {
    pub fn of(statements: impl IntoIterator<Item = Syn<'s>>) -> Self {
        Self { statements: statements.into_iter().collect(), returned: None }
    }

    /// Statements of which the last gives the result.
    pub fn returning_last(statements: impl IntoIterator<Item = Syn<'s>>) -> Self {
        let mut statements: Vec<Syn> = statements.into_iter().collect();
        Self { returned: statements.pop(), statements }
    }

    /// The statements of a node of the kind `block`. Any other node is an expression that gives the result.
    pub fn block_or_expression(body: Option<Syn<'s>>, block: &str) -> Self {
        match body {
            Some(body) if body.is(block) => Self::of(body.children()),
            _ => Self::returning_last(body),
        }
    }
}

/// Which of a call's arguments a parameter takes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Takes {
    #[default]
    One,
    /// All that remain, in a collection of the named type. The written type is that of each.
    Rest(&'static str),
    /// All that remain. The written type is that of the collection.
    RestAsWritten,
    /// None that can be counted, so it is only a local variable.
    Nothing,
    /// The block that is written after the brackets, which is not counted either.
    Block,
}

#[derive(Default)]
pub struct Parameter<'s> {
    pub name: &'s str,
    /// The name that callers know it by, if that is another.
    pub label: Option<&'s str>,
    /// What takes the argument apart. Without one, `name` is bound to the whole.
    pub pattern: Option<Syn<'s>>,
    pub written: Option<Syn<'s>>,
    pub default: Option<Syn<'s>>,
    pub is_optional: bool,
    pub takes: Takes,
    /// The arguments that remain for it are those passed by name.
    pub takes_any_name: bool,
    /// The name of a field of the enclosing class, which the parameter also declares.
    pub field: Option<Syn<'s>>,
}

impl<'s> Parameter<'s> {
    pub fn named(name: &'s str, written: Option<Syn<'s>>, default: Option<Syn<'s>>) -> Self {
        Self { name, written, default, is_optional: default.is_some(), ..Self::default() }
    }

    pub fn pattern(pattern: Option<Syn<'s>>, written: Option<Syn<'s>>) -> Self {
        Self { name: pattern.map_or("", Syn::text), pattern, written, ..Self::default() }
    }

    pub fn rest(name: &'s str, written: Option<Syn<'s>>, collection: &'static str) -> Self {
        Self { name, written, takes: Takes::Rest(collection), ..Self::default() }
    }
}

/// A class, interface, enum, alias or extension, in the order in which it is lowered.
pub struct Class<'s> {
    pub declaration: Declaration<'s>,
    pub generics: Vec<Generic<'s>>,
    /// Runs where the type parameters are in scope, and the members are not.
    pub header: Step,
    pub supertypes: Vec<Syn<'s>>,
    /// The type that an alias stands for, or that an extension adds to.
    pub target: Option<Syn<'s>>,
    pub before_members: Step,
    pub members: Vec<Syn<'s>>,
    pub after_members: Step,
}

impl<'s> Class<'s> {
    /// The usual description, whose members are in the field `body`.
    pub fn of(declaration: Declaration<'s>, generics: Vec<Generic<'s>>) -> Self {
        Self {
            members: declaration.whole.inside("body").collect(),
            declaration,
            generics,
            header: NO_STEP,
            supertypes: Vec::new(),
            target: None,
            before_members: NO_STEP,
            after_members: NO_STEP,
        }
    }

    pub fn alias(declaration: Declaration<'s>, generics: Vec<Generic<'s>>, target: Option<Syn<'s>>) -> Self {
        Self { target, ..Self::of(Declaration { reads_attributes: false, ..declaration }, generics) }
    }
}
