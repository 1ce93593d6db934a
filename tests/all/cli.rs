//! The commands, their outputs and their errors.

use crate::support::{BACKENDS, Folder, Outcome, models};

#[test]
fn run_reports_the_world_as_json_and_a_drawn_seed_replays() {
    let folder = Folder::new();
    let report = folder.json("run --size 40x30 --ticks 20");
    assert_eq!([&report["width"], &report["height"], &report["tick"]], [40, 30, 20]);
    assert!(
        report["model"] == "competition" && report["population"].as_u64() > Some(0) && report["device"].is_string()
    );
    let seed = report["seed"].as_u64().unwrap();
    assert!(seed < 1 << 53);
    assert_eq!(report["digest"], folder.digest(&format!("run --size 40x30 --ticks 20 --seed {seed} --backend gpu")));
}

#[test]
fn statistics_have_a_row_at_the_start_every_k_ticks_and_at_the_end() {
    let folder = Folder::new();
    folder.run("run --size 64 --seed 1 --ticks 100 --every 40 --stats run.csv").succeeded();
    let table = folder.text("run.csv");
    assert!(table.starts_with(
        "tick,population,births,deaths,fights,mean_energy,mean_generation,founders,mean_threshold,attack_share,"
    ));
    assert_eq!(
        table.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect::<Vec<_>>(),
        ["0", "40", "80", "100"]
    );
    assert!(table.contains("\n0,394,0,0,0,1.000000,0.000000,394,") && table.contains("\n100,2485,"));
}

#[test]
fn every_model_writes_the_same_files_on_every_backend() {
    for model in models() {
        let (folder, name) = (Folder::new(), model["name"].as_str().unwrap());
        let files = BACKENDS.map(|backend| {
            let outputs = "--stats s.csv --png p.png --export out --save w.cells --video v.gif --frame-size 90x50";
            folder
                .run(&format!(
                    "run {name} --size 45x31 --seed 8 --ticks 30 --backend {backend} --band-rows 8 {outputs}"
                ))
                .succeeded();
            let mut arrays: Vec<_> =
                folder.path("out").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
            arrays.sort();
            let others = ["s.csv", "p.png", "w.cells", "v.gif"].map(|name| folder.path(name));
            arrays.iter().chain(&others).map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>()
        });
        assert!(files[1] == files[0] && files[2] == files[0], "{name}");
    }
}

#[test]
fn exported_arrays_have_the_documented_types_and_shapes() {
    let folder = Folder::new();
    let report = folder.json("run --size 37x21 --seed 7 --ticks 50 --export deep/out");
    let open =
        |name: &str| npyz::NpyFile::new(std::io::Cursor::new(folder.read(&format!("deep/out/{name}.npy")))).unwrap();
    assert_eq!((open("energy").shape(), open("rules").shape()), (&[21, 37][..], &[21, 37, 256][..]));
    let [energy, rules] = ["energy", "rules"].map(|name| open(name).into_vec::<u16>().unwrap());
    let [founder, generation] = ["founder", "generation"].map(|name| open(name).into_vec::<u32>().unwrap());
    assert_eq!(report["statistics"]["total_energy"], energy.iter().map(|it| u64::from(*it)).sum::<u64>());
    assert_eq!(report["statistics"]["max_generation"], *generation.iter().max().unwrap());
    for (site, rules) in rules.chunks(256).enumerate() {
        assert!(
            rules.iter().all(|rule| (*rule == 0) == (energy[site] == 0)) && (founder[site] == 0) == (energy[site] == 0)
        );
    }
}

#[test]
fn each_colour_mode_and_each_preset_gives_its_own_picture() {
    let folder = Folder::new();
    for model in models() {
        let name = model["name"].as_str().unwrap();
        let names = |key: &str| {
            model[key].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
        };
        let sources =
            names("colors").into_iter().map(|color| format!("{name} --color {color}")).chain(names("presets"));
        let mut pictures = Vec::new();
        for source in sources {
            folder.run(&format!("run {source} --size 160x128 --seed 1 --ticks 40 --png p.png")).succeeded();
            let picture = folder.picture("p.png");
            assert_eq!((picture.0, picture.1), (640, 512));
            assert!(!pictures.contains(&picture), "{source}");
            pictures.push(picture);
        }
    }
}

