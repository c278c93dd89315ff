//! What a path means where it stands: a variable, a constant, a variant or a function.

use std::sync::Arc;

use ecow::EcoVec;

use super::calls::Callee;
use super::store::Place;
use super::ty::Ty;
use super::value::{Code, Data, Shape, Value};
use super::{Author, Hint, Machine};
use crate::source::ast::{Ident, ItemKind, Path, VariantStyle};
use crate::source::program::{DefId, MacroId, Namespace, Res};
use crate::source::token::{Mark, Name, Tokens};

/// The variables in scope, the latest first.
#[derive(Clone, Debug, Default)]
pub struct Locals(Option<Arc<(Entry, Locals)>>);

#[derive(Clone, Debug)]
enum Entry {
    Variable(Variable),
    /// From here back, the names that this macro writes mean the variables of its definition.
    Macro(MacroId),
    /// A function of an inner block, which hides the variables of its name.
    Function(Name),
}

#[derive(Clone, Debug)]
pub struct Variable {
    name: Name,
    mark: Mark,
    pub place: Place,
    pub mutable: bool,
}

impl Locals {
    fn entries(&self) -> impl Iterator<Item = &Arc<(Entry, Locals)>> {
        std::iter::successors(self.0.as_ref(), |link| link.1.0.as_ref())
    }

    fn push(&mut self, entry: Entry) {
        self.0 = Some(Arc::new((entry, std::mem::take(self))));
    }
}

/// What a path names before any arguments are known.
pub enum Named {
    Def(DefId),
    Variant(DefId, usize, EcoVec<Ty>),
    /// A constant or function of a type, or of a trait if that is given.
    Member {
        ty: Ty,
        of_trait: Option<Res>,
    },
    Foreign(EcoVec<Name>),
    Unknown,
}

