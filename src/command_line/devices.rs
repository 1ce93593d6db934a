//! `cellarium devices`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::console::print;
use crate::exec::gpu::INSTALL_ADVICE;
use crate::exec::shared_adapters;
use crate::{Result, text};

#[derive(clap::Args)]
pub struct Args {
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

/// Describes a device in words.
fn describe(device: &Value) -> String {
    let [name, kind, api, driver] = ["name", "kind", "api", "driver"].map(|key| device[key].as_str().unwrap_or(""));
    let [binding, buffer] =
        ["max_binding_bytes", "max_buffer_bytes"].map(|key| text::bytes(device[key].as_u64().unwrap_or(0)));
    format!(
        "{}: {name}\n   {kind}, {api}, driver {driver}\n   one binding holds {binding} and one buffer {buffer}; {} storage buffers a stage; {}",
        device["index"],
        device["max_storage_buffers"],
        if device["timestamps"] == true { "timestamps" } else { "no timestamps" },
    )
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let adapters = shared_adapters();
    let objects: Vec<Value> = adapters.list.iter().map(|adapter| adapters.to_json(adapter)).collect();
    let mut lines: Vec<String> = objects.iter().map(describe).collect();
    let (best, has_hardware) = (adapters.list.first(), adapters.has_hardware());
    if args.json {
        print(json!({
            "devices": objects,
            "default_device": best.map(|_| 0),
            "auto_backend": if has_hardware { "gpu" } else { "cpu" },
            "hidden": adapters.hidden.iter().map(|adapter| adapter.get_info().name).collect::<Value>(),
            "advice": (!has_hardware).then_some(INSTALL_ADVICE),
        }))?;
        return Ok(ExitCode::SUCCESS);
    }
    lines.push(match best {
        Some(_) if has_hardware => {
            "\n`--backend gpu` uses device 0. So does `--backend auto`, for worlds that it runs faster than the CPU."
                .to_owned()
        }
        _ if !adapters.hidden.is_empty() => "\n`--backend auto` uses the cpu backend.".to_owned(),
        Some(_) => {
            "\nThere is no hardware GPU, so `--backend auto` uses the cpu backend. `--backend gpu` uses device 0.\n\
            If this machine has a graphics card, its Vulkan driver is missing (a driver for CUDA alone is not enough)."
                .to_owned()
        }
        None => format!("No GPU adapter was found, so `--backend auto` uses the cpu backend.\n{INSTALL_ADVICE}"),
    });
    lines.extend(adapters.hiding().map(|hiding| format!("{hiding}.")));
    print(lines.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