#[test]
fn with_no_adapter_pictures_still_work_and_the_gpu_backend_says_what_to_install() {
    let folder = Folder::new();
    let without = |arguments| Outcome::of(folder.command(arguments).env("WGPU_BACKEND", "noop"));
    assert!(without("run --size 32 --ticks 5 --png p.png").succeeded().stderr.contains("backend cpu"));
    assert_eq!(folder.picture("p.png").0, 512);
    assert!(without("devices").succeeded().stdout.contains("mesa-vulkan-drivers"));
    without("run --backend gpu").failed_with(1, &["no GPU adapter", "mesa-vulkan-drivers"]);
}

#[test]
fn a_bad_value_is_named_with_what_is_allowed() {
    let refusals: &[(&str, &[&str])] = &[
        ("--set mutation=2", &["mutation must be a number from 0 to 1", "`2`"]),
        ("--set victory=costy", &["standard, costly or conquest", "did you mean `costly`"]),
        ("--set mutaton=0.1", &["did you mean `mutation`"]),
        ("--set energy=1.5", &["energy must be a whole number from 1 to 65,535"]),
        ("--set threshold_min=20", &["threshold_min (20)", "threshold_max (14)"]),
        ("--set victory", &["NAME=VALUE"]),
        ("--size 2", &["3 to 1,048,576"]),
        ("--edges klein", &["torus, walls or plane"]),
        ("--seed -1", &["seed must be a whole number"]),
        ("--backend cuda", &["auto, gpu, cpu or reference"]),
        ("--color rainbow", &["lineage, founder, energy, generation or threshold"]),
        ("--every 0", &["--every", "1 or more"]),
        ("--ticks 18446744073709551615", &["cannot go past tick"]),
        ("--band-rows 0", &["band rows must be 1 or more"]),
        ("--threads 0", &["threads must be from 1"]),
        ("--device 99", &["no device matches `99`"]),
        ("--frame-size 9000x10", &["8,192"]),
        ("competiton", &["did you mean `competition`"]),
        ("missing.toml", &["missing.toml"]),
        (".", &["folder"]),
    ];
    for (arguments, words) in refusals {
        Folder::new().run(&format!("run {arguments}")).failed_with(2, words);
    }
}

#[test]
fn a_world_too_large_is_refused_with_the_memory_that_it_needs() {
    for backend in BACKENDS {
        Folder::new()
            .run(&format!("run --size 200000 --backend {backend}"))
            .failed_with(2, &["200000x200000", "TiB of memory"]);
    }
    Folder::new()
        .run("run --size 300000x3 --backend gpu --portable")
        .failed_with(2, &["300,000 is too wide", "one binding"]);
}

#[test]
fn an_output_that_cannot_be_written_fails_before_the_run_and_harms_no_other() {
    let folder = Folder::new();
    folder.write("kept.csv", "precious");
    for (output, words) in [
        ("--png no/p.png", "no/p.png"),
        ("--png .", "directory"),
        ("--save no/w.cells", "no/w.cells"),
        ("--video no/v.gif", "no/v.gif"),
        ("--export kept.csv/out", "kept.csv/out"),
        ("--png ./kept.csv", "same file"),
        ("--export new/out --size 200000", "of memory"),
    ] {
        folder.run(&format!("run --ticks 9999999999 --stats kept.csv {output}")).failed_with(2, &[words]);
        assert_eq!((folder.text("kept.csv").as_str(), folder.names().len()), ("precious", 1), "{output}");
    }
}

#[test]
fn verify_names_its_backend_and_passes() {
    let report = Folder::new().json("verify --size 33x20 --ticks 25 --band-rows 6 --set victory=conquest");
    assert!(
        report["backend"] == "gpu"
            && report["matches"] == true
            && report["tick"] == 25
            && report["difference"].is_null()
    );
}

