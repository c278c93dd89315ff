//! Finds the macro that an invocation means, and expands it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use super::{CrateId, MacroId, Namespace, Program, Res, Resolver, Site, Sources, read};
use crate::source::ast::MacroCall;
use crate::source::token::{Mark, Name, Span, Tokens};
use crate::source::{ParsedFile, macros};

/// How many tokens one invocation may write, with all those within it.
pub const MAX_INVOCATION_TOKENS: usize = 3_000_000;

pub enum Expanded {
    Tokens(Tokens),
    /// By `include!`.
    File(Arc<ParsedFile>),
    /// A macro from outside the workspace, by the name that its own crate gives it.
    Foreign(Name),
    Failed(String),
}

impl Resolver<'_> {
    /// `outermost` is the invocation, this or an enclosing one, that stands in a file.
    pub fn expand(
        &mut self,
        sources: Sources,
        site: Site,
        call: &MacroCall,
        outermost: Span,
    ) -> Expanded {
        let program = self.program;
        let name = match self.macro_at(site, call) {
            Some(Res::Macro(id)) => return program.apply(id, call),
            Some(Res::Ambiguous) => {
                return Expanded::Failed(
                    "its definition depends on a `cfg` that cannot be decided".into(),
                );
            }
            Some(Res::External(path)) => path[path.len() - 1].clone(),
            _ => call.name().clone(),
        };
        let krate = program[site.scope].krate;
        match name.as_str() {
            "paste" => {
                Expanded::Tokens(macros::paste(&call.tokens, call.path.last().ident.span.mark))
            }
            "include" => match program.included_path(krate, &call.tokens, outermost) {
                Some(path) => match program.read_file(sources, krate, &path) {
                    Ok(file) => Expanded::File(file),
                    Err(error) => Expanded::Failed(format!("its file cannot be read: {error}")),
                },
                None => Expanded::Foreign(name),
            },
            _ => match self.in_module(program[Program::MODEL].root, &name, Namespace::Macro) {
                Some(Res::Macro(id)) => program.apply(id, call),
                _ => Expanded::Foreign(name),
            },
        }
    }

    pub fn macro_at(&mut self, site: Site, call: &MacroCall) -> Option<Res> {
        let program = self.program;
        let Some(ident) = call.path.as_ident() else {
            return self.whole_path(site.scope, &call.path, Namespace::Macro);
        };
        if let Some(found) = self.textual_macro(site.macros, &ident.name) {
            return Some(found);
        }
        // `#[macro_export(local_inner_macros)]` and the model's macros call their siblings so.
        let defining = program.mark_origin(ident.span.mark).map(|(_, id)| program[id].krate);
        let used = read(&program[program[program[site.scope].krate].root].names).macro_use.clone();
        self.in_scope(site.scope, &ident.name, Namespace::Macro).or_else(|| {
            let mut crates = used.into_iter().chain(defining);
            crates.find_map(|krate| {
                self.in_module(program[krate].root, &ident.name, Namespace::Macro)
            })
        })
    }

    pub(super) fn textual_macro(&self, latest: Option<MacroId>, name: &str) -> Option<Res> {
        let program = self.program;
        let chain = std::iter::successors(latest, |&id| program[id].earlier);
        let named = chain.filter(|&id| program[id].name == name);
        let mut present = named
            .map(|id| (id, self.view.has(program[id].krate, program[id].presence)))
            .filter(|&(_, present)| present != Some(false));
        match present.next()? {
            (_, None) if present.next().is_some() => Some(Res::Ambiguous),
            (id, _) => Some(Res::Macro(id)),
        }
    }
}

impl Program {
    fn apply(&self, id: MacroId, call: &MacroCall) -> Expanded {
        let marks = RefCell::new(Vec::<(Mark, Mark)>::new());
        let respan = |span: Span| {
            let mut marks = marks.borrow_mut();
            let known = marks.iter().find(|(old, _)| *old == span.mark).map(|&(_, new)| new);
            let mark = known.unwrap_or_else(|| {
                let new = Mark(self.marks.push((span.mark, id)) as u32 + 1);
                marks.push((span.mark, new));
                new
            });
            // The model is in no file that a message could point at.
            Span { mark, ..if self[id].krate == Self::MODEL { call.span } else { span } }
        };
        match self[id].rules.expand(&call.tokens, respan) {
            Ok(tokens) => Expanded::Tokens(tokens),
            Err(_) if self[id].krate == Self::MODEL => Expanded::Foreign(self[id].name.clone()),
            Err(error) => Expanded::Failed(error.to_string()),
        }
    }

    /// The file that `include!` or `include_str!` names, unless only a build could tell.
    pub(super) fn included_path(
        &self,
        krate: CrateId,
        argument: &Tokens,
        at: Span,
    ) -> Option<PathBuf> {
        let text = self.constant_text(krate, argument.split(",").first()?)?;
        Some(self.file(at.file)?.text.path().parent()?.join(text))
    }

    fn constant_text(&self, krate: CrateId, tokens: &Tokens) -> Option<String> {
        let tokens = tokens.uncaptured();
        let Some(bang) = tokens.find("!") else { return tokens.first()?.string() };
        let args = tokens
            .get(bang + 1)
            .filter(|group| group.is_open())
            .map(|_| tokens.inside(bang + 1))?;
        let parts = args.split(",").into_iter().map(|part| self.constant_text(krate, &part));
        let text: String = parts.collect::<Option<_>>()?;
        match tokens[bang.checked_sub(1)?].text.as_str() {
            "concat" => Some(text),
            "env" if text == "CARGO_MANIFEST_DIR" => {
                self[krate].manifest_dir.to_str().map(String::from)
            }
            _ => None,
        }
    }
}
