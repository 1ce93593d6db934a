//! The `cellarium` program.

fn main() -> std::process::ExitCode {
    // Without a desktop session, Mesa's layer for ordering adapters prints errors that mean nothing. We order
    // adapters ourselves.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[expect(unsafe_code, reason = "the layer can be turned off only through the environment")]
        // SAFETY: there is no other thread yet.
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    cellarium::cli::main()
}
