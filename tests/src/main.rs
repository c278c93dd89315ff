//! `cargo-covaudit` under another name, so that the tests always run today's code.

fn main() -> std::process::ExitCode {
    cargo_covaudit::main()
}
