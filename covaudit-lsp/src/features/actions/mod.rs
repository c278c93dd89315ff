//! Code actions. Clients list them at every move of the cursor, so one that takes work is only
//! named in the list, and worked out when it is chosen.

mod declare;
mod deferred;
mod offers;

use covaudit_engine::assist::Refusal;
use covaudit_engine::audit::SpaceAudit;
use serde::Deserialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, ExecuteCommandParams, MessageType, Url, WorkspaceEdit};

use self::deferred::{Deed, Deferred};
pub use self::offers::list;
use crate::features::edits;
use crate::session::Session;
use crate::transport::Outgoing;

/// Takes the URI of a config and the name of a space.
pub const INSERT_CASES: &str = "covaudit-lsp.insertCases";
/// Takes the data of a code action, for the clients that cannot resolve one.
const APPLY: &str = "covaudit-lsp.apply";
pub const COMMANDS: [&str; 2] = [INSERT_CASES, APPLY];

pub fn has_gaps(space: &SpaceAudit) -> bool {
    !space.tally().is_complete() || !space.rejections.tally().is_complete()
}

pub fn resolve(session: &mut Session, mut action: CodeAction) -> Result<CodeAction> {
    if let Some(data) = &action.data {
        action.edit = work_out(session, &Deferred::deserialize(data).map_err(malformed)?);
    }
    Ok(action)
}

pub fn execute(session: &mut Session, params: ExecuteCommandParams) -> Result<()> {
    let arguments = serde_json::Value::Array(params.arguments);
    let deferred = match params.command.as_str() {
        INSERT_CASES => {
            let (config, space) = <(Url, String)>::deserialize(arguments).map_err(malformed)?;
            Deferred { config, space, deed: Deed::InsertAll }
        }
        APPLY => <(Deferred,)>::deserialize(arguments).map_err(malformed)?.0,
        other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
    };
    if let Some(edit) = work_out(session, &deferred) {
        session.outbox.send(Outgoing::Apply(edit));
    }
    Ok(())
}

/// A refusal goes to the user as a message, since clients only log a failed request.
fn work_out(session: &mut Session, deferred: &Deferred) -> Option<WorkspaceEdit> {
    session.refresh();
    let edits = deferred.edits(session);
    let edit = edits.and_then(|edits| edits::workspace_edit(session, &session.places(), &edits));
    edit.inspect_err(|Refusal(reason)| session.show(MessageType::WARNING, reason)).ok()
}

fn malformed(error: serde_json::Error) -> Error {
    Error::invalid_params(error.to_string())
}
