//! Every shader through the compilers of other platforms.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::shaders::{LARGE, parse, sources, stacked};
use crate::model::{Model, Registry, file};

fn validated(source: &str) -> (naga::Module, ModuleInfo) {
    let module = parse(source);
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    (module, info)
}

#[test]
fn every_shader_translates_to_msl() {
    // The oldest version that wgpu's Macs have.
    let options = msl::Options { lang_version: (2, 0), zero_initialize_workgroup_memory: false, ..Default::default() };
    for (module, info) in sources().iter().map(|(source, _)| validated(source)) {
        let (_, translated) = msl::write_string(&module, &info, &options, &msl::PipelineOptions::default()).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{:?}", translated.entry_point_names);
    }
}

/// With `HLSL_FOLDER` set, it also leaves them there for `scripts/check-fxc`.
#[test]
fn every_shader_translates_to_hlsl() {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    for (number, (module, info)) in sources().iter().map(|(source, _)| validated(source)).enumerate() {
        let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions::default());
        let translated = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        for (entry, name) in module.entry_points.iter().zip(translated.entry_point_names) {
            let (name, stage) = (name.unwrap(), hlsl::shader_stage_to_hlsl_str(entry.stage));
            if let Some(folder) = std::env::var_os("HLSL_FOLDER") {
                std::fs::write(std::path::Path::new(&folder).join(format!("{number}.{stage}.{name}.hlsl")), &text)
                    .unwrap();
            }
        }
    }
}

/// What Chromium logs while it shows a page, up to the line with `last` in it.
fn logged_by_chromium(page: &str, last: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("page.html"), page).unwrap();
    let flags = "--headless --enable-logging=stderr --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --disable-quic --enable-unsafe-webgpu --enable-features=Vulkan \
        --use-vulkan=swiftshader --use-angle=swiftshader --use-webgpu-adapter=swiftshader";
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args(flags.split_whitespace().chain(is_root.then_some("--no-sandbox")))
        .arg(format!("--user-data-dir={}", folder.path().display()))
        .arg(folder.path().join("page.html"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("chromium must be on the PATH, or named by CHROMIUM");
    let (sender, lines) = std::sync::mpsc::channel();
    let log = BufReader::new(browser.stderr.take().unwrap());
    std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut logged = Vec::new();
    // The limit only keeps a broken browser from hanging the tests.
    while let Ok(line) = lines.recv_timeout(std::time::Duration::from_secs(300)) {
        logged.push(line);
        if logged.last().is_some_and(|line| line.contains(last)) {
            break;
        }
    }
    browser.kill().and_then(|()| browser.wait()).unwrap();
    logged
}

#[test]
fn every_shader_passes_tint_with_no_warning() {
    let divergent = "@compute @workgroup_size(2) fn probe(@builtin(local_invocation_index) thread: u32) {
        if thread == 0u { workgroupBarrier(); }
    }";
    let all: Vec<String> = [divergent.to_owned()].into_iter().chain(sources().into_iter().map(|it| it.0)).collect();
    let page = format!(
        "<script type=module>
        const device = await (await navigator.gpu.requestAdapter()).requestDevice();
        const refused = [];
        for (const [number, code] of {}.entries()) {{
            const info = await device.createShaderModule({{ code }}).getCompilationInfo();
            if (info.messages.length > 0) refused.push(number);
        }}
        console.log(`Tint refused [${{refused}}]`);
        </script>",
        serde_json::json!(all)
    );
    let logged = logged_by_chromium(&page, "Tint refused");
    assert!(logged.last().is_some_and(|line| line.contains("Tint refused [0]")), "{}", logged.join("\n"));
}

