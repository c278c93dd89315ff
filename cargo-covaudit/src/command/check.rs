//! `check`: the audit, its gate, and its baselines.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use covaudit_engine::audit::Audit;
use covaudit_engine::config::Percent;
use covaudit_engine::cover::Request;

use crate::render::{github, html, json, junit, markdown, phrase, sarif, summary};
use crate::session::Session;
use crate::{Exit, Failure, baseline};

#[derive(clap::Args)]
#[group(id = "check")]
pub struct Args {
    /// Fail unless each space covers this share of its feasible interactions
    #[arg(long, value_name = "PERCENT")]
    fail_under: Option<Percent>,
    /// Pass the gaps that this file lists, and fail new ones
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write today's gaps to this file; with --baseline, only if there is no new one
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// List at most N missing and N excluded interactions of a space; counts stay whole
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
    Github,
    Sarif,
    Junit,
    Html,
}

pub fn run(session: &mut Session, args: &Args) -> Result<Exit, Failure> {
    session.options.fail_under = args.fail_under;
    session.options.baseline =
        args.baseline.as_deref().map(baseline::read).transpose()?.map(Arc::new);
    let audit = session.audit_anyway(session.auditor())?;
    if let Err(failure) = session.require_whole(audit) {
        // CI shows these at their lines, which is where a broken config wants attention.
        if matches!(args.format, Format::Github | Format::Sarif | Format::Junit) {
            print(session, audit, args)?;
        }
        return Err(failure);
    }
    if audit.spaces.is_empty() && (audit.gated || args.save_baseline.is_some()) {
        return Err(phrase::nothing_to_audit(audit).into());
    }
    if let (Some(known), Some(build)) = (&session.options.baseline, &audit.build) {
        for difference in known.differences(build) {
            session.console.warning(&format_args!("the baseline was saved {difference}"));
        }
    }
    print(session, audit, args)?;
    if let Some(path) = &args.save_baseline {
        baseline::save(session, audit, path)?;
    }
    Ok(if audit.passed() { Exit::Passed } else { Exit::Failed })
}

fn print(session: &Session, audit: &Audit, args: &Args) -> Result<(), Failure> {
    let console = session.console;
    match args.format {
        Format::Human => console.print(&summary::render(audit, &session.scope, args.limit)),
        Format::Json => console.print_json(&json::check(audit, args.limit)),
        Format::Markdown => console.print_raw(&markdown::check(audit, args.limit)),
        Format::Sarif => console.print_json(&sarif::render(audit)),
        Format::Junit => console.print_raw(&junit::render(audit)),
        Format::Html => console.print_raw(&html::render(audit, Request::default())?),
        Format::Github => {
            console.print_raw(&github::render(audit))?;
            let Some(path) =
                std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
            else {
                return Ok(());
            };
            let file = OpenOptions::new().append(true).create(true).open(path);
            let written = file
                .and_then(|mut file| file.write_all(markdown::check(audit, args.limit).as_bytes()));
            Ok(written.map_err(|error| format!("could not write the job summary: {error}"))?)
        }
    }
}
