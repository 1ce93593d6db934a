"""The tools that researchers use read what the command line writes."""

import xml.etree.ElementTree
from pathlib import Path

import numpy
import pandas
from phyloframe import legacy as phylo


def test_arrays_of_every_model(command):
    for model, living, names in [
        ("competition", "energy", "rules founder generation"),
        ("life", "alive", ""),
        ("factions", "faction", "strength period age sick water"),
        ("foragers", "agent", "food physical mental"),
    ]:
        report = command(f"run {model} --size 61x47 --seed 1 --ticks 12 --export {model} --stats {model}.csv")
        assert numpy.count_nonzero(numpy.load(f"{model}/{living}.npy")) == report["population"] > 0
        for name in [living, *names.split()]:
            assert numpy.load(f"{model}/{name}.npy").shape[:2] == (47, 61)
        table = pandas.read_csv(f"{model}.csv")
        assert list(table.tick) == [0, 10, 12] and table.population.iloc[-1] == report["population"]
        assert all(kind.kind in "if" for kind in table.dtypes)
    rules = numpy.load("competition/rules.npy", mmap_mode="r")
    assert (rules.dtype, rules.shape) == (numpy.uint16, (47, 61, 256))


def test_imports_however_numpy_saved_them(command):
    digest = command("run --size 21x13 --seed 1 --ticks 30 --export arrays")["digest"]
    arrays = {path: numpy.load(path) for path in Path("arrays").iterdir()}
    for kind, order, version in [("<i8", "C", (1, 0)), (">u4", "F", (2, 0)), (">i8", "F", (3, 0)), ("<u8", "C", None)]:
        for path, array in arrays.items():
            with path.open("wb") as file:
                numpy.lib.format.write_array(file, array.astype(kind, order=order), version)
        assert command("run --import arrays --ticks 0")["digest"] == digest
    Path("life").mkdir()
    numpy.save("life/alive.npy", numpy.eye(5, 8, dtype=bool).T)
    report = command("run life --import life --ticks 0")
    assert (report["width"], report["height"], report["population"]) == (5, 8, 5)


def test_family_tree(command):
    flags = "--phylogeny tree.csv --phylogeny tree.nwk --phylogeny-sample 200 --phylogeny-genomes --muller muller.svg"
    command(f"run --size 48 --seed 1 --ticks 400 {flags}")
    tree = pandas.read_csv("tree.csv")
    assert phylo.alifestd_validate(tree) and phylo.alifestd_is_chronologically_ordered(tree)
    assert phylo.alifestd_has_contiguous_ids(tree)
    assert phylo.alifestd_count_leaf_nodes(tree) == 200 == numpy.isinf(tree.destruction_time).sum()
    assert phylo.alifestd_count_leaf_nodes(phylo.alifestd_from_newick(Path("tree.nwk").read_text())) == 200
    assert xml.etree.ElementTree.parse("muller.svg").getroot().tag.endswith("svg")


def test_sweep_tournament_and_atlas(command):
    Path("s.toml").write_text("size = 16\nticks = 20\nreplicates = 3\n[vary]\nvictory = ['costly', 'conquest']")
    command("sweep s.toml --out sweep")
    results = pandas.read_csv("sweep/results.csv")
    assert results.groupby("victory").seed.nunique().to_dict() == {"conquest": 3, "costly": 3}

    command("run --size 32 --seed 1 --ticks 50 --champion <a>&,b.json --atlas atlas.csv --atlas atlas.svg")
    assert abs(pandas.read_csv("atlas.csv").share.sum() - 1) < 1e-3
    command("tournament <a>&,b.json --out games --size 24 --ticks 30 --seeds 3")
    assert list(pandas.read_csv("games/matrix.csv", index_col=0).columns) == ["<a>&,b"]
    for picture in ["sweep/results.svg", "atlas.svg", "games/tournament.svg"]:
        assert xml.etree.ElementTree.parse(picture).getroot().tag.endswith("svg")


def test_numpy_and_the_command_line_share_npz_files(command):
    digest = command("run --size 20x12 --seed 1 --ticks 30 --export w.npz")["digest"]
    arrays = dict(numpy.load("w.npz"))
    assert arrays["rules"].shape == (12, 20, 256)
    numpy.savez_compressed("floats.npz", **{name: values.T.astype(float).T for name, values in arrays.items()})
    assert command("run --import floats.npz --ticks 0")["digest"] == digest
    ground = numpy.where(arrays["energy"] > 2, 255.0, 0.0)
    numpy.save("ground.npy", ground.astype(int))
    numpy.savez("ground.npz", ground)
    assert len({command(f"run --seed 1 --set terrain=ground.{kind}")["digest"] for kind in ["npy", "npz"]}) == 1
