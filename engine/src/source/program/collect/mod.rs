//! Walks items into scopes and definitions.

mod derives;
mod invocations;
mod local;
mod modules;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use self::local::LocalItems;
use self::modules::Folders;
use super::docs::Documented;
use super::{
    Contents, CrateId, Def, DefId, Entry, Macro, MacroId, Meaning, Presence, Program, Res, Site,
    Sources, write,
};
use crate::source::ast::{Attr, Item, ItemKind, Items, Visibility};
use crate::source::macros::MacroRules;
use crate::source::token::{Name, Span};

pub(super) struct Collector<'p> {
    program: &'p Program,
    sources: Sources<'p>,
    krate: CrateId,
    contents: Contents,
    /// Invocations of macros that a later item may yet define or import.
    deferred: Vec<(Arc<Item>, Place)>,
    open_files: Vec<PathBuf>,
    /// How many tokens the current outermost invocation may still write.
    invocation_fuel: usize,
    module_fuel: usize,
}

/// Where the walk stands.
#[derive(Clone)]
struct Place {
    site: Site,
    presence: Presence,
    owner: Option<DefId>,
    folders: Arc<Folders>,
    written_by: Option<Span>,
    macro_depth: usize,
}

/// A crate whose `impl` blocks wait until all crates have their names.
pub(super) struct Collected<'p>(&'p Program, CrateId);

impl Collected<'_> {
    pub fn index_impls(self) {
        let Self(program, krate) = self;
        program.index_impls(krate, &program[krate].contents().defs, None);
    }
}

impl Place {
    fn new(site: Site, presence: Presence, folders: Folders) -> Self {
        Self {
            site,
            presence,
            owner: None,
            folders: Arc::new(folders),
            written_by: None,
            macro_depth: 0,
        }
    }
}

impl<'p> Collector<'p> {
    pub fn new(program: &'p Program, sources: Sources<'p>, krate: CrateId) -> Self {
        Self {
            program,
            sources,
            krate,
            contents: Contents::default(),
            deferred: Vec::new(),
            open_files: Vec::new(),
            invocation_fuel: 0,
            module_fuel: modules::MAX_MODULE_FILES,
        }
    }

