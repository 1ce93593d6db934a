//! `cellarium models`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::console::{columns, print};
use crate::engine::{About, Parameter};
use crate::{Result, models};

#[derive(clap::Args)]
pub struct Args {
    /// Show only this model
    model: Option<String>,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let abouts: Vec<&About> = match &args.model {
        Some(name) => vec![models::find(name)?.about()],
        None => models::ALL.iter().map(|model| model.about()).collect(),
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
            json!({ "name": it.name, "help": it.help, "default": default, "allowed": it.kind.to_string(), "live": it.live }),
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
    let row = |first: &str, second: &str| vec![format!("    {first}"), second.to_owned()];
    let parameter = |it: &Parameter| {
        let live = if it.live { "; can change during a run" } else { "" };
        [row(&format!("{} = {}", it.name, it.default), it.help), row("", &format!("({}{live})", it.kind))]
    };
    let sections: [(&str, Vec<_>); 3] = [
        ("Parameters (--set)", about.parameters.iter().flat_map(parameter).collect()),
        ("Colours (--color)", about.colors.iter().map(|it| row(it.name, it.help)).collect()),
        ("Presets", about.presets.iter().map(|it| row(it.name, it.help())).collect()),
    ];
    let head =
        format!("{}: {}\n  The default world is {} with edges {}.", about.name, about.help, about.size, about.edges);
    let sections = sections.iter().filter(|(_, rows)| !rows.is_empty());
    sections.fold(head, |text, (title, rows)| format!("{text}\n  {title}\n{}", columns(rows)))
}
