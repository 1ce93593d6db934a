//! `cellarium new`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::console::say;
use crate::error::refuse;
use crate::model::file;
use crate::{Error, Result, text};

/// The files to start from, by name. The first is the default.
const TEMPLATES: [(&str, &str); 4] = [
    ("forest-fire", include_str!("../../models/forest-fire.wgsl")),
    ("brain", include_str!("../../models/brain.wgsl")),
    ("dilemma", include_str!("../../models/dilemma.wgsl")),
    ("gray-scott", include_str!("../../models/gray-scott.wgsl")),
];

#[derive(clap::Args)]
pub struct Args {
    /// The file to write. One that is there is never replaced
    #[arg(value_name = "FILE.wgsl", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[arg(long, value_name = "NAME", default_value = TEMPLATES[0].0)]
    #[arg(help = format!("The model to copy: {}", text::alternatives(&TEMPLATES.map(|(name, _)| name))))]
    from: String,
}

pub fn main(args: &Args, program: &str) -> Result<ExitCode> {
    let (_, template) = TEMPLATES[text::choose("model to copy", &args.from, &TEMPLATES.map(|(name, _)| name))?];
    let path = match args.file.extension() {
        None => args.file.with_extension(file::EXTENSION),
        Some(_) => args.file.clone(),
    };
    let name = path.display();
    if !file::is_named_so(&name.to_string()) {
        refuse!("{name}: a model file's name ends in .{}", file::EXTENSION);
    }
    let mut created = std::fs::File::create_new(&path).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::AlreadyExists => Error::in_file(&path, "this is already there. Choose another name"),
        _ => Error::in_file(&path, cause),
    })?;
    created.write_all(template.as_bytes()).map_err(Error::writing(&path))?;
    say!("Wrote {name}. `{program} view` shows a model file, and `{program} check` says what is in it.");
    Ok(ExitCode::SUCCESS)
}