    pub fn crate_from(mut self, items: &Items, root_file: PathBuf) -> Collected<'p> {
        let root = self.program[self.krate].root;
        let presence =
            self.program[root].presence.and(self.program.presence(self.krate, &items.attrs));
        let mut place =
            Place::new(Site { scope: root, macros: None }, presence, Folders::of_owner(&root_file));
        self.open_files.push(root_file);
        self.contents.attrs = self.effective(&items.attrs);
        self.contents.modules.push(root);
        self.document(&items.attrs, None, &place);
        self.items(&items.items, &mut place);
        self.expand_deferred();
        self.program[self.krate].contents.get_or_init(|| self.contents);
        Collected(self.program, self.krate)
    }

    fn effective(&self, attrs: &[Attr]) -> Vec<Attr> {
        self.program.apply_cfg_attrs(self.krate, attrs).unwrap_or_else(|| attrs.to_vec())
    }

    fn items(&mut self, items: &[Arc<Item>], place: &mut Place) -> Vec<DefId> {
        items.iter().flat_map(|item| self.item(item, place)).collect()
    }

    /// Returns the definitions that it adds at this level.
    fn item(&mut self, item: &Arc<Item>, outer: &mut Place) -> Vec<DefId> {
        let presence = outer.presence.and(self.program.presence(self.krate, &item.attrs));
        if presence.is_never() {
            return Vec::new();
        }
        let mut place = Place { presence, ..outer.clone() };
        let mut added = Vec::new();
        match &item.kind {
            ItemKind::Module(inline) => self.module(item, inline.as_deref(), &mut place),
            ItemKind::Foreign(items) => added = self.items(items, &mut place),
            ItemKind::Use(_) => self.imports(item, &place),
            ItemKind::ExternCrate(name) => self.extern_crate(item, name, &place),
            ItemKind::MacroRules(rules) => self.macro_rules(item, rules, &mut place),
            ItemKind::Macro(call) => added = self.invocation(item, call, &mut place),
            _ => {
                let def = self.definition(item, &place);
                self.derived_builder(def, &place);
                added.push(def);
            }
        }
        outer.site.macros = place.site.macros;
        added
    }

    fn definition(&mut self, item: &Arc<Item>, place: &Place) -> DefId {
        let expanded_attrs = self.program.apply_cfg_attrs(self.krate, &item.attrs);
        let attrs = expanded_attrs.as_ref().unwrap_or(&item.attrs);
        let is_test = attrs.iter().any(Attr::makes_test);
        let id = DefId(self.program.defs.push(Def {
            item: Arc::clone(item),
            site: place.site,
            owner: place.owner,
            presence: if is_test {
                place.presence.and(Presence::TEST_ONLY)
            } else {
                place.presence
            },
            written_by: place.written_by,
            expanded_attrs,
            members: OnceLock::new(),
            implemented: OnceLock::new(),
        }) as u32);
        self.contents.defs.push(id);
        self.document(&item.attrs, Some(item), place);
        if place.owner.is_none() && !item.ident.name.is_empty() {
            self.declare(place, &item.ident.name, item.vis, Meaning::Known(Res::Def(id)));
        }
        if let ItemKind::Impl { items, .. } | ItemKind::Trait { items, .. } = &item.kind {
            let members = self.items(items, &mut Place { owner: Some(id), ..place.clone() });
            self.program[id].members.get_or_init(|| members);
        }
        for variant in self.program[id].variants() {
            let parts = variant.fields.iter().map(|field| &field.attrs).chain([&variant.attrs]);
            for attrs in parts.filter(|attrs| !attrs.is_empty()) {
                let presence = self.program.presence(self.krate, &variant.attrs);
                let presence =
                    place.presence.and(presence).and(self.program.presence(self.krate, attrs));
                self.document(attrs, Some(item), &Place { presence, ..place.clone() });
            }
        }
        id
    }

    fn document(&mut self, attrs: &[Attr], item: Option<&Arc<Item>>, place: &Place) {
        let documents =
            |attr: &Attr| attr.is_doc_comment() || matches!(attr.name(), "doc" | "cfg_attr");
        if place.presence.doc != Some(false) && attrs.iter().any(documents) {
            self.contents.docs.push(Documented {
                attrs: self.effective(attrs),
                scope: place.site.scope,
                owner: place.owner,
                name: item.map(|item| item.ident.name.clone()),
                is_sure: place.presence.doc == Some(true),
            });
        }
    }

    fn entry(place: &Place, vis: Visibility, meaning: Meaning) -> Entry {
        Entry { meaning, vis, presence: place.presence, macros: place.site.macros }
    }

    fn declare(&self, place: &Place, name: &Name, vis: Visibility, meaning: Meaning) {
        let mut names = write(&self.program[place.site.scope].names);
        names
            .by_name
            .entry(name.clone())
            .or_insert_with(|| Vec::with_capacity(1))
            .push(Self::entry(place, vis, meaning));
    }

    fn imports(&mut self, item: &Arc<Item>, place: &Place) {
        let ItemKind::Use(imports) = &item.kind else { return };
        for (index, import) in imports.iter().enumerate() {
            let meaning = Meaning::Import(Arc::clone(item), index);
            let (Some(name), Some(last)) = (&import.name, import.path.segments.last()) else {
                let glob = Self::entry(place, item.vis, meaning);
                write(&self.program[place.site.scope].names).globs.push(glob);
                continue;
            };
            if *name != last.ident.name && name != "_" {
                self.contents.renames.push((last.ident.name.clone(), name.clone()));
                // A trait is in scope under any name.
                self.declare(place, &"_".into(), item.vis, meaning.clone());
            }
            self.declare(place, name, item.vis, meaning);
        }
    }

    fn extern_crate(&self, item: &Item, name: &Name, place: &Place) {
        let krate = &self.program[self.krate];
        let found = match name.as_str() {
            "self" => Some(Res::Module(krate.root)),
            _ => self.program.extern_crate(self.krate, name),
        };
        let found = found.unwrap_or_else(|| Res::External([name.clone()].into()));
        if let Res::Module(root) = found
            && has_attr(&self.effective(&item.attrs), "macro_use")
        {
            write(&self.program[krate.root].names).macro_use.push(self.program[root].krate);
        }
        self.declare(place, &item.ident.name, item.vis, Meaning::Known(found));
    }

    fn macro_rules(&mut self, item: &Arc<Item>, rules: &Arc<MacroRules>, place: &mut Place) {
        let id = MacroId(self.program.macros.push(Macro {
            name: item.ident.name.clone(),
            rules: Arc::clone(rules),
            krate: self.krate,
            presence: place.presence,
            earlier: place.site.macros,
        }) as u32);
        place.site.macros = Some(id);
        self.contents.macros.push(id);
        self.document(&item.attrs, Some(item), place);
        if has_attr(&self.effective(&item.attrs), "macro_export") {
            let site = Site { scope: self.program[self.krate].root, macros: None };
            let meaning = Meaning::Known(Res::Macro(id));
            self.declare(
                &Place { site, ..place.clone() },
                &item.ident.name,
                Visibility::Public,
                meaning,
            );
        }
    }
}

fn has_attr(attrs: &[Attr], name: &str) -> bool {
    attrs.iter().any(|attr| attr.name() == name)
}