#[test]
fn bench_reports_consistent_figures_side_by_side_without_changing_the_world() {
    let folder = Folder::new();
    let flags = "--size 64 --seed 1 --warmup 7 --ticks 23 --every 4 --save b.cells";
    let report = folder.json(&format!("bench {flags} --backend gpu,cpu --threads 1,2"));
    let runs = report["runs"].as_array().unwrap();
    assert_eq!(runs.iter().map(|run| run["backend"].as_str().unwrap()).collect::<Vec<_>>(), ["gpu", "cpu", "cpu"]);
    for run in runs {
        assert_eq!(run["digest"], folder.digest("run --size 64 --seed 1 --ticks 30"));
        let figure = |name: &str| run[name].as_f64().unwrap();
        assert!((figure("sites_per_second") / figure("ticks_per_second") - 4096.0).abs() < 1e-6);
        assert!(
            figure("bytes_per_site") > 512.0 && figure("share_of_limit") > 0.0 && figure("births_per_second") > 0.0
        );
        assert!(run["pass_seconds"]["intent"].as_f64() > Some(0.0) && run["snapshot"]["bytes"].as_u64() > Some(0));
    }
    assert!(folder.run("bench --size 16,32 --warmup 1 --ticks 2").succeeded().stdout.contains("32x32"));
}

#[test]
fn bench_counts_a_copy_for_every_parent_of_twins() {
    let flags = "--size 96 --band-rows 7 --seed 1 --warmup 99 --ticks 1 --backend gpu,cpu,reference";
    let report = Folder::new().json(&format!("bench {flags}"));
    let bytes = [0, 1, 2].map(|run| report["runs"][run]["traffic_bytes_per_site"].as_f64().unwrap());
    // Births less divisions would give about 105, since parents with no living child hide as many with two.
    assert!(bytes == [bytes[2]; 3] && (125.0..145.0).contains(&bytes[2]), "{bytes:?}");
}

#[test]
fn bench_counts_what_a_tick_asks_of_a_gpu() {
    let report = Folder::new().json("bench --size 64 --band-rows 16 --warmup 9 --ticks 40 --backend gpu,cpu");
    let [gpu, cpu] = [0, 1].map(|run| &report["runs"][run]);
    // Four passes, each with four bands and a receipt. A pass that is cut takes more.
    assert!(gpu["dispatches_per_tick"].as_f64() >= Some(20.0) && gpu["copies_per_tick"] == 8.0, "{gpu}");
    assert!(cpu["dispatches_per_tick"].is_null() && cpu["copies_per_tick"].is_null());
}

#[test]
fn bench_draws_without_changing_the_world_or_trusting_a_software_adapters_timestamps() {
    let folder = Folder::new();
    let report = folder.json("bench --size 64 --seed 1 --warmup 7 --ticks 23 --draw=80x60 --backend gpu,cpu");
    let [gpu, cpu] = [0, 1].map(|run| &report["runs"][run]);
    for run in [gpu, cpu] {
        assert_eq!(run["digest"], folder.digest("run --size 64 --seed 1 --ticks 30"));
    }
    assert!(cpu["pass_seconds"]["intent"].as_f64() > Some(0.0));
    assert_eq!(gpu["pass_seconds"]["intent"].is_null(), gpu["device"].as_str().unwrap().contains("llvmpipe"));
}

#[test]
fn listings_and_completions_name_what_there_is() {
    let folder = Folder::new();
    assert!(folder.json("devices")["devices"][0]["max_binding_bytes"].as_u64() >= Some(128 << 20));
    let help = folder.run("--help").succeeded().stdout;
    assert!(
        ["view", "run", "verify", "tournament", "models"]
            .map(|name| help.find(&format!("  {name} ")).unwrap())
            .is_sorted()
    );
    let models = folder.run("models").succeeded().stdout;
    assert!(models.contains("threshold_max = 14"));
    assert_eq!(models.lines().find(|line| line.chars().count() > 140), None);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).succeeded().stdout.contains("save-every"));
    }
}
