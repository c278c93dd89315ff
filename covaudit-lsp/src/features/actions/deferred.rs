//! An action that is yet to be worked out. It names things by their text, so it still means the
//! same after further edits.

use covaudit_engine::assist::{self, Refusal};
use covaudit_engine::audit::SpaceAudit;
use covaudit_engine::cover::Status;
use covaudit_engine::space::Interaction;
use covaudit_engine::text::Edit;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{MessageType, Url};

use crate::session::Session;
use crate::text::path_of;

#[derive(Serialize, Deserialize)]
pub struct Deferred {
    pub config: Url,
    pub space: String,
    pub deed: Deed,
}

#[derive(Serialize, Deserialize)]
pub enum Deed {
    InsertAll,
    Insert(Gap),
    Forbid(Gap),
    AddValue { param: String, value: String },
}

/// The names of parameters, each with the label of a value.
#[derive(Serialize, Deserialize)]
pub struct Gap(Vec<(String, String)>);

impl Deferred {
    pub fn edits(&self, session: &mut Session) -> Result<Vec<Edit>, Refusal> {
        let config = path_of(&self.config).unwrap_or_default();
        let found = session.projects.iter_mut().find_map(|project| {
            let space = project.spaces.iter().find(|space| space.is(&config, &self.space))?;
            Some((&mut project.auditor, space))
        });
        let Some((auditor, shown)) = found.filter(|(_, space)| !space.is_stale) else {
            return Err(Refusal(format!(
                "the space `{}` cannot be read; mend its config first",
                self.space
            )));
        };
        let space = &shown.audit;
        let wanted = match &self.deed {
            Deed::Forbid(gap) => return assist::forbid(space, &gap.within(space)?),
            Deed::AddValue { param, value } => {
                let gone = || Refusal(format!("`{param}` is no longer a parameter"));
                let param = space.space().find_param(param).ok_or_else(gone)?;
                return assist::add_value(auditor, &session.files, space, param, value);
            }
            Deed::Insert(gap) => Some(gap.within(space)?),
            Deed::InsertAll => None,
        };
        let inserted = assist::insert_cases(auditor, &session.files, space, wanted.as_ref())?;
        if let Some(left) = &inserted.left_out {
            session.show(MessageType::WARNING, left);
        }
        Ok(inserted.edits)
    }
}

impl Gap {
    pub fn new(audit: &SpaceAudit, interaction: &Interaction) -> Self {
        let space = audit.space();
        let spell = |&(param, value)| {
            (space.param(param).name.clone(), space.label(param, value).to_owned())
        };
        Self(interaction.values().iter().map(spell).collect())
    }

    fn within(&self, audit: &SpaceAudit) -> Result<Interaction, Refusal> {
        let find = |(name, label): &(String, String)| {
            let param = audit.space().find_param(name)?;
            let value = audit.space().param(param).find(label)?;
            (!audit.space().param(param).is_invalid(value)).then_some((param, value))
        };
        let interaction: Option<Interaction> = self.0.iter().map(find).collect();
        let is_missing = |gap: &Interaction| audit.coverage.status(gap) == Status::Missing;
        interaction
            .filter(is_missing)
            .ok_or_else(|| Refusal("that combination is no longer missing".into()))
    }
}
