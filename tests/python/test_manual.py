"""The examples run, and show what they say."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]

FINDINGS = """
founders = [len(set(last[abs(radius - ring) < 2].tolist()) - {0}) for ring in rings]
assert founders[-1] < founders[0] / 2
assert len({world.digest() for world in replays.values()}) == len(replays) - 1
assert all((it[-1] == winner).sum() > (it[-1] > 0).sum() / 2 for it in futures.values())
assert outcome.low.iloc[0] > outcome.high.iloc[-1]
"""

TRANSITION = """
cold = found["mean"].loc[:2.1]
assert (cold - exact(cold.index.to_numpy())).abs().max() < 0.01
assert found["mean"][2.2] > 0.7 and found["mean"][2.6] < 0.2
"""


@pytest.mark.parametrize(
    ("name", "findings", "plots"),
    [("experiments", FINDINGS, 4), ("phase-transition", TRANSITION, 2)],
    ids=["experiments", "phase-transition"],
)
def test_a_notebook(name, findings, plots):
    notebook = nbformat.read(ROOT / f"examples/{name}.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(findings))
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == plots
    assert not [output for output in outputs if output.get("name") == "stderr"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_page(page, script):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert script("".join(examples))
