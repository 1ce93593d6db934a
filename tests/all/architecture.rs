//! The rules of ARCHITECTURE.md, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each may import only those before it.
const LAYERS: [&str; 10] =
    ["world", "machine", "model", "exec", "sim", "render", "io", "experiment", "viewer", "command_line"];

/// Each file under a folder with its text, leaving out tests.
fn sources(folder: &str) -> Vec<(String, String)> {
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
        vec![(name, text.split("mod tests {").next().unwrap().to_owned())]
    };
    entries.flat_map(of_entry).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
}

/// The names that follow `prefix` in code, alone or in braces.
fn named_after(prefix: &str, text: &str) -> BTreeSet<String> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ");
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let names = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    names.map(|name| name.trim_start().chars().take_while(|letter| is_name(*letter)).collect()).collect()
}

#[test]
fn imports_point_one_way() {
    assert_eq!(
        named_after("crate::", "use crate::{io, sim::State}; crate::a_b::c()"),
        ["a_b", "io", "sim"].map(String::from).into()
    );
    for (position, layer) in LAYERS.iter().enumerate() {
        for (file, text) in sources(&format!("src/{layer}")) {
            let imports = named_after("crate::", &text);
            let above = LAYERS[position + 1..].iter().chain(&["models", "built_in", "python"]);
            assert_eq!(above.into_iter().find(|layer| imports.contains(**layer)), None, "{file}");
        }
    }
}

#[test]
fn no_shared_layer_names_a_model_or_its_ideas() {
    let ideas = "competition life faction forager atlas genome champion founder tournament duel phylogeny mutation \
                 victory ruleset golly rle glider";
    let folders = LAYERS.map(|layer| format!("src/{layer}")).into_iter();
    let folders = folders.chain(["shaders/common", "shaders/lattice"].map(String::from));
    // That list is of all formats which a user might name, whoever reads them.
    for (file, text) in folders.flat_map(|folder| sources(&folder)).filter(|(file, _)| !file.ends_with("formats.txt")) {
        let text = text.to_lowercase();
        let named =
            words(&text).find(|word| words(ideas).any(|idea| !idea.is_empty() && idea == word.trim_end_matches('s')));
        assert_eq!(named, None, "{file}");
    }
}

#[test]
fn models_name_neither_wgpu_nor_one_another() {
    let models = crate::support::model_names();
    for (file, text) in ["src/model", "src/models"].into_iter().flat_map(sources) {
        assert!(!text.contains("wgpu") && !text.contains("exec::gpu"), "{file}");
        let imports = [named_after("models::", &text), named_after("crate::", &text)];
        let is_foreign = |model: &&String| !file.contains(*model) && imports.iter().any(|it| it.contains(*model));
        assert_eq!(models.iter().find(is_foreign), None, "{file}");
    }
}

#[test]
fn the_viewers_modules_form_no_circle() {
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (file, text) in sources("src/viewer") {
        let module = file.split(['/', '.']).nth(2).unwrap().to_owned();
        let is_nested = file.matches('/').count() > 2 && !file.ends_with("mod.rs");
        let prefixes = if is_nested { &["viewer::"][..] } else { &["viewer::", "super::"] };
        imports.entry(module).or_default().extend(prefixes.iter().flat_map(|prefix| named_after(prefix, &text)));
    }
    assert!(imports["app"].contains("panels"));
    while let Some(leaf) = imports.keys().find(|it| imports[*it].iter().all(|used| !imports.contains_key(used))) {
        imports.remove(&leaf.clone());
    }
    assert!(imports.is_empty(), "{imports:#?}");
}
