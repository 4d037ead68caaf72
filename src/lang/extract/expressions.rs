//! Builds expressions. Nothing here looks at syntax or records a reference.

use crate::lang::prelude::*;

const MOST_PARTS: usize = 12;

impl Extractor<'_> {
    pub fn push(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.push(expr);
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    pub fn push_named(&mut self, expr: Expr, name: &str) -> ExprId {
        let id = self.push(expr);
        self.written_as(id, name)
    }

    pub fn list(&mut self, items: &[ExprId]) -> List {
        let start = self.facts.lists.len() as u32;
        self.facts.lists.extend(items);
        List { start, len: items.len() as u32 }
    }

    pub fn member(&mut self, of: ExprId, name: &str, want: Want) -> ExprId {
        let member = Expr::Member { of, name: self.intern(name), want };
        self.push_named(member, name)
    }

    pub fn module(&mut self, spec: &str) -> ExprId {
        let module = Expr::Module(self.intern(spec));
        self.push_named(module, spec)
    }

    pub fn builtin(&mut self, name: &str, arguments: &[ExprId]) -> ExprId {
        let (name, arguments) = (self.intern(name), self.list(arguments));
        self.push(Expr::Builtin { name, arguments })
    }

    pub fn instance(&mut self, class: ExprId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.list(arguments);
        self.push(Expr::Instance { class, arguments })
    }

    pub fn tuple(&mut self, parts: &[ExprId]) -> ExprId {
        let parts = self.list(parts);
        self.push(Expr::Tuple(parts))
    }

    pub fn typed(&mut self, declared: ExprId, origin: ExprId) -> ExprId {
        self.push(Expr::Typed { declared, origin })
    }

    pub fn either(&mut self, options: &[ExprId]) -> ExprId {
        /// A dispatch table may be this long.
        const MOST_LIKELY: usize = 256;
        match self.combine(options, Expr::Either) {
            ExprId::UNKNOWN if self.language.lowering.is_dynamic && options.len() > MOST_PARTS => {
                let options = self.list(&options[..options.len().min(MOST_LIKELY)]);
                let likely = self.push(Expr::Either(options));
                self.likely(likely)
            }
            combined => combined,
        }
    }

    pub fn both(&mut self, parts: &[ExprId]) -> ExprId {
        self.combine(parts, Expr::Both)
    }

    fn combine(&mut self, parts: &[ExprId], combined: fn(List) -> Expr) -> ExprId {
        let mut parts: Vec<ExprId> = parts.iter().copied().filter(|&part| part != ExprId::NULL).collect();
        parts.dedup();
        match parts[..] {
            [] => ExprId::NULL,
            [only] => only,
            _ if parts.len() > MOST_PARTS => ExprId::UNKNOWN,
            _ => {
                let parts = self.list(&parts);
                self.push(combined(parts))
            }
        }
    }

    /// A call that the language makes without its being written.
    pub fn implied_call(&mut self, callee: ExprId) -> ExprId {
        self.push(Expr::Call { callee, arguments: List::default() })
    }

    /// A member of `holder`, or a bare name if there is no holder.
    pub fn name_in(&mut self, holder: Option<ExprId>, name: &str, want: Want) -> ExprId {
        match holder {
            Some(of) => self.member(of, name, want),
            None => self.name(name, want),
        }
    }

    pub fn project(&mut self, of: ExprId, projection: Projection) -> ExprId {
        if of == ExprId::UNKNOWN { of } else { self.push(Expr::Project { of, projection }) }
    }

    /// What brackets hold: one value is itself, and several are a tuple.
    pub fn grouped(&mut self, parts: &[ExprId]) -> ExprId {
        if let [only] = parts { *only } else { self.tuple(parts) }
    }

    pub fn keyword(&mut self, label: &str, value: ExprId) -> ExprId {
        let name = self.intern(label);
        self.push(Expr::Keyword { name, value })
    }

    pub fn closure_type(&mut self, parameters: &[ExprId], result: ExprId) -> ExprId {
        let parameters = self.list(parameters);
        self.push(Expr::Closure { parameters, result })
    }
}
