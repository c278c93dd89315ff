//! Finds the files of modules as rustc does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Collected, Collector, Place, has_attr};
use crate::source::ParsedFile;
use crate::source::ast::{Attr, Item, ItemKind, Items, MacroCall};
use crate::source::parse::SyntaxError;
use crate::source::program::{DefId, Meaning, Res, Site, Unreadable};
use crate::source::token::{Mark, Span};
use crate::text::{Location, SourceText};

/// How many files one crate may load; `#[path]` and `include!` can name one file many times.
pub(super) const MAX_MODULE_FILES: usize = 50_000;

#[derive(Default)]
pub(super) struct Folders {
    /// Where `mod x;` looks.
    children: PathBuf,
    /// What `#[path]` is relative to.
    paths: PathBuf,
}

impl Folders {
    /// For a file that owns its folder: a crate root, a `mod.rs`, or one named by a path.
    pub fn of_owner(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file).to_owned();
        Self { children: folder.clone(), paths: folder }
    }

    fn of_inline(&self, name: &str, attrs: &[Attr]) -> Self {
        let folder =
            path_attr(attrs).map_or_else(|| self.children.join(name), |path| self.paths.join(path));
        Self { children: folder.clone(), paths: folder }
    }

    /// The files that may hold `mod name;`, each with the folders that hold within it.
    fn candidates(&self, name: &str, attrs: &[Attr]) -> Vec<(PathBuf, Folders)> {
        let owner = |file: PathBuf| {
            let folders = Self::of_owner(&file);
            (file, folders)
        };
        match path_attr(attrs) {
            Some(path) => vec![owner(path_clean::clean(self.paths.join(path)))],
            None => {
                let folders =
                    Self { children: self.children.join(name), paths: self.children.clone() };
                let nested = owner(folders.children.join("mod.rs"));
                vec![(self.children.join(format!("{name}.rs")), folders), nested]
            }
        }
    }
}

fn path_attr(attrs: &[Attr]) -> Option<String> {
    attrs.iter().find(|attr| attr.name() == "path")?.value()?.first()?.string()
}

fn whole(file: &ParsedFile) -> Span {
    Span { file: file.id, start: 0, end: file.text.text().len() as u32, mark: Mark::NONE }
}

