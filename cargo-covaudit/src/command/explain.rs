//! `explain`: who covers one combination, or why nobody can.

use crate::args::PlainFormat;
use crate::render::{explanation, json};
use crate::session::Session;
use crate::{Exit, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cargo covaudit explain interpolate method=Nearest boundary=Clamp")]
pub struct Args {
    #[arg(value_name = "SPACE")]
    name: String,
    /// The combination; a variant may be shortened to its last segment
    #[arg(value_name = "PARAM=VALUE", required = true, value_parser = assignment)]
    values: Vec<(String, String)>,
    /// How to print the answer
    #[arg(long, value_enum, default_value = "human")]
    format: PlainFormat,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (param, value) = text.split_once('=').ok_or("expected a parameter, `=` and a value")?;
    Ok((param.trim().to_owned(), value.to_owned()))
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    session.options.spaces = vec![args.name.clone()];
    let audit = session.audit(session.auditor())?;
    let [space] = audit.spaces.as_slice() else {
        return Err(format!(
            "several packages have a space named `{}`; choose one with `-p`",
            args.name
        )
        .into());
    };
    let explained = space.explain(space.model.row(&args.values)?.known().collect());
    match args.format {
        PlainFormat::Human => {
            session.console.print(&explanation::render(audit, space, &explained))?
        }
        PlainFormat::Json => {
            session.console.print_json(&json::explain(audit, space, &explained))?
        }
    }
    Ok(Exit::Passed)
}