impl Machine<'_> {
    pub fn declare(&mut self, ident: &Ident, value: Value, mutable: bool) -> Place {
        let place = self.allocate(value);
        let (name, mark) = (ident.name.clone(), ident.span.mark);
        self.cx.locals.push(Entry::Variable(Variable {
            name,
            mark,
            place: place.clone(),
            mutable,
        }));
        place
    }

    /// Labels have the scopes and the hygiene of variables.
    pub(super) fn declare_label(&mut self, label: &Ident) -> Place {
        self.declare(label, Value::unit(), false)
    }

    pub(super) fn label(&self, label: &Option<Ident>) -> Option<Place> {
        label
            .as_ref()
            .and_then(|label| self.variable(&label.name, label.span.mark))
            .map(|declared| declared.place)
    }

    pub(super) fn hide_variable(&mut self, name: &Name) {
        self.cx.locals.push(Entry::Function(name.clone()));
    }

    pub(super) fn define_macro(&mut self, latest: Option<MacroId>) {
        self.cx.site.macros = latest;
        latest.into_iter().for_each(|id| self.cx.locals.push(Entry::Macro(id)));
    }

    pub(super) fn with_locals<T>(
        &mut self,
        locals: Locals,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.cx.locals, locals);
        let result = work(self);
        self.cx.locals = outer;
        result
    }

    pub(super) fn variable(&self, name: &str, mut mark: Mark) -> Option<Variable> {
        for link in self.cx.locals.entries() {
            match &link.0 {
                Entry::Variable(variable) if variable.mark == mark && variable.name == name => {
                    return Some(variable.clone());
                }
                Entry::Macro(id) => {
                    let origin = self.program.mark_origin(mark).filter(|(_, by)| by == id);
                    mark = origin.map_or(mark, |(earlier, _)| earlier);
                }
                Entry::Function(hiding) if hiding == name => break,
                Entry::Variable(_) | Entry::Function(_) => {}
            }
        }
        None
    }

    pub(super) fn variable_at(&self, path: &Path) -> Option<Variable> {
        path.as_ident().and_then(|ident| self.variable(&ident.name, ident.span.mark))
    }

    /// The variables that these tokens name, themselves or through a macro of this function.
    pub(super) fn mentioned_variables(&mut self, tokens: &Tokens) -> Vec<Variable> {
        self.run.steps += tokens.len() / 8;
        let mut found: Vec<Variable> = Vec::new();
        let mut names: Vec<_> =
            tokens.names().map(|token| (&token.text, token.span.mark)).collect();
        for link in self.cx.locals.entries() {
            match &link.0 {
                Entry::Variable(variable) => {
                    let before = names.len();
                    names.retain(|(name, mark)| variable.mark != *mark || variable.name != **name);
                    found.extend((names.len() < before).then(|| variable.clone()));
                }
                Entry::Function(_) => {}
                Entry::Macro(id) => {
                    for (_, mark) in &mut names {
                        *mark = self
                            .program
                            .mark_origin(*mark)
                            .filter(|(_, by)| by == id)
                            .map_or(*mark, |origin| origin.0);
                    }
                    let local = &self.program[*id];
                    if names.iter().any(|(name, _)| **name == local.name) {
                        names.extend(
                            local.rules.tokens.names().map(|token| (&token.text, token.span.mark)),
                        );
                    }
                }
            }
        }
        found
    }

    /// Hides a variable behind an unknown one of the same name.
    pub(super) fn shadow(&mut self, variable: Variable) {
        let place = self.allocate(Value::unknown(Ty::Unknown));
        self.cx.locals.push(Entry::Variable(Variable { place, ..variable }));
    }

    /// Gives a variable a slot of its own under the same name, as `move` does.
    pub(super) fn move_variable(&mut self, variable: &Variable) -> Variable {
        let value = self.read(&variable.place);
        let place = self.allocate(value);
        let entries: Vec<_> = self.cx.locals.entries().cloned().collect();
        let is_it =
            |entry: &Entry| matches!(entry, Entry::Variable(v) if v.place == variable.place);
        let moved = Variable { place, ..variable.clone() };
        let Some(depth) = entries.iter().position(|link| is_it(&link.0)) else { return moved };
        self.run.steps += depth / 8;
        self.cx.locals = entries[depth].1.clone();
        self.cx.locals.push(Entry::Variable(moved.clone()));
        entries[..depth].iter().rev().for_each(|link| self.cx.locals.push(link.0.clone()));
        moved
    }

    /// Each variable declared since `outer` may or may not exist, and so hide an earlier one.
    pub(super) fn blur_locals_since(&mut self, outer: &Locals) {
        let last = outer.0.as_ref().map(Arc::as_ptr);
        let new: Vec<_> = self
            .cx
            .locals
            .entries()
            .take_while(|link| Some(Arc::as_ptr(link)) != last)
            .cloned()
            .collect();
        for link in new {
            let Entry::Variable(variable) = &link.0 else { continue };
            if let Some(hidden) =
                self.with_locals(outer.clone(), |this| this.variable(&variable.name, variable.mark))
            {
                let (a, b) = (self.read(&hidden.place), self.read(&variable.place));
                let either = self.merge(a, b);
                self.write(&variable.place, either);
                if hidden.mutable {
                    self.forget(&hidden.place);
                }
            }
        }
    }

    pub fn path_value(&mut self, path: &Path, hint: &Hint) -> Value {
        if let Some(variable) = self.variable_at(path) {
            let value = self.read(&variable.place);
            return self.with_own_state(value);
        }
        if let Some(value) = path.as_ident().and_then(|ident| self.const_parameter(&ident.name)) {
            return value;
        }
        let name = &path.last().ident.name;
        let type_args = self.type_args(path.last());
        let function = |callee| Code::Function(callee).into();
        match self.named(path, Namespace::Value, hint) {
            Named::Def(def) if matches!(self.program[def].item.kind, ItemKind::Constant(_)) => {
                let instance = self.instance(def, &Ty::Unknown, &[]);
                self.constant(&instance)
            }
            Named::Def(def) => function(Callee::Def(self.instance(def, &Ty::Unknown, &type_args))),
            Named::Variant(def, index, args)
                if self.program[def].variants()[index].style == VariantStyle::Unit =>
            {
                self.construct(def, index, args, EcoVec::new(), hint)
            }
            Named::Variant(def, index, args) => function(Callee::Variant(def, index, args)),
            Named::Member { ty, of_trait } => {
                match self.associated_constant(&ty, of_trait.as_ref(), name) {
                    Some(value) => value,
                    None => {
                        function(Callee::Member { ty, of_trait, name: name.clone(), type_args })
                    }
                }
            }
            Named::Foreign(path) => match self.primitive_constant(&path) {
                Some(value) => value,
                None if name.starts_with(char::is_uppercase) => {
                    Data::Compound(Shape::Symbol(path), EcoVec::new()).into()
                }
                None => function(Callee::Foreign(path, type_args)),
            },
            Named::Unknown if name.starts_with(char::is_uppercase) => {
                Value::unknown(hint.ty.clone())
            }
            Named::Unknown => function(Callee::Unresolved(name.clone())),
        }
    }

    /// Resolves a path that is not a variable.
    pub fn named(&mut self, path: &Path, namespace: Namespace, hint: &Hint) -> Named {
        let count = path.segments.len();
        if let Some(qualifier) = &path.qualifier {
            let ty = self.lower(&qualifier.0);
            let of_trait = qualifier
                .1
                .as_ref()
                .and_then(|path| self.lookup(path, Namespace::Type, hint))
                .map(|found| found.0);
            return if count == 1 { self.member(ty, of_trait, path) } else { Named::Unknown };
        }
        let first = &path.segments[0].ident.name;
        if let Some(ty) = self.cx.types.get(first).filter(|_| !path.global) {
            return match (count, ty.peeled()) {
                (1, Ty::Def(def, args)) if self.program[*def].variants().len() == 1 => {
                    Named::Variant(*def, 0, args.clone())
                }
                (1, _) => Named::Unknown,
                _ => {
                    let ty = self.lower_path(path, count - 1);
                    self.member(ty, None, path)
                }
            };
        }
        let Some((res, used)) = self.lookup(path, namespace, hint) else { return Named::Unknown };
        match res {
            Res::Def(def) if used < count && self.program[def].is_trait() => {
                self.member(Ty::Unknown, Some(res), path)
            }
            Res::Def(_) if used < count => {
                let ty = self.lower_path(path, count - 1);
                self.member(ty, None, path)
            }
            Res::Def(def) => match self.program[def].item.kind {
                ItemKind::Function(_) | ItemKind::Constant(_) => Named::Def(def),
                _ => match self.lower_path(path, count) {
                    Ty::Def(def, args) if self.program[def].variants().len() == 1 => {
                        Named::Variant(def, 0, args)
                    }
                    _ => Named::Unknown,
                },
            },
            Res::Variant(def, index) => {
                let written =
                    path.segments.iter().rev().take(2).find(|segment| !segment.args.is_empty());
                Named::Variant(
                    def,
                    index,
                    written.map(|segment| self.type_args(segment)).unwrap_or_default(),
                )
            }
            Res::External(full) => {
                let owner =
                    full.len().checked_sub(2).map(|at| full[at].as_str()).filter(|_| count > 1);
                match owner {
                    Some(owner) if is_std_trait(owner) => Named::Member {
                        ty: Ty::Unknown,
                        of_trait: Some(Res::External(full[..full.len() - 1].into())),
                    },
                    Some(_) if !full[full.len() - 1].starts_with(char::is_uppercase) => {
                        let ty = self.lower_path(path, count - 1);
                        let is_type = matches!(&ty, Ty::Named(name, _) if name.starts_with(char::is_uppercase) || name == "str" || name == "char" || name == "bool");
                        if is_type || ty.number().is_some() {
                            Named::Member { ty, of_trait: None }
                        } else {
                            Named::Foreign(full)
                        }
                    }
                    _ => Named::Foreign(full),
                }
            }
            Res::Module(_) | Res::Macro(_) | Res::Ambiguous => Named::Unknown,
        }
    }

    fn member(&mut self, ty: Ty, of_trait: Option<Res>, path: &Path) -> Named {
        let name = &path.last().ident.name;
        match ty.def().and_then(|def| self.names.variant(def, name)) {
            Some(Res::Variant(def, index)) => Named::Variant(def, index, ty.peeled().args().into()),
            _ => Named::Member { ty, of_trait },
        }
    }

    /// Resolves the part of a path that needs no types.
    pub(super) fn lookup(
        &mut self,
        path: &Path,
        namespace: Namespace,
        hint: &Hint,
    ) -> Option<(Res, usize)> {
        match self.cx.author {
            Author::Config if !self.in_model() => self.lookup_loosely(path, namespace, hint),
            _ => self.names.path(self.cx.site.scope, path, namespace),
        }
    }
}

fn is_std_trait(name: &str) -> bool {
    matches!(
        name,
        "Default"
            | "From"
            | "Into"
            | "Clone"
            | "ToString"
            | "ToOwned"
            | "IntoIterator"
            | "AsRef"
            | "FromStr"
            | "TryFrom"
    )
}
