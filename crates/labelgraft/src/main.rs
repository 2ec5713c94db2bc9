//! The `labelgraft` program.

fn main() -> std::process::ExitCode {
    labelgraft::main()
}
