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

/// As JSON, and as lines for a person.
pub fn describe(index: usize, adapter: &wgpu::Adapter) -> (Value, String) {
    let (info, limits) = (adapter.get_info(), adapter.limits());
    let kind = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => "discrete GPU",
        wgpu::DeviceType::IntegratedGpu => "integrated GPU",
        wgpu::DeviceType::Cpu => "software",
        _ => "other GPU",
    };
    let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
    let timestamps = adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let lines = format!(
        "{index}: {}\n   {kind}, {}, driver {driver}\n   one binding holds {} and one buffer {}; {} storage buffers a stage; {}",
        info.name,
        info.backend,
        text::bytes(limits.max_storage_buffer_binding_size),
        text::bytes(limits.max_buffer_size),
        limits.max_storage_buffers_per_shader_stage,
        if timestamps { "timestamps" } else { "no timestamps" },
    );
    let object = json!({
        "index": index,
        "name": info.name,
        "kind": kind,
        "api": info.backend.to_string(),
        "driver": driver,
        "max_binding_bytes": limits.max_storage_buffer_binding_size,
        "max_buffer_bytes": limits.max_buffer_size,
        "max_storage_buffers": limits.max_storage_buffers_per_shader_stage,
        "timestamps": timestamps,
    });
    (object, lines)
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let adapters = shared_adapters();
    let (objects, mut lines): (Vec<_>, Vec<_>) =
        adapters.list.iter().enumerate().map(|(index, it)| describe(index, it)).unzip();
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
        Some(_) if has_hardware => "\n`--backend auto` and `--backend gpu` use device 0.".to_owned(),
        _ if !adapters.hidden.is_empty() => "\n`--backend auto` uses the cpu backend.".to_owned(),
        Some(_) => {
            "\nThere is no hardware GPU, so `--backend auto` uses the cpu backend. `--backend gpu` uses device 0.\n\
            If this machine has a graphics card, its Vulkan driver is missing (a driver for CUDA alone is not enough)."
                .to_owned()
        }
        None => format!("No GPU adapter was found, so `--backend auto` uses the cpu backend.\n{INSTALL_ADVICE}"),
    });
    lines.extend(adapters.hiding().map(|hiding| format!("{hiding}.")));
    lines.extend(best.and_then(|best| adapters.doubt_about(best)).map(|doubt| format!("warning: {doubt}")));
    print(lines.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
