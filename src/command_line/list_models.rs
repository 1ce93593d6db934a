//! `cellarium models`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::console::{columns, print};
use crate::Result;
use crate::model::{About, Parameter, Registry};

#[derive(clap::Args)]
pub struct Args {
    /// Show only this model
    model: Option<String>,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args, registry: &Registry) -> Result<ExitCode> {
    let abouts: Vec<&About> = match &args.model {
        Some(name) => vec![registry.find(name)?.about()],
        None => registry.models().collect(),
    };
    if args.json {
        print(json!({ "models": abouts.into_iter().map(as_json).collect::<Result<Vec<_>>>()? }))?;
    } else {
        print(abouts.into_iter().map(as_text).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(about: &About) -> Result<Value> {
    let parameter = |it: &Parameter| {
        let default = Value::from(&it.default_value()?);
        Ok(
            json!({ "name": it.name, "help": it.help, "default": default, "allowed": it.kind.to_string(), "live": it.live, "zoned": it.is_zoned }),
        )
    };
    Ok(json!({
        "name": about.name,
        "help": about.help,
        "width": about.size.width(),
        "height": about.size.height(),
        "edges": about.edges.to_string(),
        "parameters": about.parameters.iter().map(parameter).collect::<Result<Vec<_>>>()?,
        "colors": about.colors.iter().map(|it| json!({ "name": it.name, "help": it.help })).collect::<Vec<_>>(),
        "presets": about.presets.iter().map(|it| json!({ "name": it.name, "help": it.help() })).collect::<Vec<_>>(),
    }))
}

fn as_text(about: &About) -> String {
    // Parameters are not in columns, since a default can be as long as a line.
    let parameter = |it: &Parameter| {
        let live = if it.live { "; can change during a run" } else { "" };
        let zoned = if it.is_zoned { format!("; a zone's own is zoneN.{}", it.name) } else { String::new() };
        format!("    {} = {}\n        {}\n        ({}{live}{zoned})", it.name, it.default, it.help, it.kind)
    };
    let row = |name: &str, help: &str| vec![format!("    {name}"), help.to_owned()];
    let sections = [
        ("Parameters (--set)", about.parameters.iter().map(parameter).collect::<Vec<_>>().join("\n")),
        ("Colours (--color)", columns(&about.colors.iter().map(|it| row(it.name, it.help)).collect::<Vec<_>>())),
        ("Presets", columns(&about.presets.iter().map(|it| row(it.name, it.help())).collect::<Vec<_>>())),
    ];
    let head =
        format!("{}: {}\n  The default world is {} with edges {}.", about.name, about.help, about.size, about.edges);
    let sections = sections.iter().filter(|(_, lines)| !lines.is_empty());
    sections.fold(head, |text, (title, lines)| format!("{text}\n  {title}\n{lines}"))
}
