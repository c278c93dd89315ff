//! `cfg` and `cfg_attr`, in three-valued logic: `None` is "a build script decides".

use super::{CrateId, CrateKind, Program};
use crate::source::ast::Attr;
use crate::source::token::{Delimiter, Token, Tokens};

/// Which builds of its crate have an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presence {
    /// As a dependency, or as the program itself.
    pub normal: Option<bool>,
    pub test: Option<bool>,
    /// When rustdoc looks for doctests.
    pub doc: Option<bool>,
}

impl Presence {
    pub const ALWAYS: Self = Self { normal: Some(true), test: Some(true), doc: Some(true) };
    pub const TEST_ONLY: Self = Self { normal: Some(false), test: Some(true), doc: Some(false) };

    pub fn and(self, other: Self) -> Self {
        Self {
            normal: all([self.normal, other.normal]),
            test: all([self.test, other.test]),
            doc: all([self.doc, other.doc]),
        }
    }

    pub fn is_never(self) -> bool {
        [self.normal, self.test, self.doc] == [Some(false); 3]
    }

    pub fn is_test_only(self) -> bool {
        self.normal == Some(false)
    }

    /// The view in which code of `krate` with this presence is best read.
    pub fn view(self, krate: CrateId) -> View {
        View(self.is_test_only().then_some(krate))
    }
}

/// One build: the crate that is compiled as a test, if any, with all others as its dependencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View(pub Option<CrateId>);

impl View {
    /// Whether this build has an item of `krate`.
    pub fn has(self, krate: CrateId, presence: Presence) -> Option<bool> {
        if self.0 == Some(krate) { presence.test } else { presence.normal }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Build {
    Normal,
    Test,
    Doc,
}

impl Program {
    /// The builds in which a predicate holds.
    pub fn holds(&self, krate: CrateId, predicate: &Tokens) -> Presence {
        let normal = self.predicate(krate, Build::Normal, predicate);
        let varies = ["test", "doc", "doctest"].iter().any(|name| predicate.mentions(name));
        let other = |build| if varies { self.predicate(krate, build, predicate) } else { normal };
        Presence { normal, test: other(Build::Test), doc: other(Build::Doc) }
    }

    /// The builds that these attributes leave an item in.
    pub fn presence(&self, krate: CrateId, attrs: &[Attr]) -> Presence {
        let conditions = attrs
            .iter()
            .filter(|attr| attr.tokens.first().is_some_and(|first| first.text.starts_with("cfg")));
        conditions.fold(Presence::ALWAYS, |presence, attr| match (attr.name(), attr.args()) {
            ("cfg", Some(predicate)) => presence.and(self.holds(krate, &predicate)),
            ("cfg_attr", Some(args)) => {
                let Some((when, attrs)) = self.conditional(krate, attr, &args) else {
                    return presence;
                };
                let then = self.presence(krate, &attrs);
                let implies = |when: Option<bool>, then| any([when.map(|holds| !holds), then]);
                presence.and(Presence {
                    normal: implies(when.normal, then.normal),
                    test: implies(when.test, then.test),
                    doc: implies(when.doc, then.doc),
                })
            }
            _ => presence,
        })
    }

    /// The attributes after `cfg_attr`, or `None` if there is none to apply. One that cannot be
    /// decided stays as it is.
    pub fn apply_cfg_attrs(&self, krate: CrateId, attrs: &[Attr]) -> Option<Vec<Attr>> {
        attrs.iter().find(|attr| attr.name() == "cfg_attr")?;
        let apply = |attr: &Attr| {
            let args = attr.args().filter(|_| attr.name() == "cfg_attr");
            let Some((when, attrs)) = args.and_then(|args| self.conditional(krate, attr, &args))
            else {
                return vec![attr.clone()];
            };
            match if attrs.iter().all(|attr| attr.name() == "doc") { when.doc } else { when.test } {
                Some(true) => self.apply_cfg_attrs(krate, &attrs).unwrap_or(attrs),
                Some(false) => Vec::new(),
                None => vec![attr.clone()],
            }
        };
        Some(attrs.iter().flat_map(apply).collect())
    }

    fn conditional(
        &self,
        krate: CrateId,
        attr: &Attr,
        args: &Tokens,
    ) -> Option<(Presence, Vec<Attr>)> {
        let parts = args.split(",");
        let (predicate, attrs) = parts.split_first()?;
        let attrs = attrs.iter().map(|tokens| Attr::new(tokens, attr.span));
        Some((self.holds(krate, predicate), attrs.collect()))
    }

    fn predicate(&self, krate: CrateId, build: Build, tokens: &Tokens) -> Option<bool> {
        let tokens = tokens.split(",").first()?.uncaptured();
        let name = tokens.first()?.text.as_str();
        let rest = tokens.skip(1);
        if let Some(operands) = rest.as_group(Delimiter::Paren) {
            let operands = operands.split(",");
            let mut operands = operands.iter().map(|operand| self.predicate(krate, build, operand));
            return match name {
                "all" => all(operands),
                "any" => any(operands),
                "not" => operands.next()?.map(|holds| !holds),
                _ => None,
            };
        }
        let value = match rest.is_empty() {
            true => None,
            false => Some(rest.skip(1).uncaptured().first().and_then(Token::string)?),
        };
        match (name, value) {
            ("true" | "false", None) => Some(name == "true"),
            ("test", None) => Some(build == Build::Test && self[krate].kind != CrateKind::Doctest),
            ("doc" | "doctest", None) => Some(build == Build::Doc),
            (name, value) => self.plan.cfg(self[krate].package?, name, value.as_deref()),
        }
    }
}

/// "And" in three-valued logic.
pub fn all(operands: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(true);
    for operand in operands {
        if operand == Some(false) {
            return operand;
        }
        so_far = so_far.and(operand);
    }
    so_far
}

fn any(operands: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    all(operands.into_iter().map(|operand| operand.map(|holds| !holds))).map(|none| !none)
}
