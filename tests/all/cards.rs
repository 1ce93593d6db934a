//! What happens only on hardware, shown on a driver that pretends to be a card.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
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
            .env_remove("ROCR_VISIBLE_DEVICES")
            .env_remove("HIP_VISIBLE_DEVICES")
    }

    pub fn run(&self, arguments: &str, environment: &[(&str, &str)]) -> Outcome {
        Outcome::of(self.fit(&mut self.folder.command(arguments)).envs(environment.iter().copied()))
    }

    /// The report, and what was said.
    fn json(&self, arguments: &str, environment: &[(&str, &str)]) -> (Value, String) {
        let outcome = self.run(&format!("{arguments} --json"), environment).succeeded();
        (serde_json::from_str(&outcome.stdout).unwrap(), outcome.stderr)
    }

    /// Whether the card fails the check that this command gives it.
    fn is_refused(&self, arguments: &str, environment: &[(&str, &str)]) -> bool {
        let outcome = self.run(&format!("{arguments} --backend gpu"), environment);
        assert_eq!(outcome.status != Some(0), outcome.stderr.contains("failed its check"), "{}", outcome.stderr);
        outcome.status != Some(0)
    }

    fn records(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.path("cache/cellarium/checked").read_dir().unwrap().map(|record| record.unwrap().path())
    }
}

/// In a constant of the hash.
pub const FAULT: (&str, &str) = ("PRETEND_FAULT", "0x1BD11BDA");
const RUN: &str = "run --size 40 --seed 1 --ticks 9";

