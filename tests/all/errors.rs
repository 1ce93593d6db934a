//! A caller can tell what kind an error is and where it lies, without reading its message.

use cellarium::{Backend, Error, Scenario, Simulation, Sweep};

use crate::support::Folder;

#[test]
fn a_refusal_has_its_file_line_and_parameter() {
    let folder = Folder::new();
    let file = folder.path("w.toml");
    for (text, line, parameter) in [
        ("size = 20\n[parameters]\nmutation = 7", Some(3), Some("mutation")),
        ("[parameters]\n\nthreshold_min = 99", Some(3), Some("threshold_min")),
        ("\nsize = 1", Some(2), None),
        ("[[events]]\nat = 3\nset = { death = 2 }", Some(3), Some("death")),
    ] {
        folder.write("w.toml", text);
        let Err(Error::Input(why)) = Simulation::open(&file, &Backend::Cpu.into()) else { panic!("{text} was taken") };
        assert_eq!((why.file(), why.line(), why.parameter()), (Some(&*file), line, parameter), "{why}");
    }
    let Err(Error::Input(why)) = Scenario::new("life").unwrap().with("density", -1) else { panic!() };
    assert_eq!((why.file(), why.line(), why.parameter()), (None, None, Some("density")));
}

#[test]
fn a_world_that_is_too_large_is_that_kind_of_error_however_it_was_asked_for() {
    let (folder, options) = (Folder::new(), Backend::Cpu.into());
    folder.write("w.toml", "size = 1000000");
    folder.write("p.rle", "x = 3, y = 1, rule = B3/S23:T1000000,1000000\n3o!");
    let sweep = Sweep::from_toml("ticks = 1\n[vary]\nsize = [8, 1000000]").and_then(|it| it.run(&options, |_| true));
    let of_files = ["w.toml", "p.rle"].map(|name| Simulation::open(folder.path(name), &options).map(drop));
    for outcome in of_files.into_iter().chain([sweep.map(drop)]) {
        assert!(matches!(outcome, Err(Error::TooLarge(_))), "{outcome:?}");
    }
}
