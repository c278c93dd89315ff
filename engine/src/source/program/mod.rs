//! The crates of a workspace as rustc would see them: modules, definitions, macros and names.
//!
//! A library is held once for all its builds; each definition records the builds that have it, and
//! a [`View`] picks one. The tables only grow, so that threads can add the scopes of function
//! bodies as they reach them. Ids depend on thread timing: never order by them.

mod cfg;
mod collect;
mod def;
mod docs;
mod expand;
mod impls;
mod load;
mod resolve;

use std::ops::Index;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::FxHashMap;

pub use self::cfg::{Presence, View, all};
pub use self::collect::LocalItems;
pub use self::def::Def;
pub use self::docs::{DocCode, DoctestCrate};
pub use self::expand::{Expanded, MAX_INVOCATION_TOKENS};
pub use self::impls::Head;
pub use self::load::Sources;
pub use self::resolve::{Namespace, Res, Resolver};
use super::ParsedFile;
use super::ast::{Attr, Generic, Item, Visibility};
use super::macros::MacroRules;
use super::token::{FileId, Mark, Name, Span, Tokens};
use super::workspace::{PackageId, Plan, TargetKind};
use crate::text::{Location, SourceText};

macro_rules! ids {
    ($($id:ident indexes $table:ident of $entry:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(u32);

        impl Index<$id> for Program {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.0 as usize]
            }
        }
    )*};
}

ids! {
    CrateId indexes crates of Crate;
    ScopeId indexes scopes of Scope;
    DefId indexes defs of Def;
    MacroId indexes macros of Macro;
}

pub struct Program {
    pub plan: Plan,
    /// The workspace's crates, in the order of their packages and targets.
    pub members: Vec<CrateId>,
    crates: boxcar::Vec<Crate>,
    scopes: boxcar::Vec<Scope>,
    defs: boxcar::Vec<Def>,
    macros: boxcar::Vec<Macro>,
    /// For each mark but the empty one: the mark that its token had before, and its macro.
    marks: boxcar::Vec<(Mark, MacroId)>,
    impls: RwLock<FxHashMap<Head, Vec<DefId>>>,
    files: RwLock<FxHashMap<FileId, Arc<ParsedFile>>>,
    reads: Mutex<Vec<Read>>,
}

/// One attempt to read a file, which holds for as long as a second would give the same.
#[derive(Clone, Debug)]
pub struct Read {
    pub package: Option<PackageId>,
    pub path: PathBuf,
    pub text: Option<Arc<SourceText>>,
}

pub struct Crate {
    pub name: Name,
    /// `None` for the model of `std`.
    pub package: Option<PackageId>,
    pub kind: CrateKind,
    pub edition: u16,
    pub root: ScopeId,
    pub manifest_dir: PathBuf,
    /// Its dependencies by the names that code uses; `None` for one outside the workspace.
    pub externs: Arc<FxHashMap<Name, Option<CrateId>>>,
    contents: OnceLock<Contents>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrateKind {
    Target {
        kind: TargetKind,
        runs_tests: bool,
    },
    Doctest,
    /// What we know of `std` and of a few test crates, written as Rust.
    Model,
}

/// What a crate holds outside its function bodies, in source order.
#[derive(Default)]
pub struct Contents {
    pub attrs: Vec<Attr>,
    pub modules: Vec<ScopeId>,
    pub defs: Vec<DefId>,
    pub macros: Vec<MacroId>,
    /// Each `use a as b`, as `(a, b)`.
    pub renames: Vec<(Name, Name)>,
    /// Item macros that were not expanded.
    pub unexpanded: Vec<Unexpanded>,
    /// Files that could not be read or parsed.
    pub unreadable: Vec<Unreadable>,
    docs: Vec<docs::Documented>,
}

#[derive(Debug)]
pub struct Unexpanded {
    pub name: Name,
    pub input: Tokens,
    /// The outermost invocation that leads to it.
    pub at: Span,
    /// `None` for a macro from outside the workspace.
    pub error: Option<String>,
    pub presence: Presence,
}

#[derive(Clone, Debug)]
pub struct Unreadable {
    pub message: String,
    pub at: Location,
}

/// A module, or a block that holds items.
pub struct Scope {
    pub krate: CrateId,
    pub parent: Option<ScopeId>,
    /// `None` for a block.
    pub name: Option<Name>,
    pub vis: Visibility,
    pub presence: Presence,
    /// A module's braces, or its whole file; unset where the file could not be read.
    pub body: OnceLock<Span>,
    names: RwLock<Names>,
}

#[derive(Default)]
struct Names {
    by_name: FxHashMap<Name, Vec<Entry>>,
    globs: Vec<Entry>,
    /// Crates whose macros `#[macro_use]` brings in.
    macro_use: Vec<CrateId>,
}

#[derive(Clone)]
struct Entry {
    meaning: Meaning,
    vis: Visibility,
    presence: Presence,
    /// The macros that are in textual scope here, which `use` can name.
    macros: Option<MacroId>,
}

#[derive(Clone)]
enum Meaning {
    Known(Res),
    /// One import of a `use` item.
    Import(Arc<Item>, usize),
}

/// A point in the source, as far as names go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub scope: ScopeId,
    /// The latest `macro_rules!` in textual scope, which links to the earlier ones.
    pub macros: Option<MacroId>,
}

