"""The tools of evolution, in model files."""

import pickle
from pathlib import Path

import numpy
import pytest

from cellarium import Genome, Individual, Model, World, invade, tournament

ROOT = Path(__file__).parents[2]
BREEDING = ROOT / "tests/data/model-files/breeding.wgsl"
GAME = ROOT / "models/open-competition.wgsl"


def breeder(gene, name):
    return Individual({"mass": 0.5, "mood": -1, "trail": [1, 2]}, [gene] * 77, name=name)


def test_a_champion_is_the_command_lines_and_outlives_files_and_pickles(command):
    command(f"run {BREEDING} --seed 1 --ticks 20 --champion a.json")
    world = World(BREEDING, seed=1)
    world.step(20)
    champion = world.champion()
    champion.save("b.json")
    assert Path("a.json").read_text() == Path("b.json").read_text()
    for again in [Individual.load("b.json"), pickle.loads(pickle.dumps(champion))]:
        assert again == champion and again.note == champion.note and again.model.text == BREEDING.read_text()
    assert (world.array("genes") == champion.genes).all(axis=2).any()
    assert champion == Individual(champion.cell, champion.genes) != Individual(champion.cell, champion.genes ^ 1)


def test_individuals_are_started_from_placed_and_released(backend):
    world = World(BREEDING, size=12, seed=1, genomes=[breeder(1, "first")], mutation=0, backend=backend)
    assert set(world.species()) == {"first"}
    world.clear()
    world.place(numpy.eye(12, dtype=bool), breeder(2, "placed"))
    assert world.species()["placed"] == 12
    assert world.array("genes")[3, 3].tolist() == [2] * 77 and world.array("trail")[3, 3].tolist() == [1, 2]
    world.schedule(at=0, release=breeder(3, "released"), density=1)
    world.step()
    assert world.species()["released"] == numpy.count_nonzero(world.array("mass")) > 0
    assert "genes" not in world.record(1) and world.record(1, fields=["genes"]).genes.shape == (2, 12, 12, 77)


def test_a_model_file_takes_no_energy_for_placed_cells():
    world = World(BREEDING, size=4, seed=1)
    digest = world.digest()
    with pytest.raises(ValueError, match="only for the competition"):
        world.place(numpy.ones(world.shape, bool), breeder(1, "placed"), energy=4)
    assert world.digest() == digest


def test_the_open_competition_has_the_built_in_games_tree():
    game, file = World(size=32, seed=2, density=0.125), World(GAME, size=32, seed=2)
    for world in (game, file):
        world.step(100)
    assert file.phylogeny(50).equals(game.phylogeny(50))
    assert Genome(file.champion().genes) == game.champion()


def test_tournaments_and_invasions_of_rulesets_come_out_as_in_the_built_in_game():
    players, short = ["threshold:2", "threshold:9"], {"size": 24, "ticks": 40}
    assert tournament(players, model=GAME, seeds=2, **short).equals(
        tournament(players, density=0.125, seeds=2, **short)
    )
    short |= {"settle": 10, "replicates": 3, "share": 0.1}
    assert invade(*players, model=Model(GAME.read_text()), **short).equals(invade(*players, density=0.125, **short))


def test_individuals_bring_their_model_to_tournaments_and_invasions():
    world = World(ROOT / "models/walkers.wgsl", size=16, seed=1)
    walker = world.champion("sample")
    assert tournament([walker], size=16, ticks=3, seeds=2).games.tolist() == [2]
    for resident in (walker, world):
        table = invade(resident, walker, size=16, ticks=4, settle=2, replicates=2, share=1)
        assert table.share.tolist() == [1] * 8
    with pytest.raises(ValueError, match="`mass`"):
        tournament([walker, breeder(1, "stranger")])
