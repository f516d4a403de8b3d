"""The page as something to take away, and the folder beside it."""

import base64
import io
import json
import re
import shutil
import subprocess
import zipfile

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import parsesweep
from parsesweep.sweeps.execution.mirroring.overview import overview_of
from parsesweep.sweeps.report.downloads import Downloads
from parsesweep.sweeps.report.formats.figure import Figure, Panel, Series
from parsesweep.sweeps.report.formats.table import Entry, Table, number
from parsesweep.sweeps.report.frames import figure_frame, table_frame, to_csv
from tests.conftest import drawing_one_figure, unavailable
from tests.release.archive import unpack_store
from tests.sweeps.report.invented import GROUPS, report_of


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with drawing_one_figure():
        return report_of(folder, GROUPS, lambda axes, _: 0.8 + 0.03 * (axes["test_on"] == "male"))


@pytest.fixture(scope="module")
def page(report):
    return BeautifulSoup(report.page.read_text(encoding="utf-8"), "html.parser")


def saved(element):
    """What a browser saves from the links inside an element."""
    links = element.select("a[download]")
    return {a["download"]: base64.b64decode(a["href"].partition(";base64,")[2]) for a in links}


def read_csv(content):
    return pd.read_csv(io.BytesIO(content))


def test_each_table_and_figure_has_its_files_beside_it(report, page):
    folder = report.page.parent
    beside = [saved(summary) for summary in page.select("details details > summary")]
    beside.append(saved(page.select_one("header .forest")))
    assert len(beside) == len(report.tables) + len(report.figures)
    by_stem = {next(iter(own)).rpartition(".")[0]: own for own in beside}
    for kind, items in (("table", report.tables), ("figure", report.figures)):
        for item in items:
            stem = f"{kind}-{re.sub('[_.]', '-', item.name)}"
            own, path = by_stem[stem], f"{folder}/{kind}s/{item.name}"
            assert {name.rpartition(".")[2] for name in own} >= {"tex", "csv"}
            for suffix in ("csv", "tex" if kind == "table" else "pdf"):
                with open(f"{path}.{suffix}", "rb") as file:
                    assert own[f"{stem}.{suffix}"] == file.read()
    assert saved(page.select_one("header .scores")) == by_stem["table-by-group"]


def test_the_page_alone_has_the_methods_the_results_and_the_paper(report, page):
    folder, files = report.page.parent, saved(page)
    for name in ("methods.tex", "methods.md", "methods.json", "findings.csv", "results.csv"):
        assert files[name] == (folder / name).read_bytes()
    paper = zipfile.ZipFile(io.BytesIO(files["paper.zip"]))
    assert {name: paper.read(name) for name in paper.namelist()} == {
        f"paper/{path.name}": path.read_bytes() for path in (folder / "paper").iterdir()
    }
    assert not page.select('[src], [href]:not([href^="data:"], [href^="#"])')


