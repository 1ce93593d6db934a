//! Finding the adapters on this machine, and choosing one.

use wgpu::{Adapter, AdapterInfo, DeviceType};

use crate::{Error, Result, text};

/// What to do about having no adapter.
pub const INSTALL_ADVICE: &str = "Install your graphics card's driver with its Vulkan support (a driver for CUDA \
    alone is not enough). On Debian or Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers` covers AMD and Intel \
    cards and adds a software adapter.";

/// Whether the adapter is a program on the CPU, such as lavapipe.
pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

/// The adapters that can run compute shaders, best first. A `--device` index counts along this list.
pub struct Adapters {
    pub instance: wgpu::Instance,
    pub list: Vec<Adapter>,
}

impl Adapters {
    pub fn find() -> Self {
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor {
                flags: wgpu::InstanceFlags::empty(),
                // Some drivers would rather swap than refuse an allocation, and then crawl.
                memory_budget_thresholds: wgpu::MemoryBudgetThresholds {
                    for_resource_creation: Some(98),
                    for_device_loss: None,
                },
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            }
            .with_env(),
        );
        let mut list = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        list.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        });
        list.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        Self { instance, list }
    }

    /// The adapter with this index, or with this in its name; by default the best one.
    pub fn choose(&self, wanted: Option<&str>) -> Result<&Adapter> {
        let Some(best) = self.list.first() else {
            return Err(Error::Device(format!("no GPU adapter was found. {INSTALL_ADVICE}")));
        };
        let Some(wanted) = wanted.map(str::trim) else { return Ok(best) };
        let names: Vec<String> = self.list.iter().map(|adapter| adapter.get_info().name).collect();
        position_of(wanted, &names).map(|index| &self.list[index]).ok_or_else(|| {
            let known: Vec<String> = names.iter().enumerate().map(|(index, name)| format!("{index}: {name}")).collect();
            Error::Input(format!("no device matches {}. The devices are {}", text::quoted(wanted), known.join("; ")))
        })
    }
}

fn position_of(wanted: &str, names: &[String]) -> Option<usize> {
    match wanted.parse::<usize>() {
        // Longer numbers are model names, such as 4090.
        Ok(index) if wanted.len() <= 2 => (index < names.len()).then_some(index),
        _ => names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())),
    }
}

#[cfg(test)]
mod tests {
    use super::position_of;

    #[test]
    fn a_device_is_found_by_index_or_by_part_of_its_name() {
        let names = ["GeForce RTX 4090".to_owned(), "llvmpipe (LLVM 15.0.6)".to_owned()];
        let found = ["1", "4090", "LLVMpipe", "5", "radeon"].map(|wanted| position_of(wanted, &names));
        assert_eq!(found, [Some(1), Some(0), Some(1), None, None]);
    }
}
