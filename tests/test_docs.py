import re
from pathlib import Path

import pytest

from uuct_sim.server.calls import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_python_examples_run(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert "assert" in code or "Box(left=" in capsys.readouterr().out


def test_links_lead_to_files():
    links = [
        page.parent / link for page in PAGES for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []


def test_the_page_on_serving_lists_exactly_the_served_calls():
    table = (ROOT / "docs" / "serve.md").read_text("utf-8").split("| Topic |")[1].split("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == set(METHODS)