/// With the checks that wgpu has naga add on a driver whose buffers are robust.
fn as_spirv(module: &naga::Module, info: &ModuleInfo) -> Vec<u32> {
    let options = spv::Options {
        lang_version: (1, 5),
        bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    spv::write_vec(module, info, &options, None).unwrap()
}

/// Each buffer's number and Vulkan's number for its kind.
fn descriptors(module: &naga::Module) -> Vec<String> {
    let descriptor = |global: &naga::GlobalVariable| {
        let kind = if global.space == naga::AddressSpace::Uniform { 6 } else { 7 };
        Some(format!("{}:{kind}", global.binding.as_ref()?.binding))
    };
    module.global_variables.iter().filter_map(|(_, global)| descriptor(global)).collect()
}

/// The most instructions that ticks' shaders may have for RDNA2, about a tenth over what they have. Those of one name
/// are in the order in which the trials need them.
#[cfg(target_os = "linux")]
const TICK_BUDGETS: [(&str, &[u32]); 19] = [
    ("intent", &[440, 1000]),
    ("resolve", &[1420, 1450]),
    ("emigrate", &[140]),
    ("inherit", &[1260, 1550]),
    ("advance", &[820, 970, 1110, 1260, 1010, 1280, 1550, 1820]),
    ("advance_by_table", &[1080]),
    ("tick_factions", &[1640]),
    ("find_ready", &[330]),
    ("find_byte", &[130]),
    ("count_lots", &[210]),
    ("forage", &[1650]),
    ("regrow", &[280]),
    ("tick_sites", &[650]),
    // In the library's order: `open-competition`, `brain` and `gray-scott`.
    ("tick_cells", &[1670, 380, 1480]),
    ("rank", &[1390]),
    ("settle", &[490]),
    ("bequeath", &[460]),
    ("copy", &[450]),
    ("raise", &[1080]),
];
#[cfg(target_os = "linux")]
const OTHER_BUDGET: u32 = 1600;
/// A thread of this census visits four sites, and each of their floats goes into eight sums.
#[cfg(target_os = "linux")]
const FLOAT_CENSUS: (&str, u32) = ("gray-scott.wgsl census", 2380);

/// Mesa's driver for AMD compiles for a card that is not there. `--nocapture` shows its figures.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "slow, so `scripts/test full` runs it"]
fn on_amd_no_shader_spills_registers_or_outgrows_its_budget() {
    let mut budgets = std::collections::BTreeMap::from(TICK_BUDGETS.map(|(name, all)| (name, all.iter())));
    let folder = tempfile::tempdir().unwrap();
    let [compiler, file] = ["compile", "shader.spv"].map(|name| folder.path().join(name));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drivers/compile.c");
    assert!(Command::new("cc").args([source, "-lvulkan", "-o"]).arg(&compiler).status().unwrap().success());
    let driver = format!("/usr/share/vulkan/icd.d/radeon_icd.{}.json", std::env::consts::ARCH);
    let drivers = format!("{driver}:/usr/share/vulkan/icd.d/radeon_icd.json");

    let shaders = |model: &'static dyn Model| model.shaders().unwrap().into_iter().map(move |(it, _)| (model, it));
    for (model, shader) in Registry::for_tests().all().into_iter().chain(file::benchmarks().unwrap()).flat_map(shaders)
    {
        for (family, variant, source) in [
            ("polaris10", "general", shader.source(None)),
            ("navi21", "general", shader.source(None)),
            ("navi21", "specialised", shader.source(Some(LARGE))),
            ("navi21", "stacked", stacked(model, shader)),
        ] {
            let (module, info) = validated(&source);
            std::fs::write(&file, bytemuck::cast_slice(&as_spirv(&module, &info))).unwrap();
            let output = Command::new(&compiler)
                .arg(&file)
                .arg(shader.name)
                .args(descriptors(&module))
                .envs([
                    ("VK_DRIVER_FILES", &*drivers),
                    ("RADV_FORCE_FAMILY", family),
                    ("RADV_DEBUG", "shaderstats,nocache"),
                ])
                .output()
                .unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            let figure = |name: &str| -> u32 {
                let found = said.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok());
                found.unwrap_or_else(|| panic!("{name} is not in {said}"))
            };
            let which = format!("{model:?} {} for {family}, {variant}", shader.name);
            println!(
                "{which}: {:?}",
                ["VGPRs", "LDS size", "Subgroups per SIMD", "Instructions"].map(|it| (it, figure(it)))
            );
            assert_eq!(["Spilled SGPRs", "Spilled VGPRs", "Scratch size"].map(figure), [0; 3], "{which}");
            if variant == "specialised" {
                let other = if which.starts_with(FLOAT_CENSUS.0) { &FLOAT_CENSUS.1 } else { &OTHER_BUDGET };
                let budget = budgets.get_mut(shader.name).map_or(Some(other), Iterator::next);
                assert!(Some(&figure("Instructions")) <= budget, "{which} is over {budget:?}");
            }
        }
    }
    assert!(budgets.values().all(|unused| unused.len() == 0), "{budgets:?}");
}