#[test]
fn a_sound_card_passes_its_first_check_in_silence_and_a_faulty_one_gives_way_to_the_cpu() {
    for model in model_names() {
        let run = format!("run {model} --size 40 --seed 1 --ticks 9");
        let (sound, said) = Machine::with_cards(&[1]).json(&format!("{run} --backend gpu"), &[]);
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
fn a_fault_in_one_kind_of_shader_bars_the_worlds_that_would_use_it_and_no_others() {
    // Only specialised shaders hold a width, here the trial's.
    let (machine, when_specialised) = (Machine::with_cards(&[1]), [FAULT, ("PRETEND_BESIDE", "97")]);
    assert!(!machine.is_refused(RUN, &when_specialised));
    assert!(machine.is_refused("run --size 256 --ticks 1", &when_specialised));

    // Only costs and terrain use the shift that finds a site's ground.
    let (machine, in_ecology) = (Machine::with_cards(&[1]), [("PRETEND_FAULT", "27")]);
    let events = "model = 'competition'\nsize = 40\n[[events]]\nat = 5\nset = { death = 0.1 }\n";
    machine.folder.write("later.toml", events);
    assert!(!machine.is_refused(&format!("{RUN} --save w.cells"), &in_ecology));
    for run in [&format!("{RUN} --set terrain=islands"), "run w.cells --ticks 1 --set death=0.1", "run later.toml"] {
        assert!(machine.is_refused(run, &in_ecology), "{run}");
    }
}

#[test]
fn each_text_of_a_model_file_is_checked_against_the_cpu() {
    let (machine, in_its_own_code) = (Machine::with_cards(&[1]), [("PRETEND_FAULT", "0x51ED270B")]);
    for (factor, is_refused) in [("3", false), ("0x51ED270B", true)] {
        let rule = format!("fn tick(me: Cell) -> Cell {{ return Cell(at(1, 0).a * {factor} + random_below(9)); }}");
        machine.folder.write("m.wgsl", format!("struct Cell {{ a: u32 }}\n{rule}"));
        assert_eq!(machine.is_refused("run m.wgsl --size 40 --ticks 3", &in_its_own_code), is_refused);
    }
    let run = "run m.wgsl --size 40 --seed 1 --ticks 3";
    assert_eq!(machine.json(run, &in_its_own_code).0["digest"], machine.folder.digest(&format!("{run} --backend cpu")));
}

#[test]
fn a_verdict_is_remembered_until_the_driver_changes() {
    let machine = Machine::with_cards(&[1]);
    let is_refused = |environment: &[(&str, &str)]| machine.is_refused(RUN, environment);
    assert_eq!([is_refused(&[FAULT]), is_refused(&[])], [true, true]);
    let newer = ("PRETEND_DRIVER", "2.0");
    assert_eq!([is_refused(&[newer]), is_refused(&[newer, FAULT])], [false, false]);

    machine.records().for_each(|record| std::fs::write(record, "{ damaged").unwrap());
    assert_eq!([is_refused(&[]), is_refused(&[newer, FAULT])], [false, true]);
}

#[test]
fn a_cache_that_cannot_be_written_only_means_another_check() {
    let machine = Machine::with_cards(&[1]);
    machine.folder.write("cache", "a file");
    assert_eq!([machine.is_refused(RUN, &[]), machine.is_refused(RUN, &[FAULT])], [false, true]);
}

#[test]
fn auto_takes_whichever_was_timed_as_the_faster_and_says_so() {
    let machine = Machine::with_cards(&[1]);
    let (first, said) = machine.json(RUN, &[]);
    assert!(said.contains(", which ran a trial at 32x32 "), "{said}");
    for (card, backend, words) in
        [(30, "gpu", "3.0 times as fast as the CPU"), (4, "cpu", "2.5 times as fast as Pretend")]
    {
        for path in machine.records() {
            let mut record: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            if record["finding"]["card"].is_number() {
                record["finding"] = json!({ "card": card, "cpu": 10 });
                std::fs::write(path, record.to_string()).unwrap();
            }
        }
        let (report, said) = machine.json(RUN, &[]);
        assert!(report["backend"] == backend && report["digest"] == first["digest"] && said.contains(words), "{said}");
    }
    assert_eq!(machine.json(&format!("{RUN} --device 0"), &[]).0["backend"], "gpu");
}

#[test]
fn more_ticks_rows_and_frames_make_no_more_buffers() {
    let machine = Machine::with_cards(&[1]);
    let allocations = |ticks: u32| {
        let outputs = format!("--stats {ticks}.csv --every 2 --video {ticks}.gif --frame-size 32");
        let run = format!("run --size 64 --seed 1 --backend gpu --ticks {ticks} {outputs}");
        let said = machine.run(&run, &[("PRETEND_TRACE", "1")]).succeeded().stderr;
        ["vkCreateBuffer", "vkAllocateMemory"].map(|call| said.matches(call).count())
    };
    let [_with_the_check, few, many] = [1, 10, 60].map(allocations);
    assert!(few[0] > 0 && few == many, "{few:?} and {many:?}");
}

#[test]
fn a_run_goes_on_and_is_saved_after_other_programs_take_all_the_memory() {
    for model in model_names() {
        let machine = Machine::with_cards(&[1]);
        let (folder, world) = (&machine.folder, format!("run {model} --size 70x50 --seed 1"));
        let on_the_card = format!("{world} --backend gpu");
        let outputs = "--stats s.csv --every 50 --video v.gif --frame-size 32 --save w.cells --json";
        let mut command = folder.command(&format!("{on_the_card} --ticks 9999999999 --band-rows 20 {outputs}"));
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
        machine.run(&on_the_card, &[]).failed_with(1, &["Pretend card 1", "memory"]);
    }
}

#[cfg(feature = "viewer")]
#[test]
fn a_window_waits_for_memory_and_keeps_its_world() {
    let machine = Machine::with_cards(&[1]);
    let desktop =
        crate::window::Desktop::open_with("view --size 64 --paused --backend gpu", |command| machine.fit(command));
    let first = desktop.scene();
    assert!(first.iter().any(|pixel| *pixel != first[0]));
    machine.folder.write("full", "");
    desktop.xdotool("key Right key Right");
    desktop.wait_for_title("paused at tick 2 (waiting for GPU memory");
    std::fs::remove_file(machine.folder.path("full")).unwrap();
    desktop.xdotool("key Right key Right key Right");
    assert!(desktop.scene() != first);
    wait_until("the title to clear", || desktop.title().ends_with("paused at tick 5"));
}

#[test]
fn a_job_keeps_to_the_cards_in_cuda_visible_devices() {
    let machine = Machine::with_cards(&[1, 10]);
    let cards = "echo '00000000:01:00.0, GPU-aaaa, Pretend'; echo '00000000:0A:00.0, GPU-bbbb, Pretend'";
    let path = machine.folder.stand_in("nvidia-smi", cards);
    let with = |arguments, visible| machine.json(arguments, &[("CUDA_VISIBLE_DEVICES", visible), ("PATH", &path)]);
    let on_a_card = format!("{RUN} --backend gpu");
    for (visible, card) in [("0", 1), ("1", 10), ("1,0", 10), ("GPU-a", 1), ("GPU-bbbb", 10)] {
        let (report, said) = with(&on_a_card, visible);
        assert!(report["device"] == format!("Pretend card {card}") && !said.contains("CUDA"), "{visible}: {said}");
    }
    assert_eq!(with("devices", "1").0["hidden"], json!(["Pretend card 1"]));

    let (report, said) = with(RUN, "");
    assert!(report["backend"] == "cpu" && said.contains("as CUDA_VISIBLE_DEVICES hides Pretend card"), "{said}");
    machine.run("run --backend gpu", &[("CUDA_VISIBLE_DEVICES", "-1")]).failed_with(1, &["CUDA_VISIBLE_DEVICES hides"]);

    machine.folder.stand_in("nvidia-smi", "exit 9");
    let (report, said) = with(RUN, "1");
    assert!(report["backend"] == "cpu" && said.contains("nvidia-smi did not say which card it names"), "{said}");
}

#[test]
fn no_makers_card_is_taken_unless_it_is_known_to_be_the_jobs() {
    let machine = Machine::with_cards(&[1]);
    let variables =
        [("0x1002", "ROCR_VISIBLE_DEVICES"), ("0x1002", "HIP_VISIBLE_DEVICES"), ("0x8086", "ZE_AFFINITY_MASK")];
    for (vendor, variable) in variables {
        let environment = [("PRETEND_VENDOR", vendor), (variable, "99")];
        for asking in ["--backend gpu", "--device 0", "--device Pretend"] {
            machine.run(&format!("{RUN} {asking}"), &environment).failed_with(1, &[variable, "hides Pretend card 1"]);
        }
        assert_eq!(machine.json(RUN, &environment).0["backend"], "cpu");
        assert_eq!(machine.json("devices", &[(variable, "99")]).0["hidden"], json!([]));
    }
}

#[test]
fn no_barrier_stands_between_the_bands_of_a_pass() {
    let machine = Machine::with_cards(&[1]);
    for (model, passes) in [("competition", 4), ("factions", 1), ("foragers", 2), ("life", 1)] {
        let run = format!("run {model} --size 64x416 --band-rows 32 --seed 1 --ticks 40 --backend gpu");
        let said = machine.run(&run, &[("PRETEND_TRACE", "1")]).succeeded().stderr;
        let unbroken = said.split("vkCmdPipelineBarrier").filter(|run| run.matches("vkCmdDispatch").count() >= 13);
        // Life does four ticks in a pass, and the end of a submission may cut a pass anywhere.
        let all = passes * if model == "life" { 10 } else { 40 };
        assert!(unbroken.count() > all / 2, "{model}");
    }
}
