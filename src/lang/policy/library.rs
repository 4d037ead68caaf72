//! What the standard library's containers and wrappers return, so that a chain of calls keeps its type.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

/// Rows of (types, members, result), each list separated by spaces. The type `*` is any other.
///
/// A member is a method's name, the symbol of an `Operator`, `fn` (the parameters of a closure that is given to any
/// method) or `fn:name` (to that method). A result is a `Template`, such as `Option<0>`.
pub type LibraryRows = &'static [(&'static str, &'static str, &'static str)];

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Element,
    Index,
    Unwrap,
    Failure,
    Await,
    Dereference,
    Call,
}

impl Operator {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Element => "for",
            Self::Index => "[]",
            Self::Unwrap => "?",
            Self::Failure => "!",
            Self::Await => "await",
            Self::Dereference => "*",
            Self::Call => "()",
        }
    }
}

/// A type with slots, which each call fills from its receiver and its first argument.
pub enum Template {
    Type(&'static str, Vec<Template>),
    Tuple(Vec<Template>),
    Unknown,
    Receiver,
    ReceiverTypeArgument(usize),
    Argument,
    ClosureResult,
    ElementOf(&'static Template),
}

impl Template {
    /// Reads one template from the front of the text.
    fn parse(text: &mut &'static str) -> Self {
        let (word, rest) = text.split_at(text.find(['<', '(', ',', '>', ')']).unwrap_or(text.len()));
        *text = rest;
        let mut parts = Vec::new();
        if text.starts_with(['<', '(']) {
            while let Some(rest) = text.strip_prefix(['<', '(', ',']) {
                *text = rest;
                parts.push(Self::parse(text));
            }
            *text = text.get(1..).unwrap_or("");
        }
        match word {
            "" => Self::Tuple(parts),
            "_" => Self::Unknown,
            "s" => Self::Receiver,
            "0" => Self::ReceiverTypeArgument(0),
            "1" => Self::ReceiverTypeArgument(1),
            "a" => Self::Argument,
            "e" => Self::ElementOf(&Self::Argument),
            "r" => Self::ClosureResult,
            "u" => Self::ElementOf(&Self::ClosureResult),
            name => Self::Type(name, parts),
        }
    }
}

pub struct Library {
    rows: LibraryRows,
    index: OnceLock<FxHashMap<(&'static str, &'static str), &'static Template>>,
}

impl Library {
    pub(super) const fn new(rows: LibraryRows) -> Self {
        Self { rows, index: OnceLock::new() }
    }

    pub fn member(&self, owner: &str, member: &str) -> Option<&'static Template> {
        self.index().get(&(owner, member)).copied()
    }

    /// The library's own copy of a type's name, if values can be taken out of that type.
    pub fn container(&self, name: &str) -> Option<&'static str> {
        self.operator(name, Operator::Element).or(self.operator(name, Operator::Index))?;
        self.rows.iter().flat_map(|(owners, ..)| owners.split(' ')).find(|owner| *owner == name)
    }

    fn index(&self) -> &FxHashMap<(&'static str, &'static str), &'static Template> {
        self.index.get_or_init(|| {
            let mut index = FxHashMap::default();
            for &(owners, members, mut result) in self.rows {
                let template: &Template = Box::leak(Box::new(Template::parse(&mut result)));
                for owner in owners.split(' ') {
                    index.extend(members.split(' ').map(|member| ((owner, member), template)));
                }
            }
            index
        })
    }

    pub fn member_of_any_type(&self, member: &str) -> Option<&'static Template> {
        self.member("*", member)
    }

    pub fn operator(&self, owner: &str, operator: Operator) -> Option<&'static Template> {
        self.member(owner, operator.symbol())
    }

    /// The parameters, as a tuple, of a closure that is given to a method.
    pub fn closure_parameters(&self, owner: &str, method: &str) -> Option<&'static Template> {
        self.member(owner, &format!("fn:{method}")).or_else(|| self.member(owner, "fn"))
    }
}
