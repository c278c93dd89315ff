//! The variables and labels in scope, with the hygiene of macros.

use std::sync::Arc;

use super::Machine;
use super::store::Place;
use super::ty::Ty;
use super::value::Value;
use crate::source::ast::{Binding, Ident, Pat, Path};
use crate::source::program::MacroId;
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
    /// Its type to rustc, where that is spelt out.
    pub declared: Ty,
}

impl Locals {
    fn entries(&self) -> impl Iterator<Item = &Arc<(Entry, Locals)>> {
        std::iter::successors(self.0.as_ref(), |link| link.1.0.as_ref())
    }

    fn push(&mut self, entry: Entry) {
        self.0 = Some(Arc::new((entry, std::mem::take(self))));
    }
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
            declared: Ty::Unknown,
        }));
        place
    }

    /// Gives its type to the variable that `pat`, if it is a lone name, has just declared.
    pub(super) fn declare_type(&mut self, pat: &Pat, ty: Ty) {
        let pat = if let Pat::Typed(inner, _) = pat { inner } else { pat };
        if let Pat::Bind(Binding { ident, by_ref: false, inner: None, .. }) = pat
            && let Some((Entry::Variable(latest), _)) =
                self.cx.locals.0.as_mut().and_then(Arc::get_mut)
            && latest.name == ident.name
        {
            latest.declared = ty;
        }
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
        self.cx.locals.push(Entry::Variable(Variable { place, declared: Ty::Unknown, ..variable }));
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
}
