//! Finding the adapters on this machine, and choosing one.

use wgpu::{Adapter, AdapterInfo, DeviceType};

use super::visible::{PciAddress, VENDORS, Visible};
use crate::machine::tasks::block_on;
use crate::{Error, Result, text};

/// What to do about having no adapter.
pub const INSTALL_ADVICE: &str = "Install your graphics card's driver with its Vulkan support (a driver for CUDA \
    alone is not enough). On Debian or Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers` covers AMD and Intel \
    cards and adds a software adapter.";

/// Whether the adapter is a program on the CPU, such as lavapipe.
pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

pub fn describe(adapter: &Adapter) -> AdapterInfo {
    let info = adapter.get_info();
    // Browsers keep a card's name to themselves, and wgpu does not pass on what they do tell.
    #[cfg(page)]
    if info.name.is_empty() {
        return AdapterInfo { name: crate::machine::page::name_of_gpu(), ..info };
    }
    info
}

/// The adapters that can run compute shaders, best first. A `--device` index counts along this list.
pub struct Adapters {
    pub instance: wgpu::Instance,
    pub list: Vec<Adapter>,
    /// Cards that a scheduler did not give to this process, or may not have.
    pub hidden: Vec<Adapter>,
    /// What to say of those, for each vendor that has any.
    hiding: Vec<String>,
}

impl Adapters {
    pub fn find() -> Self {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        descriptor = descriptor.with_env();
        // Some drivers would rather swap than refuse an allocation, and then crawl. `with_env` would undo this.
        descriptor.memory_budget_thresholds.for_resource_creation = Some(98);
        let instance = wgpu::Instance::new(descriptor);
        let mut list = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        list.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        });
        list.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        let mut adapters = Self { instance, list, hidden: Vec::new(), hiding: Vec::new() };
        VENDORS.into_iter().for_each(|vendor| adapters.keep_visible_cards(vendor));
        adapters
    }

    fn keep_visible_cards(&mut self, vendor: u32) {
        let is_theirs = |adapter: &Adapter| adapter.get_info().vendor == vendor;
        let Some(first) = self.list.iter().position(is_theirs) else { return };
        let Some(Visible { variable, cards }) = Visible::of(vendor) else { return };
        let (mut kept, mut names, mut warning) = (Vec::new(), Vec::new(), cards.as_ref().err().copied());
        let cards = cards.unwrap_or_default();
        for adapter in self.list.extract_if(.., |adapter| is_theirs(adapter)) {
            let info = adapter.get_info();
            // DirectX gives all cards of one kind the same address.
            let address = PciAddress::parse(&info.device_pci_bus_id).filter(|_| info.backend == wgpu::Backend::Vulkan);
            if address.is_none() && !cards.is_empty() {
                warning = Some("only an adapter with Vulkan can be matched with it");
            }
            match cards.iter().position(|card| Some(*card) == address) {
                Some(rank) => kept.push((rank, adapter)),
                None => {
                    names.push(info.name);
                    self.hidden.push(adapter);
                }
            }
        }
        kept.sort_by_key(|(rank, _)| *rank);
        self.list.splice(first..first, kept.into_iter().map(|(_, adapter)| adapter));
        if !names.is_empty() {
            let why = warning.map(|why| format!(" ({why}; unset it to use any card)")).unwrap_or_default();
            self.hiding.push(format!("{variable} hides {}{why}", names.join(", ")));
        }
    }

    pub fn has_hardware(&self) -> bool {
        self.list.first().is_some_and(|adapter| !is_software(&adapter.get_info()))
    }

    /// What to say of the hidden cards, if there are any.
    pub fn hiding(&self) -> Option<String> {
        (!self.hiding.is_empty()).then(|| self.hiding.join(", and "))
    }

    /// Describes a listed adapter, for `devices` and `certify`.
    pub fn to_json(&self, adapter: &Adapter) -> serde_json::Value {
        let (info, limits) = (describe(adapter), adapter.limits());
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => "discrete GPU",
            DeviceType::IntegratedGpu => "integrated GPU",
            DeviceType::Cpu => "software",
            _ => "other GPU",
        };
        serde_json::json!({
            "index": self.list.iter().position(|listed| listed == adapter),
            "name": info.name,
            "kind": kind,
            "api": info.backend.to_string(),
            "driver": format!("{} {}", info.driver, info.driver_info).trim(),
            "max_binding_bytes": limits.max_storage_buffer_binding_size,
            "max_buffer_bytes": limits.max_buffer_size,
            "max_storage_buffers": limits.max_storage_buffers_per_shader_stage,
            "timestamps": adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY),
        })
    }

    /// The hardware that is like the best, and so of which no card is listed twice under two interfaces.
    #[cfg(feature = "mpi")]
    pub fn cards(&self) -> usize {
        let kind = |adapter: &Adapter| (adapter.get_info().device_type, adapter.get_info().backend);
        self.list.iter().take_while(|adapter| self.has_hardware() && kind(adapter) == kind(&self.list[0])).count()
    }

    /// What a `--device` names, each as [`Self::choose`] takes it: one, a list of indices, or `all`. That is all
    /// hardware, or if there is none, all software.
    pub fn each_named(&self, wanted: &str) -> Vec<String> {
        if wanted.trim().eq_ignore_ascii_case("all") {
            let kind = |adapter: &Adapter| (is_software(&adapter.get_info()), adapter.get_info().backend);
            let is_like_the_best = |index: &usize| *index == 0 || kind(&self.list[*index]) == kind(&self.list[0]);
            return (0..self.list.len().max(1)).filter(is_like_the_best).map(|index| index.to_string()).collect();
        }
        // A name may have a comma in it.
        let is_list = wanted.split(',').all(|part| part.trim().parse::<usize>().is_ok());
        if is_list { wanted.split(',').map(str::to_owned).collect() } else { vec![wanted.to_owned()] }
    }

    /// The adapter with this index, or with this in its name, or the first of several; by default the best one.
    pub fn choose(&self, wanted: Option<&str>) -> Result<&Adapter> {
        let Some(best) = self.list.first() else {
            let advice = self.hiding().unwrap_or_else(|| INSTALL_ADVICE.to_owned());
            return Err(Error::Device(format!("no GPU adapter was found. {advice}")));
        };
        let Some(several) = wanted.map(|wanted| self.each_named(wanted)) else { return Ok(best) };
        let wanted = several[0].trim();
        let names: Vec<String> = self.list.iter().map(|adapter| adapter.get_info().name).collect();
        position_of(wanted, &names).map(|index| &self.list[index]).ok_or_else(|| {
            let known = names.iter().enumerate().map(|(index, name)| format!("{index}: {name}"));
            let known: Vec<String> = known.chain(self.hiding()).collect();
            Error::input(format!("no device matches {}. The devices are {}", text::quoted(wanted), known.join("; ")))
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
