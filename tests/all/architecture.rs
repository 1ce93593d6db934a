//! The rules of ARCHITECTURE.md, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each may import only those before it.
const LAYERS: [&str; 12] = [
    "world",
    "machine",
    "files",
    "model",
    "models",
    "exec",
    "sim",
    "render",
    "io",
    "experiment",
    "viewer",
    "command_line",
];
const ABOVE_ALL: [&str; 4] = ["built_in", "python", "web", "cli"];

/// The names that lead to a module or an item from the crate's root.
type ItemPath = Vec<String>;

/// A file that is no test, without its own tests.
struct Source {
    name: String,
    text: String,
}

fn sources(folder: &str) -> Vec<Source> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap().map(Result::unwrap);
    let of_entry = |entry: std::fs::DirEntry| {
        let name = format!("{folder}/{}", entry.file_name().display());
        if name.contains("/tests") {
            return Vec::new();
        }
        if entry.path().is_dir() {
            return sources(&name);
        }
        let text = std::fs::read_to_string(entry.path()).unwrap();
        vec![Source { name, text: text.split("mod tests {").next().unwrap().to_owned() }]
    };
    entries.flat_map(of_entry).collect()
}

fn model_names() -> Vec<String> {
    let files = sources("src/models").into_iter();
    let names: BTreeSet<_> = files.filter_map(|file| file.module().get(1).cloned()).collect();
    names.into_iter().collect()
}

/// Takes a path such as `a::{b, c::d}` off the front of `code`, and returns each path that it stands for.
fn take_paths(code: &mut &str) -> Vec<ItemPath> {
    *code = code.trim_start();
    if let Some(list) = code.strip_prefix('{') {
        let mut paths = Vec::new();
        *code = list;
        loop {
            paths.extend(take_paths(code));
            let (before, after) = code.split_at(code.find([',', '}']).unwrap() + 1);
            *code = after;
            if before.ends_with('}') {
                return paths;
            }
        }
    }
    let length = code.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(code.len());
    let name = &code[..length];
    *code = &code[length..];
    match code.strip_prefix("::") {
        _ if name.is_empty() => Vec::new(),
        None => vec![vec![name.to_owned()]],
        Some(rest) => {
            *code = rest;
            take_paths(code).into_iter().map(|tail| [vec![name.to_owned()], tail].concat()).collect()
        }
    }
}

impl Source {
    fn module(&self) -> ItemPath {
        let names = self.name.trim_end_matches(".rs").split('/').skip(1);
        names.filter(|name| !["mod", "lib"].contains(name)).map(str::to_owned).collect()
    }

    fn code(&self) -> String {
        self.text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ")
    }

    fn absolute(&self, path: &[String]) -> ItemPath {
        let mut absolute = self.module();
        for name in path {
            match name.as_str() {
                "crate" => absolute.clear(),
                "super" => _ = absolute.pop(),
                "self" => {}
                _ => absolute.push(name.clone()),
            }
        }
        absolute
    }

    /// Everything that it names through `crate` or `super`, in a `use` or anywhere else.
    fn imports(&self) -> Vec<ItemPath> {
        let code = self.code();
        let starts = code.match_indices("crate::").chain(code.match_indices("super::")).map(|(start, _)| start);
        let starts = starts.filter(|start| !code[..*start].ends_with("::"));
        starts.flat_map(|start| take_paths(&mut &code[start..])).map(|path| self.absolute(&path)).collect()
    }

    /// For a `mod.rs`, the names that it passes on from the files beside it, each with its true path.
    fn passed_on(&self) -> Vec<(ItemPath, ItemPath)> {
        let code = self.code();
        let paths = code.split("use ").skip(1).flat_map(|mut rest| take_paths(&mut rest));
        let with_alias = |path: ItemPath| (self.absolute(&path[path.len() - 1..]), self.absolute(&path));
        paths.filter(|_| self.name.ends_with("/mod.rs")).map(with_alias).collect()
    }

    fn is_of_one_model(&self) -> bool {
        self.module().iter().any(|name| name == "models")
    }
}

/// The modules that are on a circle, or between two.
fn circles(mut imports: BTreeSet<(ItemPath, ItemPath)>) -> BTreeSet<(ItemPath, ItemPath)> {
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if imports.len() == before {
            return imports;
        }
    }
}

