//! Corrects what a call means where functions are declared in headers and joined by a linker.
//!
//! The search through scopes stops at the first function of the name. The compiler may know of others, and the build may
//! leave that one out.

use super::Resolver;
use super::lookup::{Access, Search};
use super::value::{DefId, Value};
use crate::lang::{Tree, is_constant_name};
use crate::model::facts::{self, Expr, ExprId, GlobKind, List, Want};
use crate::model::{FileId, SymbolKind};

impl<'a> Resolver<'a> {
    pub fn linked(&mut self, file: FileId, callee: ExprId, arguments: List, meaning: Value<'a>) -> Value<'a> {
        let facts = self.tracker.tables(file);
        let (name, caller) = match facts[callee] {
            Expr::Name { name, scope, .. } => (&facts[name], DefId { file, decl: scope }),
            Expr::Member { of, name, .. } if meaning == Value::Missing => {
                return self.private_in_namespace(file, of, &facts[name]).unwrap_or(meaning);
            }
            _ => return meaning,
        };
        let Value::Named(named) = &meaning else {
            let found = self.in_included_source(file, name).or_else(|| self.beside_arguments(file, name, arguments));
            return found.unwrap_or(meaning);
        };
        let home = self.parent(named.first());
        if self.kind(home).has_members() || !self.kind(named.first()).is_callable() {
            return meaning;
        }
        let is_left_out =
            !self.traits(caller).is_cfg_disabled && named.defs().all(|def| self.traits(def).is_cfg_disabled);
        if is_left_out && let Some(usual) = self.usual_definition(file, name) {
            return usual;
        }
        // A stand-in for a function of the system is built only where the system lacks that.
        let is_stand_in = match self.policy.is_built_in(name) {
            true => is_left_out || home.file != file,
            false if self.kind(named.first()) == SymbolKind::Macro && !is_constant_name(name) => {
                is_left_out && home.file != file
            }
            false => is_left_out && self.is_only_for_other_systems(home.file, name),
        };
        if self.kind(home) == SymbolKind::File && is_stand_in {
            return meaning.with_named(|named| named.is_certain = false);
        }
        // A function that is private to its file overloads the public ones of that file.
        if home.file == file
            && let Some(Value::Named(public)) =
                self.in_globs(home, Access::Inside, &mut Search::new(name, Want::Callable))
        {
            let added =
                public.choices.iter().filter(|one| self.parent(one.def) == home && !named.choices.contains(one));
            let added: Vec<_> = added.cloned().collect();
            return meaning.with_named(|named| named.choices.extend(added));
        }
        meaning
    }

    /// Whether a default build leaves out a function's file, and every file with a prototype of it.
    fn is_only_for_other_systems(&self, defining: FileId, name: &str) -> bool {
        let declaring = self.tracker.publishers(&facts::prototype_of(name, false));
        declaring.into_iter().chain([defining]).all(|file| self.traits(DefId::file(file)).is_cfg_disabled)
    }

    /// The global functions of a name that a default build links.
    fn usual_definition(&mut self, file: FileId, name: &'a str) -> Option<Value<'a>> {
        let Value::Package(root, _) = self.module(file, "") else { return None };
        let mut found = Vec::new();
        for other in self.declaring_files(&root, file, name) {
            if let Some(Value::Named(named)) = self.package_binding(other, &root, name, Want::Callable)
                && !self.tracker.header(other).is_header
            {
                let is_usual =
                    |&def: &DefId| self.kind(def) == SymbolKind::Function && !self.traits(def).is_cfg_disabled;
                found.extend(named.defs().filter(is_usual).map(Value::named));
            }
        }
        self.best_namesake(found, Want::Callable)
    }

    /// What a file keeps to itself is not published in its namespace, yet that file can name it so.
    fn private_in_namespace(&mut self, file: FileId, namespace: ExprId, name: &str) -> Option<Value<'a>> {
        let namespace = self.meaning(file, namespace, Want::Type);
        for glob in self.tracker.header(file).globs.iter().filter(|glob| glob.kind == GlobKind::All) {
            if let Some(found) = self.binding(DefId { file, decl: glob.scope }, name, Want::Callable, Access::Inside)
                && self.meaning(file, glob.module, Want::Type) == namespace
            {
                return Some(found);
            }
        }
        None
    }

    /// A file that includes another's source also has what is private to that.
    fn in_included_source(&mut self, file: FileId, name: &str) -> Option<Value<'a>> {
        for glob in self.tracker.header(file).globs.iter().filter(|glob| glob.kind == GlobKind::Included) {
            if let Value::Scope(source) = self.meaning(file, glob.module, Want::Type)
                && !self.tracker.header(source.file).is_header
                && let Some(found) = self.binding(source, name, Want::Callable, Access::Inside)
            {
                return Some(found);
            }
        }
        None
    }

    /// A function is also found in the namespace of an argument's class.
    fn beside_arguments(&mut self, file: FileId, name: &'a str, arguments: List) -> Option<Value<'a>> {
        for class in self.values_of(file, arguments).iter().filter_map(Value::type_def) {
            let home = self.parent(class);
            if self.kind(home) == SymbolKind::Namespace
                && let Some(found) = self.in_globs(home, Access::Inside, &mut Search::new(name, Want::Callable))
            {
                return Some(found).filter(Value::is_named);
            }
        }
        None
    }
}
