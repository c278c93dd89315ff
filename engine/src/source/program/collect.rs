//! Walks items into scopes and definitions, expanding item macros on the way.

mod modules;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use self::modules::Folders;
use super::docs::Documented;
use super::expand::{Expanded, MAX_INVOCATION_TOKENS};
use super::{
    Contents, CrateId, Def, DefId, Entry, Macro, MacroId, Meaning, Presence, Program, Res,
    Resolver, ScopeId, Site, Sources, Unexpanded, View, write,
};
use crate::source::ast::{
    Attr, Block, Expr, ExprKind, Item, ItemKind, Items, MacroCall, StmtKind, Visibility,
};
use crate::source::macros::{MAX_MACRO_DEPTH, MacroError, MacroRules};
use crate::source::parse;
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

/// The items of one block.
#[derive(Debug)]
pub struct LocalItems {
    pub scope: ScopeId,
    /// The macros in textual scope after each statement.
    pub macros_after: Vec<Option<MacroId>>,
    /// Its functions, which hide the variables of outer blocks.
    pub values: Vec<Name>,
    /// All that it defines, methods and macros too, or imports under another name.
    pub names: Vec<Name>,
}

impl Program {
    /// Gives the items of `block` a scope within `site`.
    pub fn local_items(
        &self,
        sources: Sources,
        site: Site,
        presence: Presence,
        block: &Block,
    ) -> LocalItems {
        let krate = self[site.scope].krate;
        let scope = self.add_scope(krate, Some(site.scope), None, Visibility::Private, presence);
        let mut collector = Collector::new(self, sources, krate);
        let mut place = Place::new(Site { scope, ..site }, presence, Folders::default());
        let mut macros_after = Vec::new();
        for stmt in &block.stmts {
            match &stmt.kind {
                StmtKind::Item(item) => drop(collector.item(item, &mut place)),
                StmtKind::Expr { expr, .. } if stmt.attrs.is_empty() => {
                    collector.hoist(expr, &place)
                }
                _ => {}
            }
            macros_after.push(place.site.macros);
        }
        self.index_impls(krate, &collector.contents.defs, Some(scope));
        let defs = collector.contents.defs.iter().map(|&def| &self[def]);
        let values = defs
            .filter(|def| def.owner.is_none() && matches!(def.item.kind, ItemKind::Function(_)));
        LocalItems {
            scope,
            macros_after,
            values: values.map(|def| def.name().clone()).collect(),
            names: collector.contents.names(self),
        }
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
            _ => added.push(self.definition(item, &place)),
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

    fn invocation(&mut self, item: &Arc<Item>, call: &MacroCall, place: &mut Place) -> Vec<DefId> {
        if place.written_by.is_none() {
            self.invocation_fuel = MAX_INVOCATION_TOKENS;
        }
        let outermost = *place.written_by.get_or_insert(call.span);
        place.macro_depth += 1;
        let view = View((place.presence.test != Some(false)).then_some(self.krate));
        let mut resolver = Resolver::new(self.program, view);
        let expanded = match place.macro_depth {
            _ if self.invocation_fuel == 0 => return Vec::new(),
            depth if depth > MAX_MACRO_DEPTH => {
                self.invocation_fuel = 0;
                Expanded::Failed(MacroError::TooDeep.to_string())
            }
            _ => resolver.expand(self.sources, place.site, call, outermost),
        };
        let tokens = match expanded {
            Expanded::Tokens(tokens) => tokens,
            Expanded::File(file) => return self.included(&file, call, place),
            Expanded::Failed(error) => return self.give_up(call, place, Some(error)),
            Expanded::Foreign(_) => {
                self.deferred.push((Arc::clone(item), place.clone()));
                return Vec::new();
            }
        };
        // Even a small expansion has its cost.
        self.invocation_fuel = self.invocation_fuel.saturating_sub(tokens.len() + 32);
        if self.invocation_fuel == 0 {
            let error = format!("its expansion passes the limit of {MAX_INVOCATION_TOKENS} tokens");
            return self.give_up(call, place, Some(error));
        }
        match if place.owner.is_some() { parse::members(&tokens) } else { parse::items(&tokens) } {
            Ok(items) => self.items(&items.items, place),
            Err(error) => self.give_up(
                call,
                place,
                Some(format!("its output does not parse: {}", error.message)),
            ),
        }
    }

    /// The functions and constants that a statement macro writes hold in all of its block.
    fn hoist(&mut self, statement: &Expr, place: &Place) {
        let ExprKind::Macro(call) = &statement.kind else { return };
        let mut resolver = Resolver::new(self.program, place.presence.view(self.krate));
        let Expanded::Tokens(tokens) = resolver.expand(self.sources, place.site, call, call.span)
        else {
            return;
        };
        let has_items =
            ["fn", "const", "static"].iter().any(|keyword| tokens.find(keyword).is_some());
        for stmt in has_items
            .then(|| parse::statements(&tokens).ok())
            .flatten()
            .iter()
            .flat_map(|block| &block.stmts)
        {
            if let StmtKind::Item(item) = &stmt.kind
                && matches!(item.kind, ItemKind::Function(_) | ItemKind::Constant(_))
            {
                self.item(item, &mut place.clone());
            }
        }
    }

    fn give_up(&mut self, call: &MacroCall, place: &Place, error: Option<String>) -> Vec<DefId> {
        self.contents.unexpanded.push(Unexpanded {
            name: call.name().clone(),
            input: call.tokens.clone(),
            at: place.written_by.unwrap_or(call.span),
            error,
            presence: place.presence,
        });
        Vec::new()
    }

    /// Tries the deferred invocations again for as long as that defines something.
    fn expand_deferred(&mut self) {
        for _ in 0..MAX_MACRO_DEPTH {
            let before = (self.contents.macros.len(), self.contents.defs.len());
            for (item, mut place) in std::mem::take(&mut self.deferred) {
                self.invocation_fuel = MAX_INVOCATION_TOKENS;
                self.item(&item, &mut place);
            }
            if before == (self.contents.macros.len(), self.contents.defs.len()) {
                break;
            }
        }
        for (item, place) in std::mem::take(&mut self.deferred) {
            if let ItemKind::Macro(call) = &item.kind {
                self.give_up(call, &place, None);
            }
        }
    }
}

fn has_attr(attrs: &[Attr], name: &str) -> bool {
    attrs.iter().any(|attr| attr.name() == name)
}