#[test]
fn imports_are_found_however_they_are_written() {
    let text = "use crate::{io, sim::{self, Id}};\n// crate::no\nfn f() { super::super::a_b::c() }".to_owned();
    let imports = Source { name: "src/x/y/z.rs".to_owned(), text }.imports();
    assert_eq!(Vec::from_iter(imports.iter().map(|path| path.join("::"))), ["io", "sim", "sim::Id", "x::a_b::c"]);
    let pairs = ["ab", "bc", "cb", "cd"].map(|pair| (vec![pair[..1].to_owned()], vec![pair[1..].to_owned()]));
    assert_eq!(circles(pairs.clone().into()), pairs[1..3].iter().cloned().collect());
}

#[test]
fn imports_point_one_way() {
    for (position, layer) in LAYERS.iter().enumerate() {
        for file in sources(&format!("src/{layer}")) {
            let is_above = |name: &String| LAYERS[position + 1..].iter().chain(&ABOVE_ALL).any(|above| above == name);
            assert_eq!(file.imports().iter().find(|path| path.first().is_some_and(is_above)), None, "{}", file.name);
        }
    }
}

#[test]
fn a_model_knows_nothing_of_devices_front_ends_or_other_models() {
    let models = model_names();
    assert_eq!(models, ["competition", "factions", "foragers", "life"]);
    for file in ["src/model", "src/models"].into_iter().flat_map(sources) {
        // The last few are what the crate's root passes on from the layers above.
        let (code, barred) = (file.code(), ["wgpu", "egui", "clap", "winit", "Simulation", "Backend", "Options"]);
        let mut words = code.split(|letter: char| !letter.is_alphanumeric());
        assert_eq!(words.find(|word| barred.contains(word)), None, "{}", file.name);
        let is_foreign = |name: &String| models.contains(name) && !file.module().contains(name);
        assert_eq!(file.imports().iter().find(|path| path.iter().any(is_foreign)), None, "{}", file.name);
    }
}

#[test]
fn only_a_models_own_folders_name_it_or_its_ideas() {
    let ideas = "competition life faction forager atlas duel victory ruleset golly rle glider";
    let folders = LAYERS.map(|layer| format!("src/{layer}")).into_iter();
    let files = folders
        .chain(["shaders/common", "shaders/file", "shaders/individuals", "shaders/lattice"].map(String::from))
        .flat_map(|it| sources(&it));
    // The lists are of all formats, words and files that a user might name, and old files are those of particular
    // models.
    let lists = ["src/files/formats.txt", "src/model/file/reserved.txt", "src/model/library.rs"];
    let is_shared = |file: &Source| !lists.contains(&&*file.name) && !file.name.starts_with("src/io/legacy/");
    for file in files.filter(|file| is_shared(file) && !file.is_of_one_model()) {
        let text = file.text.to_lowercase();
        let mut words = text.split(|letter: char| !letter.is_alphanumeric());
        let named = words.find(|word| ideas.split_whitespace().any(|idea| idea == word.trim_end_matches('s')));
        assert_eq!(named, None, "{}", file.name);
    }
}

/// The files and folders in a folder must not import one another in a circle. All may use what its `mod.rs` defines.
#[test]
fn no_folder_has_a_circle_of_imports() {
    let files = Vec::from_iter(sources("src").into_iter().filter(|file| file.name.ends_with(".rs")));
    let modules: BTreeSet<ItemPath> = files.iter().map(Source::module).collect();
    let true_paths: BTreeMap<ItemPath, ItemPath> = files.iter().flat_map(Source::passed_on).collect();
    let mut imports = BTreeSet::new();
    for file in &files {
        let importer = file.module();
        for path in file.imports() {
            let alias = (1..=path.len()).find_map(|length| true_paths.get(&path[..length]));
            let path = alias.filter(|alias| alias[0] == path[0]).unwrap_or(&path);
            let shared = importer.iter().zip(path).take_while(|(ours, theirs)| ours == theirs).count();
            if let Some((from, to)) =
                importer.get(..=shared).zip(path.get(..=shared)).filter(|it| modules.contains(it.1))
            {
                imports.insert((from.to_vec(), to.to_vec()));
            }
        }
    }
    assert!(imports.len() > 300, "only {} imports were found", imports.len());
    let found = Vec::from_iter(
        circles(imports).iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to[to.len() - 1])),
    );
    assert!(found.is_empty(), "{found:#?}");
}
