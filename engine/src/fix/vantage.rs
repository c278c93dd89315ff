//! What code at one place can see, and how it must spell what it cannot see directly.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{self, quote, word};
use crate::source::ast::{MacroCall, Path, Visibility};
use crate::source::program::{
    Crate, CrateId, CrateKind, DefId, Namespace, Program, Res, Resolver, ScopeId, Site, View,
};
use crate::source::token::{Name, Tokens};
use crate::source::workspace::TargetKind;

const NAMESPACES: [Namespace; 2] = [Namespace::Type, Namespace::Value];

pub struct Vantage<'p> {
    pub program: &'p Program,
    pub site: Site,
    resolver: RefCell<Resolver<'p>>,
    /// The members of each type that was asked about.
    pub(super) members: RefCell<FxHashMap<DefId, Rc<[DefId]>>>,
}

impl<'p> Vantage<'p> {
    /// From test code at `site`.
    pub fn new(program: &'p Program, site: Site) -> Self {
        let view = View(Some(program[site.scope].krate));
        let resolver = RefCell::new(Resolver::new(program, view));
        Self { program, site, resolver, members: RefCell::default() }
    }

    pub fn krate(&self) -> &'p Crate {
        &self.program[self.program[self.site.scope].krate]
    }

    pub fn view(&self) -> View {
        self.resolver.borrow().view
    }

    pub fn can_see(&self, vis: Visibility, owner: ScopeId) -> bool {
        self.program.is_visible(vis, owner, self.site.scope)
    }

    pub fn is_foreign(&self, def: DefId) -> bool {
        self.program.crate_of(def) != self.program[self.site.scope].krate
    }

    /// What a name means in `scope`, the preludes apart.
    pub fn lookup_in(&self, scope: ScopeId, name: &Name) -> Option<Res> {
        NAMESPACES
            .iter()
            .find_map(|&namespace| self.resolver.borrow_mut().in_scope(scope, name, namespace))
    }

    pub fn lookup(&self, name: &Name) -> Option<Res> {
        self.lookup_in(self.site.scope, name)
    }

    /// Whether a name is in the prelude or is that of a dependency.
    pub fn is_global(&self, name: &Name) -> bool {
        NAMESPACES.iter().any(|&space| {
            self.resolver.borrow_mut().outside(self.site.scope, name, space).is_some()
        })
    }

    /// Whether a name means anything here.
    pub fn knows(&self, name: &Name) -> bool {
        matches!(name.as_str(), "true" | "false")
            || self.lookup(name).is_some()
            || self.is_global(name)
    }

    pub fn resolve_in(&self, scope: ScopeId, path: &Path, namespace: Namespace) -> Option<Res> {
        self.resolver.borrow_mut().whole_path(scope, path, namespace)
    }

    /// The function or constant that a path names, be it free or associated with a type.
    pub fn definition(&self, path: &Path) -> Option<DefId> {
        let found = self.resolver.borrow_mut().path(self.site.scope, path, Namespace::Value)?;
        match found {
            (Res::Def(def), used) if used == path.segments.len() => Some(def),
            (Res::Def(of_type), _) => self.member(of_type, &path.last().ident.name),
            _ => None,
        }
    }

    /// The one method of this name that test code defines.
    pub fn test_method(&self, name: &str) -> Option<DefId> {
        let is_method = |&id: &DefId| {
            let def = &self.program[id];
            def.name() == name
                && def.function().is_some_and(|f| f.receiver.is_some() && f.body.is_some())
                && self.is_test_code(id)
        };
        let mut methods = definitions(self.program, self.krate()).filter(is_method);
        methods.next().filter(|_| methods.next().is_none())
    }

    pub fn is_test_code(&self, def: DefId) -> bool {
        let kind = self.program[self.program.crate_of(def)].kind;
        self.program[def].presence.is_test_only()
            || matches!(kind, CrateKind::Target { kind: TargetKind::Test, .. })
    }

    /// The output of a `macro_rules!` of the workspace.
    pub fn expand(&self, call: &MacroCall, input: &Tokens) -> Option<Tokens> {
        let Res::Macro(id) = self.resolver.borrow_mut().macro_at(self.site, call)? else {
            return None;
        };
        let found = &self.program[id];
        let home = self.crate_name(found.krate).filter(|_| found.krate != Program::MODEL)?;
        let output = found.rules.expand(input, |span| span).ok()?;
        let homes = (0..output.len()).filter(|&at| output[at].is("$crate"));
        Some(code::splice(&output, homes.map(|at| (at..at + 1, word(&home))).collect()))
    }

    fn crate_name(&self, krate: CrateId) -> Option<Name> {
        if krate == self.program[self.site.scope].krate {
            return Some("crate".into());
        }
        self.krate()
            .externs
            .iter()
            .filter(|(_, known)| **known == Some(krate))
            .map(|(name, _)| name)
            .min()
            .cloned()
    }

    /// The shortest path by which code here can name `res`, which goes by `name` somewhere.
    pub fn spell(&self, res: &Res, name: &Name) -> Option<Tokens> {
        let program = self.program;
        let path = |names: &mut dyn Iterator<Item = &Name>| {
            code::separated(names.map(|name| word(name)), "::")
        };
        if self.lookup(name).as_ref() == Some(res) {
            return Some(word(name));
        }
        let (scope, own_name) = match res {
            Res::Def(def) => (program[*def].site.scope, program[*def].name()),
            Res::Module(module) if program[*module].parent.is_none() => {
                return Some(word(&self.crate_name(program[*module].krate)?));
            }
            Res::Module(module) => (program[*module].parent?, program[*module].name.as_ref()?),
            Res::Variant(def, index) => {
                let variant = word(&program[*def].variants()[*index].ident.name);
                return Some(quote("$::$", &[&self.spell_def(*def)?, &variant]));
            }
            Res::External(names) => return Some(path(&mut names.iter())),
            Res::Macro(_) | Res::Ambiguous => return None,
        };
        let krate = program[scope].krate;
        if krate == Program::MODEL {
            return Some(path(&mut program.module_path(scope).iter().skip(1).chain([own_name])));
        }
        let mut resolver = self.resolver.borrow_mut();
        let mut queue = VecDeque::from([(program[krate].root, vec![self.crate_name(krate)?])]);
        queue.push_front((self.site.scope, Vec::new()));
        while let Some((module, names)) = queue.pop_front() {
            for name in [own_name, name] {
                let is_there = |&space: &Namespace| {
                    resolver.visible_in(module, name, space, self.site.scope).as_ref() == Some(res)
                };
                if NAMESPACES.iter().any(is_there) {
                    return Some(path(&mut names.iter().chain([name])));
                }
            }
            let inner = program[krate]
                .contents()
                .modules
                .iter()
                .filter(|&&inner| program[inner].parent == Some(module));
            for &inner in inner.filter(|&&inner| self.can_see(program[inner].vis, module)) {
                queue.push_back((
                    inner,
                    names.iter().chain(&program[inner].name).cloned().collect(),
                ));
            }
        }
        None
    }

    pub fn spell_def(&self, def: DefId) -> Option<Tokens> {
        self.spell(&Res::Def(def), self.program[def].name())
    }

    /// The `use` that makes the methods of a trait callable here, if they are not yet.
    pub fn trait_import(&self, of_trait: DefId) -> Option<Tokens> {
        let is_seen = self.resolver.borrow_mut().sees_trait(self.site.scope, of_trait);
        let is_needed = !is_seen && !self.is_global(self.program[of_trait].name());
        Some(quote("use $ as _;", &[&self.spell_def(of_trait).filter(|_| is_needed)?]))
    }

    /// Code that was written in `origin`, respelled to mean the same here.
    pub fn import(&self, code: &Tokens, origin: ScopeId, locals: &[Name]) -> Option<Tokens> {
        let (mut edits, same_crate) =
            (Vec::new(), self.program[origin].krate == self.program[self.site.scope].krate);
        if origin == self.site.scope {
            return Some(code.clone());
        }
        for at in path_heads(code).filter(|&at| !locals.contains(&code[at].text)) {
            let name = &code[at].text;
            match self.lookup_in(origin, name) {
                _ if name == "super" || (name == "crate" && !same_crate) => return None,
                Some(res) if self.lookup(name).as_ref() != Some(&res) => {
                    edits.push((at..at + 1, self.spell(&res, name)?));
                }
                _ => {}
            }
        }
        let traits = self.program.names_in(origin).into_iter().filter_map(|name| {
            match self.lookup_in(origin, &name)? {
                Res::Def(def) if self.program[def].is_trait() => Some(def),
                _ => None,
            }
        });
        let is_used = |&def: &DefId| {
            self.program[def].members().iter().any(|&m| code.mentions(self.program[m].name()))
        };
        edits
            .extend(traits.filter(is_used).filter_map(|def| Some((0..0, self.trait_import(def)?))));
        Some(code::splice(code, edits))
    }
}

/// The index of each name that starts a path.
pub fn path_heads(code: &Tokens) -> impl Iterator<Item = usize> + '_ {
    (0..code.len()).filter(|&at| {
        code[at].is_name()
            && !code[..at].last().is_some_and(|before| before.is(".") || before.is("::"))
            && !code.get(at + 1).is_some_and(|after| after.is(":") || after.is("!"))
    })
}

/// All that a crate defines outside function bodies, the members of `impl`s and traits included.
fn definitions<'p>(program: &'p Program, krate: &'p Crate) -> impl Iterator<Item = DefId> + 'p {
    let free = krate.contents().defs.iter().copied().filter(|&def| program[def].owner.is_none());
    free.flat_map(|def| std::iter::once(def).chain(program[def].members().iter().copied()))
}
