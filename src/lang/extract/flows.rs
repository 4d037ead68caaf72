//! What only inference reads: the ways in which values move, and hints of what an expression probably holds.
//! Nothing that is recorded here can make a resolved edge.

use crate::lang::prelude::*;

impl Extractor<'_> {
    pub fn hinted(&mut self, proved: ExprId, likely: ExprId) -> ExprId {
        if self.is_telling(likely) { self.push(Expr::Hinted { proved, likely }) } else { proved }
    }

    /// A value of which nothing is proved.
    pub fn likely(&mut self, likely: ExprId) -> ExprId {
        self.hinted(ExprId::UNKNOWN, likely)
    }

    /// Records a use of a symbol that only inference may link. Returns a value that probably is that symbol.
    pub fn likely_use(&mut self, symbol: ExprId, line: u32) -> ExprId {
        let likely = self.likely(symbol);
        self.refer(likely, line, Usage::Read)
    }

    /// Whether a value may be, or hold, one of the repository's.
    pub fn is_telling(&self, value: ExprId) -> bool {
        match self.facts[value] {
            Expr::Unknown | Expr::Null => false,
            Expr::Builtin { arguments, .. } => self.facts.list(arguments).iter().any(|&part| self.is_telling(part)),
            _ => self.language.lowering.is_dynamic,
        }
    }

    /// Whether a declared type says too little, as `any` and a bare `array` do.
    pub(super) fn is_vague(&self, declared: ExprId) -> bool {
        let is_plain = matches!(self.facts[declared], Expr::Builtin { arguments, .. } if arguments.len == 0);
        self.language.lowering.is_dynamic && !self.is_telling(declared) && !is_plain && declared != ExprId::NULL
    }

    /// Records that a value is stored in a member, in a variable that is not local, or in an element of something.
    pub fn stores(&mut self, place: ExprId, value: ExprId) {
        match self.facts[place] {
            _ if matches!(value, ExprId::UNKNOWN | ExprId::NULL) || !self.language.lowering.is_dynamic => {}
            Expr::Name { .. } | Expr::Member { .. } | Expr::Decl(_) => {
                self.facts.flows.push(Flow::Store { place, value })
            }
            Expr::Project { of, projection: Projection::Index } => self.fills(of, value),
            _ => {}
        }
    }

    /// Records that a value is put into a container.
    pub fn fills(&mut self, container: ExprId, value: ExprId) {
        const DEEPEST: usize = 3;
        let inner = |&value: &ExprId| match self.facts[value] {
            Expr::Builtin { arguments, .. } => self.facts.list(arguments).last().copied(),
            _ => None,
        };
        if std::iter::successors(Some(value), inner).nth(DEEPEST).is_none() && self.is_telling(value) {
            let contents = self.builtin(facts::CONTENTS, &[value]);
            self.also_holds(container, contents);
        }
    }

    /// Records that a variable or member holds another value beside its own.
    pub fn also_holds(&mut self, container: ExprId, contents: ExprId) {
        self.hint_local(container, contents);
        let place = self.facts.unwrapped(container);
        match self.facts[place] {
            // A getter, or a lookup such as `groups.get(key)`.
            Expr::Call { callee, arguments } if let Expr::Member { of, .. } = self.facts[callee] => {
                if arguments.len == 0 { self.stores(callee, contents) } else { self.fills(of, contents) }
            }
            _ => self.stores(place, contents),
        }
    }

    /// Records what a call puts into its receiver, if that is a container.
    pub(super) fn notice_filling(&mut self, callee: ExprId, arguments: List) {
        let (Expr::Member { of, name, .. }, Some(&last)) = (self.facts[callee], self.facts.list(arguments).last())
        else {
            return;
        };
        if is_among(&self.facts[name], self.language.lowering.adders) {
            self.fills(of, last);
        } else if is_among(&self.facts[name], self.language.lowering.mergers) && self.is_telling(last) {
            let each = self.project(last, Projection::Index);
            self.fills(of, each);
        }
    }

    /// Records a call that is not written as one.
    pub fn passes(&mut self, callee: ExprId, arguments: &[ExprId]) {
        if self.is_telling(callee) && !arguments.is_empty() {
            let arguments = self.list(arguments);
            self.facts.flows.push(Flow::Call { callee, arguments });
        }
    }

    /// The arguments of a call that has been lowered.
    pub fn arguments_of(&self, call: ExprId) -> Vec<ExprId> {
        match self.facts[call] {
            Expr::Call { arguments, .. } | Expr::Construct { arguments, .. } => self.facts.list(arguments).to_vec(),
            _ => Vec::new(),
        }
    }

    /// Notes that `test` has asked whether a local is of a class, or of one of several.
    pub fn tested_for(&mut self, test: Syn, used: ExprId, class: ExprId) {
        let classes = match self.facts[class] {
            Expr::Tuple(classes) => self.facts.list(classes).to_vec(),
            _ => vec![class],
        };
        let instances: Vec<_> = classes.into_iter().map(|class| self.push(Expr::Suggested { class })).collect();
        let likely = self.either(&instances);
        let end = |branch: Syn| Some(self.places.offset_of(branch.text())? + branch.text().len());
        self.narrow_local(used, likely, guarded_branch(test).and_then(end).unwrap_or(usize::MAX));
    }

    /// Notes that `delegate` probably answers for the members that a type lacks.
    pub fn delegates(&mut self, class: DeclId, delegate: ExprId) {
        self.bind_in(class, facts::DELEGATES, delegate, Visibility::Named);
    }

    /// A base class that a call makes probably has the members of the classes that the call names.
    pub fn made_base(&mut self, class: DeclId, call: ExprId) {
        for source in [self.facts.receiver_of(call)].into_iter().chain(self.arguments_of(call)) {
            if matches!(self.facts[source], Expr::Name { .. } | Expr::Member { .. } | Expr::Decl(_)) {
                let instance = self.instance(source, &[]);
                self.delegates(class, instance);
            } else if matches!(self.facts[source], Expr::Call { .. }) {
                self.made_base(class, source);
            }
        }
    }
}

/// The branch that runs if a test holds. A test that is negated, or that has no branch, holds for the code after it.
fn guarded_branch(test: Syn) -> Option<Syn> {
    let is_negation = |node: &Syn| ["not_operator", "unary", "unless"].iter().any(|kind| node.kind().starts_with(kind));
    let branch = |node| Syn::field(node, "consequence").or(Syn::field(node, "body"));
    test.ancestors().take_while(|around| !is_negation(around)).find_map(branch)
}