impl<'p> Collector<'p> {
    pub fn crate_at(mut self, root_file: &Path, manifest: &Path) -> Collected<'p> {
        let file = self.program.read_file(self.sources, self.krate, root_file);
        match &file {
            Ok(file) => _ = self.program[self.program[self.krate].root].body.set(whole(file)),
            Err(error) => {
                let text = self
                    .sources
                    .files
                    .read(manifest)
                    .unwrap_or_else(|_| SourceText::new(manifest, ""));
                let message = format!("cannot read `{}`: {error}", self.shown(root_file));
                self.contents
                    .unreadable
                    .push(Unreadable { message, at: Location::new(&text, 0..0) });
            }
        }
        let items = file.as_ref().ok().and_then(|file| self.parsed(file));
        self.crate_from(items.unwrap_or(&Items::default()), root_file.to_owned())
    }

    /// Parses the plain module tree on all threads, ahead of the walk, which has an order to keep.
    pub fn parse_ahead(&self, root_file: &Path) {
        self.parse_file_ahead(root_file, &Folders::of_owner(root_file));
    }

    fn parse_file_ahead(&self, path: &Path, folders: &Folders) {
        let Ok(text) = self.sources.files.read(path) else { return };
        if let Ok(items) = self.sources.cache.get(text, self.program[self.krate].edition).items() {
            self.parse_modules_ahead(&items.items, folders);
        }
    }

    fn parse_modules_ahead(&self, items: &[Arc<Item>], folders: &Folders) {
        let root = self.program[self.program[self.krate].root].presence;
        let modules = items.iter().filter_map(|item| match &item.kind {
            ItemKind::Module(inline) => Some((item, inline)),
            _ => None,
        });
        // Only `#[path]` can lead in a circle.
        let plain = modules.filter(|(item, _)| {
            !root.and(self.program.presence(self.krate, &item.attrs)).is_never()
                && !has_attr(&item.attrs, "path")
        });
        plain.collect::<Vec<_>>().into_par_iter().for_each(|(item, inline)| match inline {
            Some(items) => {
                self.parse_modules_ahead(items, &folders.of_inline(&item.ident.name, &[]))
            }
            None => {
                let mut candidates = folders.candidates(&item.ident.name, &[]).into_iter();
                if let Some((path, folders)) =
                    candidates.find(|(path, _)| self.sources.files.exists(path))
                {
                    self.parse_file_ahead(&path, &folders);
                }
            }
        });
    }

    pub(super) fn module(
        &mut self,
        item: &Arc<Item>,
        inline: Option<&[Arc<Item>]>,
        outer: &mut Place,
    ) {
        let (name, attrs) = (&item.ident.name, self.effective(&item.attrs));
        let (file, folders) = match inline {
            Some(_) => (None, outer.folders.of_inline(name, &attrs)),
            None => self.module_file(item, &attrs, outer),
        };
        let contents = file.as_deref().and_then(|file| self.parsed(file));
        let inner_attrs = contents.map_or(&[][..], |contents| &contents.attrs);
        let presence = outer.presence.and(self.program.presence(self.krate, inner_attrs));
        if presence.is_never() {
            return;
        }
        let parent = Some(outer.site.scope);
        let scope =
            self.program.add_scope(self.krate, parent, Some(name.clone()), item.vis, presence);
        let braces = || {
            item.tokens
                .uncaptured()
                .trees()
                .last()
                .map(|at| item.tokens.uncaptured().skip(at).span())
        };
        if let Some(body) =
            contents.and(file.as_deref().map(whole)).or_else(|| inline.and(braces()))
        {
            self.program[scope].body.get_or_init(|| body);
        }
        self.contents.modules.push(scope);
        let mut place = Place { presence, folders: Arc::new(folders), ..outer.clone() };
        self.declare(&place, name, item.vis, Meaning::Known(Res::Module(scope)));
        place.site = Site { scope, ..place.site };
        self.document(&item.attrs, None, &place);
        self.document(inner_attrs, None, &place);
        let open = self.open_files.len();
        if let Some(file) = &file {
            (place.written_by, place.macro_depth) = (None, 0);
            self.open_files.push(file.text.path().to_owned());
        }
        let fuel = self.invocation_fuel;
        self.items(
            inline.or(contents.map(|contents| &*contents.items)).unwrap_or_default(),
            &mut place,
        );
        if file.is_some() {
            self.invocation_fuel = fuel;
        }
        self.open_files.truncate(open);
        if has_attr(&attrs, "macro_use") || has_attr(inner_attrs, "macro_use") {
            outer.site.macros = place.site.macros;
        }
    }

    fn module_file(
        &mut self,
        item: &Item,
        attrs: &[Attr],
        place: &Place,
    ) -> (Option<Arc<ParsedFile>>, Folders) {
        let name = &item.ident.name;
        let mut problem = None;
        let undecided = |attr: &Attr| attr.name() == "cfg_attr" && attr.tokens.mentions("path");
        if attrs.iter().any(undecided) {
            problem =
                Some(format!("the file of `mod {name}` depends on a `cfg` that cannot be decided"));
        } else if !self.may_load_file(item.ident.span) {
            return (None, Folders::default());
        }
        let candidates = place.folders.candidates(name, attrs);
        if let [(flat, _), (nested, _)] = &candidates[..]
            && [flat, nested]
                .iter()
                .all(|path| self.program.read_file(self.sources, self.krate, path).is_ok())
        {
            problem = Some(format!(
                "`mod {name}` has two files, `{}` and `{}`",
                self.shown(flat),
                self.shown(nested)
            ));
        }
        for (path, folders) in candidates {
            if problem.is_some() {
                break;
            }
            match self.program.read_file(self.sources, self.krate, &path) {
                Ok(_) if self.open_files.contains(&path) => {
                    problem = Some(format!(
                        "`mod {name}` includes itself through `{}`",
                        self.shown(&path)
                    ));
                }
                Ok(file) => return (Some(file), folders),
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
                Err(error) => {
                    problem = Some(format!("cannot read `{}`: {error}", self.shown(&path)))
                }
            }
        }
        // A module that no build is sure to have may well be missing.
        if [place.presence.normal, place.presence.test].contains(&Some(true)) {
            let message = problem.unwrap_or_else(|| format!("found no file for `mod {name}`"));
            self.unreadable(message, item.ident.span);
        }
        (None, Folders::default())
    }

    pub(super) fn included(
        &mut self,
        file: &ParsedFile,
        call: &MacroCall,
        outer: &mut Place,
    ) -> Vec<DefId> {
        let path = file.text.path();
        if self.open_files.iter().any(|open| open == path) {
            self.unreadable(format!("`{}` includes itself", self.shown(path)), call.span);
            return Vec::new();
        }
        let Some(contents) = self.parsed(file).filter(|_| self.may_load_file(call.span)) else {
            return Vec::new();
        };
        let folders = Arc::new(Folders::of_owner(path));
        let mut place = Place { folders, written_by: None, ..outer.clone() };
        self.open_files.push(path.to_owned());
        let added = self.items(&contents.items, &mut place);
        self.open_files.pop();
        outer.site.macros = place.site.macros;
        added
    }

    fn may_load_file(&mut self, at: Span) -> bool {
        if self.module_fuel == 1 {
            self.unreadable(format!("this crate passes the limit of {MAX_MODULE_FILES} files"), at);
        }
        self.module_fuel = self.module_fuel.saturating_sub(1);
        self.module_fuel > 0
    }

    fn parsed<'f>(&mut self, file: &'f ParsedFile) -> Option<&'f Items> {
        let report = |SyntaxError { message, span }: &SyntaxError| {
            self.unreadable(format!("this file does not parse: {message}"), *span);
        };
        file.items().map_err(report).ok()
    }

    fn unreadable(&mut self, message: String, span: Span) {
        self.contents
            .unreadable
            .extend(self.program.locate(span).map(|at| Unreadable { message, at }));
    }

    fn shown<'a>(&self, path: &'a Path) -> std::path::Display<'a> {
        path.trim_prefix(&self.program[self.krate].manifest_dir).display()
    }
}