pub struct Macro {
    pub name: Name,
    pub rules: Arc<MacroRules>,
    pub krate: CrateId,
    pub presence: Presence,
    earlier: Option<MacroId>,
}

impl Contents {
    /// The names of its functions, constants and macros, and those that its imports make up.
    pub fn names(&self, program: &Program) -> Vec<Name> {
        let defs = self.defs.iter().map(|&def| &program[def]);
        let defs = defs.filter(|def| def.is_function_or_constant()).map(Def::name);
        let macros = self.macros.iter().map(|&id| &program[id].name);
        defs.chain(macros).chain(self.renames.iter().map(|(_, name)| name)).cloned().collect()
    }
}

impl Crate {
    pub fn contents(&self) -> &Contents {
        self.contents.get_or_init(Contents::default)
    }

    pub fn is_library(&self) -> bool {
        matches!(self.kind, CrateKind::Target { kind, .. } if kind.is_library())
    }
}

impl Program {
    pub const MODEL: CrateId = CrateId(0);

    pub fn crate_of(&self, def: DefId) -> CrateId {
        self[self[def].site.scope].krate
    }

    /// `scope` and the scopes around it, from the inside out.
    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The nearest module at or around `scope`.
    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestors(scope).find(|&scope| self[scope].name.is_some()).unwrap_or(scope)
    }

    /// The crate's name, then each module down to `scope`.
    pub fn module_path(&self, scope: ScopeId) -> Vec<Name> {
        let mut path: Vec<_> = self.ancestors(scope).filter_map(|s| self[s].name.clone()).collect();
        path.reverse();
        path
    }

    /// The path of its module, then its type or trait if it has one, then its name.
    pub fn def_path(&self, def: DefId) -> Vec<Name> {
        let mut path = self.module_path(self[def].site.scope);
        path.extend(self[def].owner.map(|owner| self[owner].owner_name()));
        path.push(self[def].name().clone());
        path
    }

    /// The generic parameter `name` of `def`, or of the `impl` or trait that holds it.
    pub fn generic(&self, def: DefId, name: &str) -> Option<&Generic> {
        let holders = [Some(def), self[def].owner].into_iter().flatten();
        holders.flat_map(|def| &self[def].item.generics).find(|generic| generic.name == name)
    }

    /// Whether `scope` itself defines or imports a name, in any build.
    pub fn declares(&self, scope: ScopeId, name: &str) -> bool {
        read(&self[scope].names).by_name.contains_key(name)
    }

    /// The names that `scope` itself defines or imports one by one, sorted.
    pub fn names_in(&self, scope: ScopeId) -> Vec<Name> {
        let mut names: Vec<_> = read(&self[scope].names).by_name.keys().cloned().collect();
        names.sort();
        names
    }

    /// Whether what `owner` declares with `vis` can be named from `from`.
    pub fn is_visible(&self, vis: Visibility, owner: ScopeId, from: ScopeId) -> bool {
        let module = self.module_of(owner);
        let within = |module| self.ancestors(from).any(|scope| scope == module);
        match vis {
            Visibility::Public => true,
            Visibility::Crate => self[owner].krate == self[from].krate,
            Visibility::Super => within(self[module].parent.map_or(module, |p| self.module_of(p))),
            Visibility::Private => within(module),
        }
    }

    /// The mark that a token had before it got `mark`, and the macro whose expansion gave it.
    pub fn mark_origin(&self, mark: Mark) -> Option<(Mark, MacroId)> {
        Some(self.marks[mark.0.checked_sub(1)? as usize])
    }

    pub fn file(&self, id: FileId) -> Option<Arc<ParsedFile>> {
        read(&self.files).get(&id).cloned()
    }

    /// `None` for a span in no file of the user's.
    pub fn locate(&self, span: Span) -> Option<Location> {
        Some(Location::new(&read(&self.files).get(&span.file)?.text, span.range()))
    }

    /// Where a definition's name stands.
    pub fn locate_name(&self, def: DefId) -> Option<Location> {
        self.locate(self[def].item.ident.span)
    }

    pub fn reads(&self) -> Vec<Read> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn add_scope(
        &self,
        krate: CrateId,
        parent: Option<ScopeId>,
        name: Option<Name>,
        vis: Visibility,
        presence: Presence,
    ) -> ScopeId {
        let (body, names) = Default::default();
        ScopeId(self.scopes.push(Scope { krate, parent, name, vis, presence, body, names }) as u32)
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.members.iter().map(|&id| &self[id].name)).finish()
    }
}

fn read<T>(lock: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    lock.read().unwrap_or_else(PoisonError::into_inner)
}

fn write<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    lock.write().unwrap_or_else(PoisonError::into_inner)
}
