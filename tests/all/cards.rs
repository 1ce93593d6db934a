//! What happens only on hardware, shown on a driver that pretends to be a card.

#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, Process, model_names, wait_until};

/// A machine with a cache of its own, and a card on each of these PCI buses.
pub struct Machine {
    pub folder: Folder,
    drivers: String,
}

impl Machine {
    pub fn with_cards(buses: &[u32]) -> Self {
        let folder = Folder::new();
        let manifest = |bus: &u32| {
            let library = folder.path(&format!("card-{bus}.so"));
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drivers/pretend_card.c");
            let flags = ["-shared", "-fPIC", "-Wall", "-Werror", &format!("-DCARD_BUS={bus}"), source, "-ldl", "-o"];
            Outcome::of(Command::new("cc").args(flags).arg(&library)).succeeded();
            let contents =
                json!({ "file_format_version": "1.0.0", "ICD": { "library_path": library, "api_version": "1.3.0" } });
            folder.write(&format!("card-{bus}.json"), contents.to_string());
            format!("{}", library.with_extension("json").display())
        };
        let drivers = buses.iter().map(manifest).collect::<Vec<_>>().join(":");
        Self { folder, drivers }
    }

    pub fn fit<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .envs([("VK_DRIVER_FILES", &self.drivers), ("VK_ICD_FILENAMES", &self.drivers)])
            .envs([("XDG_CACHE_HOME", self.folder.path("cache")), ("PRETEND_FULL", self.folder.path("full"))])
            .env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"))
            .env_remove("CUDA_VISIBLE_DEVICES")
    }

    pub fn run(&self, arguments: &str, environment: &[(&str, &str)]) -> Outcome {
        Outcome::of(self.fit(&mut self.folder.command(arguments)).envs(environment.iter().copied()))
    }

    /// The report, and what was said.
    fn json(&self, arguments: &str, environment: &[(&str, &str)]) -> (Value, String) {
        let outcome = self.run(&format!("{arguments} --json"), environment).succeeded();
        (serde_json::from_str(&outcome.stdout).unwrap(), outcome.stderr)
    }
}

pub const FAULT: (&str, &str) = ("PRETEND_FAULT", "1");
const RUN: &str = "run --size 40 --seed 1 --ticks 9";

#[test]
fn a_sound_card_passes_its_first_check_in_silence_and_a_faulty_one_gives_way_to_the_cpu() {
    for model in model_names() {
        let run = format!("run {model} --size 40 --seed 1 --ticks 9");
        let (sound, said) = Machine::with_cards(&[1]).json(&run, &[]);
        assert!(sound["backend"] == "gpu" && !said.contains("failed its check"), "{said}");
        let (faulty, said) = Machine::with_cards(&[1]).json(&run, &[FAULT]);
        assert!(faulty["backend"] == "cpu" && faulty["digest"] == sound["digest"], "{faulty}");
        assert!(said.contains(&format!("Pretend card 1 failed its check for the model {model}")), "{said}");
        assert!(said.contains("Using the CPU instead") && !said.contains("no hardware GPU"), "{said}");
    }
}

#[test]
fn a_faulty_card_that_was_asked_for_stops_every_command_and_otherwise_each_says_so_once() {
    let machine = Machine::with_cards(&[1]);
    machine.folder.write("s.toml", "model = \"competition\"\nsize = 16\nticks = 5\nreplicates = 3\n");
    machine.folder.run(&format!("{RUN} --backend cpu --save w.cells")).succeeded();
    for command in [RUN, "run w.cells --ticks 2", "bench --size 16 --ticks 2 --warmup 1", "sweep s.toml --out out"] {
        for asking in ["--backend gpu", "--device 0"] {
            machine.run(&format!("{command} {asking}"), &[FAULT]).failed_with(1, &["failed its check", "certify"]);
        }
        let said = machine.run(command, &[FAULT]).succeeded().stderr;
        assert!(said.matches("failed its check").count() == 1 && said.contains("backend cpu"), "{command}: {said}");
    }
}

#[test]
fn a_verdict_is_remembered_until_the_driver_changes() {
    let machine = Machine::with_cards(&[1]);
    let backend = |environment: &[(&str, &str)]| machine.json(RUN, environment).0["backend"].clone();
    assert_eq!([backend(&[FAULT]), backend(&[])], ["cpu", "cpu"]);
    let newer = ("PRETEND_DRIVER", "2.0");
    assert_eq!([backend(&[newer]), backend(&[newer, FAULT])], ["gpu", "gpu"]);

    for record in machine.folder.path("cache/cellarium/checked").read_dir().unwrap() {
        std::fs::write(record.unwrap().path(), "{ damaged").unwrap();
    }
    assert_eq!([backend(&[]), backend(&[newer, FAULT])], ["gpu", "cpu"]);
}

#[test]
fn a_cache_that_cannot_be_written_only_means_another_check() {
    let machine = Machine::with_cards(&[1]);
    machine.folder.write("cache", "a file");
    assert_eq!([&machine.json(RUN, &[]).0["backend"], &machine.json(RUN, &[FAULT]).0["backend"]], ["gpu", "cpu"]);
}