@pytest.mark.slow
def test_the_downloads_compile_in_an_empty_folder(page, tmp_path):
    if not shutil.which("pdflatex"):
        unavailable("needs pdflatex with booktabs")
    for name, content in saved(page).items():
        (tmp_path / name).write_bytes(content)
    inputs = [rf"\input{{{path.stem}}}\clearpage" for path in tmp_path.glob("*.tex")]
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([start, *inputs, r"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and len(inputs) > 10, done.stdout[-2000:]


def test_a_large_table_is_packed():
    content = b"a,b\n" + b"1,2\n" * 100_000
    (_, (results, _)) = Downloads({"results.csv": content}).of_study()
    assert results.name == "results.csv.zip" and len(results.address) < len(content) / 10
    assert pd.read_csv(io.BytesIO(results.content), compression="zip").shape == (100_000, 2)


def test_words_picture_and_table_give_one_interval(report, page):
    files, findings = saved(page), report.findings.query("primary")
    ends = findings[["low", "high"]].to_numpy()
    assert read_csv(files["figure-forest.csv"])[["low", "high"]].to_numpy() == pytest.approx(ends)
    table = read_csv(files["table-primary-findings.csv"])
    assert table[["95% interval low", "95% interval high"]].to_numpy() == pytest.approx(ends)
    drawn = [line.text.partition(" ")[2] for line in page.select("header .numbers")]
    assert drawn == list(table["95% interval"])
    gap, null = page.select(".sentences li")[:2]
    assert f"(95% interval {-ends[0, 1]:.2f} to {-ends[0, 0]:.2f})" in gap.text
    assert 0 < float(re.search(r"under ([\d.]+)", null.text)[1]) - abs(ends[1]).max() <= 0.1
    assert set(re.findall(r"([\d.]+)% interval", page.text)) == {"95"}


def test_every_colour_has_a_value_and_those_of_the_first_screen_a_dark_one(page):
    light, dark = page.style.string.split("prefers-color-scheme: dark")
    used = set(re.findall(r"var\((--[\w-]+)\)", str(page))) - {"--ems", "--across", "--colour"}
    assert used and all(f"{name}: #" in light for name in used)
    assert all(f"{name}: #" in dark for name in used if "series" not in name)


def test_the_folder_is_tidy_and_has_what_mlflow_shows(report):
    folder = report.page.parent
    loose = {path.name for path in folder.iterdir() if path.is_file()}
    documented = {f"{name}.csv" for name in ("results", "findings", "tests", "breakdown", "where")}
    documented |= {"usage.csv", "summary.txt", "methods.md", "methods.tex", "methods.json"}
    assert documented <= loose and len(loose) <= 20
    assert {path.name for path in folder.iterdir()} - loose == {"paper", "tables", "figures"}
    shown = {path.name for path in overview_of(folder)[1].values() if path.exists()}
    assert shown >= {"findings.csv", "forest.png"}


@pytest.mark.slow
def test_a_report_over_a_released_one_removes_its_files_and_leaves_the_users(tmp_path, few_figures):
    folder = unpack_store(tmp_path) / "report"
    released = [path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*")]
    assert len(released) > 90
    (folder / ".files.json").write_text(json.dumps(released))  # which packing the store emptied
    mine = {"mine.tex", "paper/mine.tex", "tables/mine.csv"}
    (folder / "tables").mkdir()
    (folder / "paper").mkdir(exist_ok=True)
    for name in mine:
        (folder / name).write_text("mine")
    parsesweep.report(folder.parent, slices=False)
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert files - set(json.loads((folder / ".files.json").read_text())) == {*mine, ".files.json"}
    assert sum("/" not in name for name in files) <= 20


def test_a_tables_csv_has_its_superscripts_and_no_formula():
    entry = Entry("81.50", "±0.30", True, ("M", "G"), 81.504, 0.3)
    table = Table(
        "t", "", [("", "name"), ("=a", "LAS"), ("", "p")], [[Entry("@b"), entry, number(-1)]]
    )
    assert to_csv(table_frame(table)).splitlines() == [
        "name,'=a LAS,'=a LAS sd,'=a LAS marks,p",
        '\'@b,81.504,0.3,"M,G",-1',
    ]


def test_a_figures_csv_has_the_numbers_and_names_that_it_draws():
    points = Series("a", [1, 0], [80.5, 70.0], [80.0, 69.0], [81.0, 71.0], "points")
    bars, mark = (
        Series("b", [0, 2, 4], [5, 7], shape="histogram"),
        Series("c", [3], (), shape="mark"),
    )
    panels = [Panel("p", "x", "y", [points], names=["f", "m"]), Panel("q", "x", "y", [bars, mark])]
    assert to_csv(figure_frame(Figure("f", "", "", panels))).splitlines() == [
        "panel,series,x_axis,y_axis,x,y,low,high,x_end",
        "p,a,x,y,m,80.5,80.0,81.0,",
        "p,a,x,y,f,70.0,69.0,71.0,",
        "q,b,x,y,0,5.0,,,2.0",
        "q,b,x,y,2,7.0,,,4.0",
        "q,c,x,y,3,,,,",
    ]
