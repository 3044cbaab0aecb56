//! The `umbel` command.

fn main() -> std::process::ExitCode {
    umbel_cli::run(std::env::args_os()).into()
}