#[test]
fn a_run_goes_on_and_is_saved_after_other_programs_take_all_the_memory() {
    for model in model_names() {
        let machine = Machine::with_cards(&[1]);
        let (folder, world) = (&machine.folder, format!("run {model} --size 70x50 --seed 1"));
        let outputs = "--stats s.csv --every 50 --video v.gif --frame-size 32 --save w.cells --json";
        let mut command = folder.command(&format!("{world} --ticks 9999999999 --band-rows 20 {outputs}"));
        let report = std::fs::File::create(folder.path("report.json")).unwrap();
        let mut run = Process(machine.fit(&mut command).stdout(report).stderr(Stdio::null()).spawn().unwrap());
        let rows = || std::fs::read_to_string(folder.path("s.csv")).unwrap_or_default().lines().count();
        wait_until("the run to start", || rows() > 3);
        folder.write("full", "");
        let before = rows();
        wait_until("the run to go on", || rows() > before + 5 || run.0.try_wait().unwrap().is_some());
        Outcome::of(Command::new("kill").arg(run.0.id().to_string()));
        assert_eq!(run.0.wait().unwrap().code(), Some(143), "{model}");

        let report: Value = serde_json::from_slice(&folder.read("report.json")).unwrap();
        assert_eq!(report["backend"], "gpu");
        assert_eq!(report["digest"], folder.digest(&format!("{world} --until {} --backend cpu", report["tick"])));
        assert_eq!(report["digest"], folder.digest("run w.cells --ticks 0 --backend cpu"));
        machine.run(&world, &[]).failed_with(1, &["Pretend card 1", "memory"]);
    }
}

#[cfg(feature = "viewer")]
#[test]
fn a_window_waits_for_memory_and_keeps_its_world() {
    let machine = Machine::with_cards(&[1]);
    let desktop = crate::window::Desktop::open_with("view --size 64 --paused", |command| machine.fit(command));
    let first = desktop.scene_when("the world", |pixels| pixels.iter().any(|pixel| *pixel != pixels[0]));
    machine.folder.write("full", "");
    desktop.xdotool("key Right key Right");
    desktop.wait_for_title("paused at tick 2 (waiting for GPU memory");
    std::fs::remove_file(machine.folder.path("full")).unwrap();
    desktop.xdotool("key Right key Right key Right");
    desktop.scene_when("a later world", |pixels| pixels != first);
    wait_until("the title to clear", || desktop.title().ends_with("paused at tick 5"));
}

#[test]
fn a_job_keeps_to_the_cards_in_cuda_visible_devices_or_is_warned() {
    let machine = Machine::with_cards(&[1, 10]);
    let cards = "echo '00000000:01:00.0, GPU-aaaa, Pretend'; echo '00000000:0A:00.0, GPU-bbbb, Pretend'";
    let path = machine.folder.stand_in("nvidia-smi", cards);
    let with = |arguments, visible| machine.json(arguments, &[("CUDA_VISIBLE_DEVICES", visible), ("PATH", &path)]);
    for (visible, card) in [("0", 1), ("1", 10), ("1,0", 10), ("GPU-a", 1), ("GPU-bbbb", 10)] {
        let (report, said) = with(RUN, visible);
        assert!(report["device"] == format!("Pretend card {card}") && !said.contains("CUDA"), "{visible}: {said}");
    }
    assert_eq!(with("devices", "1").0["hidden"], json!(["Pretend card 1"]));

    let (report, said) = with(RUN, "");
    assert!(report["backend"] == "cpu" && said.contains("as CUDA_VISIBLE_DEVICES hides Pretend card"), "{said}");
    machine.run("run --backend gpu", &[("CUDA_VISIBLE_DEVICES", "-1")]).failed_with(1, &["CUDA_VISIBLE_DEVICES hides"]);

    machine.folder.stand_in("nvidia-smi", "exit 9");
    let (report, said) = with(RUN, "1");
    assert!(report["backend"] == "gpu" && said.contains("warning: CUDA_VISIBLE_DEVICES is set, but"), "{said}");
}

#[test]
fn no_barrier_stands_between_the_bands_of_a_pass() {
    let machine = Machine::with_cards(&[1]);
    for (model, passes) in [("competition", 4), ("factions", 2), ("foragers", 1), ("life", 1)] {
        let run = format!("run {model} --size 64x416 --band-rows 32 --seed 1 --ticks 40");
        let said = machine.run(&run, &[("PRETEND_TRACE", "1")]).succeeded().stderr;
        let unbroken = said.split("vkCmdPipelineBarrier").filter(|run| run.matches("vkCmdDispatch").count() >= 13);
        // Life does four ticks in a pass, and the end of a submission may cut a pass anywhere.
        let all = passes * if model == "life" { 10 } else { 40 };
        assert!(unbroken.count() > all / 2, "{model}");
    }
}
