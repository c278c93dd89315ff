//! Describes a resolved space to those outside the scanner: its functions, parameters and values.

use std::sync::Arc;

use super::binding::{Access, Binding};
use super::domain::{Choice, Domain, Form};
use super::eval::value::{Data, Value};
use super::pass::Setting;
use super::watch::Watched;
use super::{CellValue, DomainValue, Param, SubjectScan, Target, show};
use crate::source::program::{DefId, Program};
use crate::space::Scalar;

pub(super) fn described(setting: Setting, program: &Arc<Program>, space: &Watched) -> SubjectScan {
    let functions = space.functions.iter().map(|watched| Target {
        def: watched.function.def,
        call: watched.call,
        self_type: watched.function.self_type,
        bindings: watched
            .sources
            .iter()
            .map(|source| Some(source.as_ref()?.binding.clone()))
            .collect(),
    });
    let functions: Vec<_> = functions.collect();
    let name_of = |def: DefId| program.locate_name(def);
    let param = |(index, domain): (usize, &Domain)| {
        let bound = functions
            .iter()
            .find_map(|function| Some((function.def, function.bindings[index].as_ref()?)));
        let of_kind = |is_valid: bool| {
            let choices = domain
                .choices
                .iter()
                .filter(|choice| matches!(choice.cell, CellValue::Valid(_)) == is_valid);
            choices.map(|choice| domain_value(program, choice)).collect()
        };
        Param {
            name: domain.name.clone(),
            values: of_kind(true),
            invalid: of_kind(false),
            is_generic: matches!(bound, Some((_, Binding::Generic(_)))),
            ty: show::ty(program, &domain.accepts.ty).filter(|_| !domain.accepts.converts),
            defined_at: bound.and_then(|(function, binding)| match binding {
                Binding::Option { access: Access::Setter(setter), .. } => name_of(*setter),
                Binding::Option { owner, .. } => name_of(*owner),
                _ => name_of(function),
            }),
        }
    };
    let mut targets: Vec<_> = space
        .functions
        .iter()
        .filter_map(|watched| name_of(watched.function.declared_by))
        .collect();
    targets.dedup();
    SubjectScan {
        package: space.package.map_or_default(|id| setting.workspace[id].name.clone()),
        targets,
        params: space.domains.iter().enumerate().map(param).collect(),
        calls: Arc::default(),
        unread: Vec::new(),
        bad_comments: Vec::new(),
        program: Arc::clone(program),
        functions,
    }
}

fn domain_value(program: &Program, choice: &Choice) -> DomainValue {
    let (entry, label) = (choice.entry.clone(), &choice.entry.label.text);
    let Form::Value(value, _) = &choice.form else {
        let source = entry
            .class
            .as_ref()
            .map_or(Some(label.clone()), |class| Some(class.example.as_ref()?.text.clone()));
        return DomainValue { entry, scalar: None, source, defined_at: None };
    };
    let scalar = match &value.data {
        Data::Bool(truth) => Some(Scalar::Bool(*truth)),
        Data::Int(int, _) => Some(Scalar::Int(*int)),
        // Rules compare with decimal literals, which an `f32` only comes near.
        Data::Float(float, _) => {
            Some(Scalar::Float(show::value(program, value).parse().unwrap_or(*float)))
        }
        Data::Char(char) => Some(Scalar::Char(*char)),
        Data::Text(text) => Some(Scalar::Text(text.to_string())),
        _ => None,
    };
    let is_plain = |value: &Value| {
        value.as_text().is_some_and(|text| text == label)
            || matches!(value.data, Data::Char(char) if char.to_string() == *label)
    };
    let source = Some(if is_plain(value) { show::value(program, value) } else { label.clone() });
    let defined_at = value
        .as_variant()
        .and_then(|(def, index)| program.locate(program[def].variants()[index].ident.span));
    DomainValue { entry, scalar, source, defined_at }
}
