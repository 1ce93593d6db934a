//! The `cellarium` program.

fn main() -> std::process::ExitCode {
    cellarium::cli::main()
}
