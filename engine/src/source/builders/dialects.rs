//! What the settings of each crate's derive mean. A setting that is not listed here leaves its
//! field unknown or, on the struct, the whole builder.

use super::settings::Settings;
use super::{Builder, Member, Setter, Style};

const BY_TYPE: &str = "Default::default()";

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    DeriveBuilder,
    TypedBuilder,
    Bon,
}

impl Dialect {
    /// Each with its crate and the name of its derive.
    pub const ALL: [(Self, &str, &str); 3] = [
        (Self::DeriveBuilder, "derive_builder", "Builder"),
        (Self::TypedBuilder, "typed_builder", "TypedBuilder"),
        (Self::Bon, "bon", "Builder"),
    ];

    pub(super) fn builder(self, settings: &Settings, target: &str) -> Option<Builder> {
        let known = match self {
            Self::DeriveBuilder => {
                "name pattern default derive. no_std try_setter public private vis field. crate \
                custom_constructor create_empty build_fn. \
                setter.into setter.strip_option setter.prefix"
            }
            Self::TypedBuilder => {
                "doc crate_module_path field_defaults. builder_method. builder_type. \
                build_method.name build_method.vis build_method.doc"
            }
            Self::Bon => {
                "const crate derive. state_mod state_mod. on.into on.overwritable \
                start_fn start_fn. finish_fn finish_fn. builder_type builder_type."
            }
        };
        let name = |keys: &[&str], usual: &str| {
            keys.iter().find_map(|key| settings.unquoted(key)).unwrap_or_else(|| usual.into())
        };
        let finish = ["build_fn.name", "build_method.name", "finish_fn", "finish_fn.name"];
        settings.are_all(known).then(|| Builder {
            name: name(&["name", "builder_type", "builder_type.name"], &format!("{target}Builder")),
            start: match self {
                Self::DeriveBuilder => name(&["create_empty"], "create_empty"),
                _ => name(&["builder_method.name", "start_fn", "start_fn.name"], "builder"),
            },
            finish: (!settings.is_on("build_fn.skip")).then(|| name(&finish, "build")),
            validate: settings.unquoted("build_fn.validate"),
            style: match (self, settings.unquoted("pattern").as_deref()) {
                (Self::DeriveBuilder, None | Some("mutable")) => Style::Mutable,
                (_, Some("immutable")) => Style::Immutable,
                _ => Style::Owned,
            },
        })
    }

    /// What holds for each field unless it says otherwise.
    pub(super) fn inherited(self, of_struct: &Settings) -> Settings {
        match self {
            Self::DeriveBuilder => of_struct.below("setter.", "setter."),
            Self::TypedBuilder => of_struct.below("field_defaults.", ""),
            Self::Bon => Settings::default(),
        }
    }

    /// `of_struct` is the struct's type and its settings.
    pub(super) fn member(
        self,
        of_struct: (&str, &Settings),
        own: &Settings,
        name: &str,
        ty: &str,
    ) -> Option<Member> {
        match self {
            Self::DeriveBuilder => derive_builder(of_struct, own, name, ty),
            Self::TypedBuilder => typed_builder(own, name, ty),
            Self::Bon => bon(own, name, ty),
        }
    }
}

fn derive_builder(
    (target, of_struct): (&str, &Settings),
    own: &Settings,
    name: &str,
    ty: &str,
) -> Option<Member> {
    let known = "default try_setter public private vis field.public field.private field.vis \
        setter.into setter.strip_option setter.prefix setter.name setter.skip setter.custom";
    let default_in = |settings: &Settings, usual: &str| {
        let written = settings.unquoted("default").map(|code| format!("{{ {code} }}"));
        written.or_else(|| settings.is_on("default").then(|| usual.into()))
    };
    let is_skipped = own.is_on("setter.skip");
    let default = default_in(own, BY_TYPE)
        .or_else(|| {
            Some(format!(
                "{{ let whole: {target} = {}; whole.r#{name} }}",
                default_in(of_struct, BY_TYPE)?
            ))
        })
        .or_else(|| is_skipped.then(|| BY_TYPE.into()));
    let prefixed = own.unquoted("setter.prefix").map(|prefix| format!("{prefix}_{name}"));
    let method = own.unquoted("setter.name").or(prefixed).unwrap_or_else(|| name.into());
    let setter =
        (!is_skipped && !own.is_on("setter.custom")).then(|| usual_setter(own, method, ty));
    own.are_all(known).then(|| Member { setters: setter.into_iter().collect(), default })
}

fn typed_builder(own: &Settings, name: &str, ty: &str) -> Option<Member> {
    let known = "default default_code setter.doc setter.into setter.strip_option setter.strip_bool \
        setter.skip setter.prefix setter.suffix";
    let [prefix, suffix] =
        ["setter.prefix", "setter.suffix"].map(|key| own.unquoted(key).unwrap_or_default());
    let method = format!("{prefix}{name}{suffix}");
    let is_switch = own.is_on("setter.strip_bool");
    let setter = match is_switch {
        true => Setter { name: method, param: None, stores: "Some(true)".into() },
        false => usual_setter(own, method, ty),
    };
    let written = own.unquoted("default_code").or_else(|| own.code("default"));
    let default = written.or_else(|| (is_switch || own.is_on("default")).then(|| BY_TYPE.into()));
    let setters = (!own.is_on("setter.skip")).then_some(setter).into_iter().collect();
    own.are_all(known).then_some(Member { setters, default })
}

fn bon(own: &Settings, name: &str, ty: &str) -> Option<Member> {
    let known = "default into name required skip overwritable getter getter.";
    let method = own.code("name").unwrap_or_else(|| name.trim_prefix('_').into());
    let optional = payload(ty).filter(|_| !own.is_on("required"));
    let is_skipped = own.is_on("skip") || own.code("skip").is_some();
    let written = own.code("default").or_else(|| own.code("skip"));
    let written =
        written.map(|code| if own.is_on("into") { format!("({code}).into()") } else { code });
    let has_default = is_skipped || own.is_on("default") || optional.is_some();
    let default = written.or_else(|| has_default.then(|| BY_TYPE.into()));
    let stores = if optional.is_some() { "Some(Some(value))" } else { "Some(value)" };
    let takes = optional.unwrap_or(ty);
    let mut setters = vec![Setter {
        name: method.clone(),
        param: Some((takes.into(), own.is_on("into"))),
        stores: stores.into(),
    }];
    if default.is_some() && !own.is_on("into") {
        let stores = if optional.is_some() { "Some(value)" } else { "value" };
        setters.push(Setter {
            name: format!("maybe_{method}"),
            param: Some((format!("Option<{takes}>"), false)),
            stores: stores.into(),
        });
    }
    setters.retain(|_| !is_skipped);
    own.are_all(known).then_some(Member { setters, default })
}

fn usual_setter(own: &Settings, name: String, ty: &str) -> Setter {
    let stripped = payload(ty).filter(|_| own.is_on("setter.strip_option"));
    let stores = if stripped.is_some() { "Some(Some(value))" } else { "Some(value)" };
    let param = Some((stripped.unwrap_or(ty).into(), own.is_on("setter.into")));
    Setter { name, param, stores: stores.into() }
}

/// The `T` of `Option<T>`.
fn payload(ty: &str) -> Option<&str> {
    let (path, rest) = ty.split_once('<')?;
    rest.strip_suffix('>').filter(|_| path.split_whitespace().next_back() == Some("Option"))
}
