//! Finds the variable whose declaration takes in a line.

use super::{DeclId, Facts};
use crate::model::{Lines, SymbolKind};

/// Some of a file's declarations, in order of their lines.
pub struct Variables(Vec<(Lines, DeclId)>);

impl Variables {
    pub fn of(facts: &Facts, is_variable: fn(SymbolKind) -> bool) -> Self {
        let variables = facts.decl_ids().filter(|&decl| is_variable(facts[decl].kind));
        let mut all: Vec<_> =
            variables.map(|decl| (Lines::new(facts[decl].line, facts[decl].last_line), decl)).collect();
        all.sort_by_key(|(lines, _)| lines.start);
        Self(all)
    }

    pub fn around(&self, line: u32) -> Option<DeclId> {
        let &(lines, decl) = self.0[..self.0.partition_point(|(lines, _)| lines.start <= line)].last()?;
        lines.contains(line).then_some(decl)
    }
}
