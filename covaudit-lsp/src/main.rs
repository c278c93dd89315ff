//! The language server: renders the engine's findings and edits, and holds no audit logic.
//!
//! [`transport`] turns messages into jobs for the one [`worker`] thread, which owns the
//! [`session`] and takes them in the order in which they came.

mod disk;
mod features;
mod project;
mod session;
mod settings;
mod text;
mod transport;
mod worker;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "\
The language server of covaudit. An editor starts it, and speaks LSP on its standard streams.

Usage: covaudit-lsp [--stdio | --version | --help]";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match arguments.as_slice() {
        [] => return transport::serve(),
        [flag] if flag == "--stdio" => return transport::serve(),
        [flag] if flag == "--version" || flag == "-V" => {
            println!("covaudit-lsp {}", env!("CARGO_PKG_VERSION"));
        }
        [flag] if flag == "--help" || flag == "-h" => println!("{USAGE}"),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
