import csv
import json
import re
import shutil
import subprocess
from base64 import b64decode
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.text import Text

from rps_cp import read_results
from rps_cp.lab.report import style
from rps_cp.lab.report.plots import figures, panel_figures
from rps_cp.lab.report.standings import standings
from rps_cp.lab.report.style import render
from rps_cp.lab.report.tables import ranking
from rps_cp.lab.results.file import read_files
from rps_cp.lab.results.records import Record

from support import ROOT, cli, save

STORED = Path(__file__).parents[1] / "results" / "results-v1.jsonl"
TEMPLATE = json.loads(STORED.read_text().splitlines()[0]) | {"time_limit": 10, "build_seconds": 0}
STUDY = ROOT / "docs" / "benchmarks" / "results"


@pytest.fixture(autouse=True)
def _with_only_the_font_that_matplotlib_brings(monkeypatch):
    monkeypatch.setattr(style, "FONTS", style.FONTS[:1])


def record(strategy, instance, outcome, seconds=10.0, **more):
    solved = outcome in ("yes", "no")
    result = {"verdict": outcome if solved else "unknown", "cause": None if solved else outcome}
    where = {"instance": instance, "instance_hash": instance, "expected": None, "is_built_in": True}
    return TEMPLATE | result | where | {"strategy": strategy, "solve_seconds": seconds} | more


def results_file(records):
    return save("r.jsonl", "".join(json.dumps(each) + "\n" for each in records))


def ranked(records, *filters):
    return standings(list(map(Record.from_dict, records)), *filters)


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


RECORDS = [
    record("flow", "a", "yes", 1),
    record("flow", "b", "no", 5),
    record("flow", "c", "time"),
    record("cnf", "a", "yes", 4),
    record("cnf", "b", "crash"),
    record("cnf", "c", "no", 3),
]


def test_format_version_1_opens_whole():
    assert cli("report", STORED, "--csv", "runs.csv")[0] == 0
    assert Path("runs.csv").read_text().count("\n") == 1 + STORED.read_text().count("\n")


def test_the_ranking():
    assert [row[:9] for row in ranking(ranked(RECORDS + RECORDS))[1:]] == [
        ["flow", "2/3", "1", "1", "1", "0", "0", "0", "8.667"],
        ["cnf", "2/3", "1", "1", "0", "0", "1", "0", "9.000"],
        ["virtual best", "3/3", "1", "2", "0", "0", "0", "0", "3.000"],
    ]


def test_repeats_give_the_median_and_the_spread():
    runs = [("yes", 1), ("time", 10), ("yes", 3)]
    table = ranking(ranked([record("flow", "a", *run, seed=seed) for seed, run in enumerate(runs)]))
    assert table[1][-3:] == ["3.000", "-", "1.000 to 20.000"]


@pytest.mark.parametrize(
    "change",
    [
        {"time_limit": 5},
        {"machine": {"processor": "other"}},
        {"versions": {}},
        {"code_hash": "new"},
        {"solver_version": "2"},
    ],
)
def test_unlike_conditions_are_ranked_apart_with_a_warning(change):
    status, out, err = cli("report", results_file([RECORDS[0], RECORDS[0] | change]))
    assert (status, out.count("flow [")) == (0, 2)
    assert "ranked apart" in err


def test_like_machines_are_merged_with_a_warning():
    elsewhere = RECORDS[1] | {"machine": TEMPLATE["machine"] | {"host": "second"}}
    _, out, err = cli("report", results_file([RECORDS[0], elsewhere]))
    assert "2/2" in out
    assert "several machines" in err


def test_names_stay_text_and_the_page_stands_alone():
    names = ["<script>alert(1)</script>", "=1+1", r"_[bold]$\oops$"]
    records = [record(name, "@x<b>", "yes", 1, family="<i>") for name in names]
    status, out, _ = cli(
        "report", results_file(records), "-o", "r.html", "--csv", "r.csv", "--figures", "figures"
    )
    page = Path("r.html").read_text("utf-8")
    assert status == 0
    assert all(name in out for name in names)
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>|<i>|<link|https?:", page)
    images = re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', page)
    assert [ElementTree.fromstring(b64decode(image)).tag[-3:] for image in images] == ["svg"] * 4
    rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    assert (rows[1]["strategy"], rows[1]["instance"]) == ("'=1+1", "'@x<b>")
    assert sorted(path.suffix for path in Path("figures").iterdir()) == [".pdf"] * 8 + [".svg"] * 8


def test_a_strategy_keeps_its_colour_and_time_outs_stay_visible():
    drawn = figures(ranked(RECORDS))

    def colours(name):
        legend = drawn[name].legends[0]
        pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
        return {text.get_text().split()[0]: line.get_color() for text, line in pairs}

    assert colours("cactus")["flow"] == colours("time")["flow"] == colours("size")["flow"]
    assert colours("cactus")["flow"] != colours("cactus")["cnf"]
    assert drawn["time"].axes[0].collections[0].get_offsets().tolist() == [[TEMPLATE["k"], 10]]


def test_results_with_nothing_solved_still_make_a_page():
    assert (
        cli("report", results_file([record("dfs", "a", "time", stats={})]), "-o", "r.html")[0] == 0
    )


def test_bad_results_are_refused_and_not_overwritten():
    assert (
        "line 1: this record is damaged" in cli("report", results_file([TEMPLATE | {"k": "x"}]))[2]
    )
    assert "no results" in cli("report", results_file([]))[2]
    assert cli("report", results_file(RECORDS), "--csv", "r.jsonl")[0] == 2
    assert list(map(json.loads, Path("r.jsonl").read_text().splitlines())) == RECORDS
    other = save("other.jsonl", STORED.read_bytes())
    assert "there already" in cli("report", "r.jsonl", "-o", other)[2]
    assert "another output" in cli("report", "r.jsonl", "--latex", "same", "--csv", "same")[2]


def test_version_1_is_a_row_for_each_run_in_pandas():
    frame = read_results(STORED)
    stored = list(map(json.loads, STORED.read_text().splitlines()))
    assert list(frame.strategy) == [each["strategy"] for each in stored]
    assert list(frame.solved) == [not each["cause"] for each in stored]
    assert (frame["options.amo"][0], frame["stats.scores"][0]) == ("seqcounter", 290)
    assert (frame.par2[1], frame.cpu_seconds.isna().all()) == (2, True)


def test_neighbours_are_tested_instance_by_instance():
    def runs(name, extra):
        return [record(name, f"i{i}", "no", i + extra(i)) for i in range(8)]

    records = runs("a", lambda i: 0) + runs("b", lambda i: 0.1) + runs("c", lambda i: i % 2 * 0.22)
    p = {row[0]: row[-1] for row in ranking(ranked(records))}
    assert (p["a"], p["c"], p["virtual best"]) == ("0.016", "-", "-")  # 2 tests of 2/256
    assert float(p["b"]) > 0.5


def flow(label, instance="a", seconds=1, lp=0, presolve=False, **more):
    options = {"lp": lp, "presolve": presolve, "workers": 1}
    return record(label, instance, "no", seconds, options=options, **more)


GRID = [
    flow("flow", family="keys"),
    flow("models/flow.py:lp=0", "b", family="sparse", family_options={"density": 3}),
    flow("flow:lp=1", lp=1, seconds=2, family="keys"),
    flow("flow:presolve=on,lp=1", lp=1, presolve=True, seconds=3, family="keys"),
    record("cnf", "c", "no", 4, family="sparse", family_options={"density": 4.0}),
]


def test_two_spellings_rank_once():
    assert ranking(ranked(GRID))[1][:2] == ["flow", "2/2"]
    assert len(ranked(GRID).competitors) == 4


@pytest.mark.parametrize(
    ("strategies", "families", "places"),
    [
        (["flow"], [], [0, 1]),
        (["flow*"], ["keys"], [0, 2, 3]),
        (["flow:lp=0|1,presolve=off", "cnf"], [], [0, 1, 2, 4]),
        ([], ["sparse"], [1, 4]),
        ([], ["sparse:density=4"], [4]),
        ([], ["sparse:density=3.0", "keys"], [0, 1, 2, 3]),
    ],
)
def test_a_report_keeps_to_some_strategies_and_families(strategies, families, places):
    kept = [run.record for run in ranked(GRID, strategies, families).runs]
    assert kept == [Record.from_dict(GRID[place]) for place in places]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-s", "cnff"], "did you mean cnf"),
        (["--family", "key"], "did you mean keys"),
        (["-s", "cnf", "--family", "keys"], "no results on these families"),
        (["--pair", "flow*", "cnf"], "could mean"),
        (["--pair", "flow", "cnf"], "no instance in common"),
    ],
)
def test_a_choice_that_means_nothing_is_refused(flags, message):
    status, _, err = cli("report", results_file(GRID), *flags)
    assert (status, message in err) == (2, True)


def test_a_label_that_states_a_default_means_one_setting():
    records = [flow("./mine.py", lp=1), flow("./mine.py:lp=0", seconds=2)]
    spelt_out = "./mine.py:presolve=off"
    rows, _ = markdown(records, "--baseline", spelt_out, "--table", "baseline")
    assert [row[0] for row in rows[1:]] == ["./mine.py", "./mine.py:lp=0"]
    assert markdown(records, "--name", spelt_out, "Plain")[0][1][0] == "Plain"
    assert ranked(records, [spelt_out]).competitors == ["./mine.py"]
    assert ranked(records).competitor(f"{spelt_out},lp=0") == "./mine.py:lp=0"


def test_some_options_mean_all_settings_with_them_if_no_label_sets_only_those():
    records = [flow(f"flow:lp={lp},presolve=on", lp=lp, presolve=True) for lp in (1, 2)]
    assert len(ranked([*records, flow("flow")], ["flow:presolve=on"]).competitors) == 2
    assert "could mean" in cli("report", results_file(records), "--baseline", "flow:presolve=on")[2]


def test_a_strategy_that_is_left_out_still_refutes_a_wrong_one():
    records = [record("flow", "a", "no"), record("dfs", "a", "yes", hands=[1])]
    status, out, _ = cli("report", results_file(records), "-s", "flow")
    assert (status, "dfs wins with 1" in out) == (1, True)


def test_figures_label_variants_as_the_ranking_does_and_the_pair_is_chosen():
    standing = ranked(GRID, ["flow*"], ["keys"])
    drawn = figures(standing, [standing.competitor("flow:lp=1,presolve=on"), "flow"])
    assert legend(drawn["size"]) == [row[0] for row in ranking(standing)[1:-1]]
    assert drawn["head-to-head"].axes[0].lines[0].get_xydata().tolist() == [[3, 1]]


def test_a_dozen_strategies_all_look_different():
    records = [flow(f"flow:lp={lp}", lp=lp) for lp in range(12)]
    lines = figures(ranked(records))["cactus"].legends[0].legend_handles
    assert len({line.get_color() for line in lines}) == 13


def test_the_curves_of_a_cactus_cover_the_same_instances_with_yes_and_no_apart():
    panels = figures(ranked([*RECORDS, record("cnf", "d", "yes", 2)]))["cactus"].axes
    assert [axes.get_title() for axes in panels] == ["the 3 instances that all ran", "YES", "NO"]
    assert [list(axes.lines[0].get_ydata()) for axes in panels] == [[3, 4], [4], [3]]


@pytest.mark.parametrize(
    ("parameter", "at"),
    [
        ("N", lambda x: {"n": x}),
        ("density", lambda x: {"family_options": {"density": x}}),
        ("density", lambda x: {"family_options": {"density": x}, "n": 2 * x}),
    ],
)
def test_a_sweep_gives_the_share_of_yes_and_the_median_cost(parameter, at):
    sweep = {20: ("no", "no", "no", "no"), 30: ("no", "yes", "yes", "time"), 100: ("yes",) * 4}
    records = [
        record("flow", f"{x} {i}", outcome, x / 100 + i, **at(x))
        for x, outcomes in sweep.items()
        for i, outcome in enumerate(outcomes)
    ]
    cost, share = figures(ranked(records))["transition"].axes
    assert (cost.get_xlabel(), list(cost.lines[0].get_xdata())) == (parameter, [20, 30, 100])
    assert list(cost.lines[0].get_ydata()) == pytest.approx([1.7, 1.8, 2.5])
    assert list(share.lines[0].get_ydata()) == [0, 0.5, 1]
    assert [30, 0.75] in share.collections[0].get_paths()[0].vertices.tolist()


def test_latex_keeps_names_as_text_and_leaves_out_zeros():
    records = [record("[x]_1 & 5%~\\in{y}--^$#<", "a", "no", 1), record("λ≤가é", "a", "no", 2)]
    for _ in range(2):  # the second report replaces the first
        assert cli("report", results_file(records), "--latex", "t.tex")[0] == 0
    lines = Path("t.tex").read_text("utf-8").splitlines()
    head, first, second, _ = (line.split(" & ") for line in lines if line.endswith(r"\\"))
    assert head[:3] == ["strategy", "solved", "NO"]
    assert second[0] == r"$\lambda$$\leq$gaé"
    assert first[0] == (
        r"{[}x{]}\_1 \& 5\%\textasciitilde{}\textbackslash{}in\{y\}-{}-"
        r"\textasciicircum{}\$\#\textless{}"
    )


def complaints_of_latex(*files):
    """Compile these files in a two-column article, twice, so that the labels are read back."""
    body = "".join(rf"\input{{{name}}}\clearpage " for name in files)
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs}"
    save("paper.tex", rf"{preamble}\begin{{document}}{body}\end{{document}}")
    for _ in range(2):
        run = subprocess.run(
            ["pdflatex", "-halt-on-error", "paper"], capture_output=True, input=b""
        )
        log = Path("paper.log").read_text("latin-1")
        assert run.returncode == 0, log
    return re.findall("Overfull .*|Missing character.*|LaTeX Warning: (?:Float|Label).*", log)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_each_table_of_the_study_fits_one_column_in_one_piece():
    tuned = "flow:presolve=on,initial_polarity=POLARITY_TRUE,variable_activity_decay=0.95"
    reports = {
        "suite": [STUDY / "suite.jsonl.gz", "--name", "flow", tuned, "--baseline", "flow"],
        "climb": [STUDY / "reach.jsonl.gz", "-s", "unrolled*", "--baseline", "unrolled"],
    }
    files = []
    for (name, flags), table in product(reports.items(), ("ranking", "baseline")):
        files.append(f"{name}_{table}.tex")
        assert cli("report", *flags, "--table", table, "--latex", files[-1])[0] == 0
        assert Path(files[-1]).read_text().count(r"\toprule") == 1
    assert cli("report", *reports["suite"], "--latex", "all.tex")[0] == 0
    assert complaints_of_latex(*files, "all.tex") == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_tables_fit_whatever_their_names_and_their_size():
    characters = "".join(map(chr, [*range(32, 0x400), *range(0x2010, 0x2270)]))
    names = ["α ≤ 가위", "*[x]" + "W" * 60, "A LONG NAME IN CAPITALS " * 3, "x" * 80]  # noqa: RUF001
    names += [characters[start : start + 200] for start in range(0, len(characters), 200)]
    outcomes = "yes", "no", "time", "memory", "crash"
    records = [
        record(name, f"i{k}", outcomes[k % 5], k + i / 9, family=f"바위{k % 9}", k=k, seed=seed)
        for i, name in enumerate(names)
        for k in range(1, 11)
        for seed in range(2)
    ]
    assert cli("report", results_file(records), "--baseline", names[1], "--latex", "a.tex")[0] == 0
    assert complaints_of_latex("a.tex") == []


@pytest.mark.parametrize("flag", ["--latex", "--markdown"])
@pytest.mark.parametrize("table", ["ranking", "reach", "baseline", "worst"])
def test_a_table_alone_states_the_instances_the_limit_the_clock_and_the_machine(table, flag):
    machine = {"processor": "Z80", "cores": 4, "memory_gb": 8, "system": "Linux"}
    records = [each | {"machine": machine, "memory_limit": 512} for each in STRONG]
    flags = "--baseline", "places", "--table", table, flag, "table"
    assert cli("report", results_file(records), *flags)[0] == 0
    (caption,) = re.findall(r"(?m)^[^%].*Measured with.*", Path("table").read_text("utf-8"))
    assert "in wall seconds, on 15 instances: 15 of ring (K=10 to 30)." in caption
    assert "10 s of wall time and 512 MB a run, on Z80, 4 cores, 8 GB, Linux." in caption


def test_a_matplotlibrc_changes_no_figure():
    def drawn():
        standing = ranked(RECORDS[:1])
        whole, (_, panel) = figures(standing)["time"], next(panel_figures(standing, (), 3.4))
        return render(whole, "svg"), render(panel, "pdf")

    plain = drawn()
    own = {"savefig.bbox": "tight", "text.usetex": True, "font.size": 30, "lines.markersize": 20}
    with matplotlib.rc_context(own | {"font.weight": "bold", "figure.dpi": 30}):
        assert drawn() == plain


def counted(strategy, *conflicts):
    """None stands for a time-out."""
    return [
        record(strategy, f"i{index}", "time", stats={})
        if count is None
        else record(strategy, f"i{index}", "no", 1 / (count + 1), stats={"conflicts": count})
        for index, count in enumerate(conflicts)
    ]


COUNTED = [
    *counted("flow", 0, 10, 20, None),
    *counted("cnf", 4, 40, 80, None),
    *(record("dfs", f"i{index}", "no", stats={"nodes": 1}) for index in range(4)),
]


def test_a_counter_ranks_those_that_have_it_and_unsolved_is_twice_the_highest():
    tables = "--table", "ranking", "--table", "baseline"
    rows, err = markdown(COUNTED, "--metric", "conflicts", "--baseline", "flow", *tables)
    assert [row[:1] + row[4:5] for row in rows[:3]] == [
        ["strategy", "PAR-2 (conflicts)"],
        ["flow", "47.5"],
        ["cnf", "71.0"],
    ]
    assert rows[-1][3] == "2.83"  # of 4, 4, 4 and 1, as no conflict counts as one
    assert re.search("left out.* no conflicts: dfs", err)
    assert "geometric mean of PAR-2 (conflicts)" in Path("t.md").read_text("utf-8")
    axes = figures(ranked(COUNTED, (), (), (), "conflicts"))["cactus"].axes[0]
    assert (axes.get_ylabel(), list(axes.lines[0].get_ydata())) == (
        "conflicts for each",
        [1, 10, 20],
    )


def test_escape_codes_in_a_name_never_reach_the_terminal():
    name = "a\x1b[2J\x9b\x07\udc80"
    records = [record(name, name, "no"), record(name, name, "yes", hands=[1], code_hash="new")]
    status, out, err = cli("report", results_file(records), "--csv", "r.csv")
    shown = out + err + Path("r.csv").read_text()
    assert (status, shown.replace("\n", "").isprintable()) == (1, True)
    assert r"a\x1b[2J" in out


@pytest.mark.filterwarnings("error")  # matplotlib warns of each glyph that it lacks
def test_hangul_names_can_be_read_in_plots_and_by_excel():
    records = [record("가위.py", "보.in", "no", family="바위")]
    assert cli("report", results_file(records), "--csv", "r.csv", "--excel")[0] == 0
    assert Path("r.csv").read_bytes().startswith(b"\xef\xbb\xbfinstance,")
    assert "보.in,바위" in Path("r.csv").read_text("utf-8")
    figure = figures(ranked(records))["time"]
    assert legend(figure)[0] == "gawi.py"
    assert render(figure, "pdf").startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
def test_a_character_comes_from_any_font_of_the_list_and_from_no_other(monkeypatch, caplog):
    standing = ranked([record("\N{SCRIPT SMALL G}", "a", "no")])  # matplotlib brings STIX along
    assert legend(figures(standing)["time"])[0] == r"\u210a"
    monkeypatch.setattr(style, "FONTS", (*style.FONTS, "No Such Font", "STIXGeneral"))
    figure = figures(standing)["time"]
    assert legend(figure)[0] == "\N{SCRIPT SMALL G}"
    assert b"STIXGeneral" in render(figure, "pdf")
    assert "No Such Font" not in caplog.text


@pytest.mark.parametrize("name", ["a.in", "보.in"])
def test_a_csv_has_a_byte_order_mark_only_for_excel(name):
    results = results_file([record("flow", name, "no")])
    assert cli("report", results, "--csv", "plain.csv")[0] == 0
    assert cli("report", results, "--csv", "excel.csv", "--excel")[0] == 0
    plain = Path("plain.csv").read_text("utf-8")
    assert [row["instance"] for row in csv.DictReader(plain.splitlines())] == [name]
    assert Path("excel.csv").read_text("utf-8") == f"\ufeff{plain}"
    assert cli("report", results, "--excel")[::2] == (2, "rps-cp: --excel needs --csv OUT\n")


def test_equal_names_in_two_folders_are_not_merged_in_silence():
    twins = [record("flow", f"{folder}/x.in", "no", instance_hash="same") for folder in "ab"]
    _, out, err = cli("report", results_file([*twins, record("flow", "c/x.in", "no")]))
    assert " 2/2 " in out
    assert "a/x.in and b/x.in have the same name and content" in err


def climb(strategy, outcomes, seconds=1, family="ring", **more):
    """`outcomes` has a letter for each seed at each K: y for YES and t for a time-out."""
    return [
        record(
            strategy,
            f"{family}-k{k}-n9-s{seed}.in",
            *(("yes", seconds) if letter == "y" else ("time", 10)),
            family=family,
            k=k,
            **more,
        )
        for k, letters in outcomes.items()
        for seed, letter in enumerate(letters)
    ]


def markdown(records, *flags):
    """The cells of all tables, and the warnings."""
    status, _, err = cli("report", results_file(records), "--markdown", "t.md", *flags)
    assert status == 0, err
    lines = Path("t.md").read_text("utf-8").splitlines()
    return [line[2:-2].split(" | ") for line in lines if re.match(r"\| (?!---)", line)], err


STRONG = climb("places", {10: "yyyyy", 20: "yyyyy", 30: "yyyyt"}, seconds=2)
BROKEN_OFF = [*STRONG, *climb("cnf", {10: "yyyyy", 20: "ytyt"})]
GAVE_UP = [*BROKEN_OFF[:-1], BROKEN_OFF[-1] | {"skipped": STRONG[9:]}]


def typeset(records, *flags):
    """The words of the LaTeX output, without its comments."""
    cli("report", results_file(records), "--latex", "t.tex", *flags)
    return " ".join(re.sub("(?m)^%.*", "", Path("t.tex").read_text("utf-8")).split())


def test_each_typeset_table_has_its_legend_and_the_warnings():
    wrong = BROKEN_OFF[0] | {"strategy": "dfs", "expected": "no"}
    text = typeset([*BROKEN_OFF, wrong], "--baseline", "places")
    floats = re.findall(r"\\begin{table}.*?\\end{table}", text)
    legends = "PAR-2: the mean", "K+: no larger K", "ratio: the geometric mean", "own PAR-2"
    for legend, own in zip(legends, floats, strict=True):
        assert legend in own
        assert "Warning: not every strategy ran every instance" in own
        assert "Warning: 3 runs gave a wrong or disputed answer" in own


@pytest.mark.parametrize(
    ("table", "more", "count"),
    [
        ("baseline", [], "on 9 of the 15 instances: 9 of ring (K=10 to 20). Measured"),
        ("baseline", climb("dfs", {10: "yy"}), "9 of ring (K=10 to 20). A strategy{'}s numbers"),
        ("ranking", [], "may rest on as few as 9 of them."),
        ("reach", [record("cnf", "a", "no", family=None)], "on 15 of the 16 instances"),
    ],
)
def test_a_caption_counts_the_instances_that_its_table_rests_on(table, more, count):
    assert count in typeset([*BROKEN_OFF, *more], "--baseline", "places", "--table", table)


def test_a_skipped_run_counts_in_a_ratio_but_not_in_the_caption_of_the_worst():
    flags = "--baseline", "places", "--table"
    assert "on 15 instances" in typeset(GAVE_UP, *flags, "baseline")
    assert "on 9 of the 15 instances" in typeset(GAVE_UP, *flags, "worst")


def test_what_was_given_up_counts_as_unsolved():
    rows, _ = markdown(GAVE_UP, "--table", "ranking", "-s", "cnf")
    assert (rows[0][4], rows[1][:6]) == ("skipped", ["cnf", "7/15", "7", "2", "6", "11.133"])
    assert read_results("r.jsonl").groupby("strategy").size().tolist() == [15, 15]


def test_a_run_that_a_file_does_not_list_as_skipped_is_simply_missing():
    rows, err = markdown(BROKEN_OFF, "--table", "ranking")
    assert ("skipped" in rows[0], "not every strategy ran" in err) == (False, True)
    assert [row[1] for row in rows if row[0] == "cnf"] == ["7/9"]


def test_skipped_runs_are_in_the_cactus_but_not_in_the_medians():
    drawn = figures(standings(read_files([results_file(GAVE_UP)], pytest.fail)))
    assert drawn["cactus"].axes[0].get_xlabel() == "instances solved, of 15"
    assert drawn["time"].axes[0].lines[1].get_xydata().tolist() == [[10, 1], [20, 5.5]]
    assert drawn["size"].axes[0].lines[1].get_xydata().tolist() == [[10, 6811], [20, 6811]]


def test_a_damaged_list_of_skipped_runs_is_refused():
    status, _, err = cli("report", results_file([TEMPLATE | {"skipped": [{"k": 3}]}]))
    assert (status, "damaged: skipped is" in err) == (2, True)


def test_reach_is_the_largest_k_with_four_fifths_solved():
    keys = climb("places", {10: "yyyt", 20: "tttt"}, family="keys")
    assert markdown([*GAVE_UP, *keys], "--table", "reach")[0] == [
        ["strategy", "keys", "ring"],
        ["places", r"\<10 (3/4)", "30+ (4/5)"],
        ["cnf", "-", "10 (5/5)"],
    ]


def test_a_size_that_was_only_skipped_was_not_tried():
    records = [*climb("places", {10: "yyyyy", 20: "y"}), *climb("cnf", {10: "yyyyt"})]
    records[-1]["skipped"] = [records[5]]
    assert markdown(records, "--table", "reach")[0][2] == ["cnf", "10+ (4/5)"]


def test_the_baseline_table_has_the_geometric_mean_of_the_ratios():
    records = [*RECORDS[:3], record("cnf", "a", "yes", 8), record("cnf", "b", "no", 2.5)]
    assert markdown(records, "--baseline", "flow", "--table", "baseline")[0][1:] == [
        ["flow", "2/3", "1", "-", "-"],
        ["cnf", "2/2", "2.00", "-", "-"],
    ]
    rows, _ = markdown(GAVE_UP, "--baseline", "places", "--table", "baseline", "-k", "30")
    assert rows[2] == ["cnf", "0/5", "1", "6.31", "-", "-"]


def race(family, *seconds_of_cnf, **more):
    """`flow` takes a second on each instance. None stands for a time-out."""
    records = []
    for index, seconds in enumerate(seconds_of_cnf):
        name, outcome = f"{family}{index}.in", ("no", seconds) if seconds else ("time",)
        records.append(record("flow", name, "no", 1, family=family, **more))
        records.append(record("cnf", name, *outcome, family=family, **more))
    return records


def test_each_family_has_its_own_ratio():
    records = race("ring", 2, 2, 2, 8, 8, 8) + race("keys", 0.25, 0.25) + race(None, 1)
    rows, _ = markdown(records, "--baseline", "flow", "--table", "baseline")
    assert rows[2][:3] == ["cnf", "9/9", "1.85"]
    assert rows[3:] == [
        ["&emsp;on keys", "2/2", "0.250", "-", "-"],
        ["&emsp;on other files", "1/1", "1.00", "-", "-"],
        ["&emsp;on ring", "6/6", "4.00", "2.00 to 8.00", "0.032"],
    ]


def test_the_p_beside_an_interval_does_not_depend_on_the_other_rows():
    records = race("ring", 2, 2, 2, 8, 8, 8)
    records += [each | {"strategy": name} for each in records[1::2] for name in ("csp", "dfs")]
    rows, _ = markdown(records, "--baseline", "flow", "--table", "baseline")
    assert [row[-2:] for row in rows[2:]] == [["2.00 to 8.00", "0.032"]] * 3


def test_a_limit_that_no_run_reached_changes_no_table():
    def cells(limit):
        seconds = [0.3 + index / 7 for index in range(14)]
        records = race("ring", *seconds, time_limit=limit) + race("keys", 3, 4, time_limit=limit)
        return markdown(records, "--baseline", "flow")[0]

    assert cells(5) == cells(10) == cells(3600)
    assert sum(" to " in cell for row in cells(5) for cell in row) == 2


def test_two_time_outs_are_a_tie_even_under_different_limits():
    records = [record("flow", "a", "time"), record("cnf", "a", "time", time_limit=99)]
    assert markdown(records, "--baseline", "flow", "--table", "baseline")[0][2][3] == "1.00"


def test_the_worst_table_has_the_five_instances_that_are_furthest_behind():
    records = race("ring", 3, 0.5, None, 1.5, 9, 2, 4, 1)
    assert markdown(records, "--baseline", "flow", "--table", "worst")[0][1:] == [
        ["cnf, behind on 6 of 8", "", "", "", ""],
        ["&emsp;ring2.in", "NO", "time-out", "1.00", "20.0"],
        ["&emsp;ring4.in", "NO", "9.00", "1.00", "9.00"],
        ["&emsp;ring6.in", "NO", "4.00", "1.00", "4.00"],
        ["&emsp;ring0.in", "NO", "3.00", "1.00", "3.00"],
        ["&emsp;ring5.in", "NO", "2.00", "1.00", "2.00"],
    ]
    assert cli("report", "r.jsonl", "--baseline", "cnf", "-o", "r.html")[0] == 0
    page = Path("r.html").read_text("utf-8")
    assert "<h2>Furthest behind cnf</h2>" in page
    assert "<td>  ring1.in</td><td>NO</td><td>1.00</td><td>0.500</td><td>2.00</td>" in page


def test_a_skipped_run_is_not_among_the_worst():
    rows, _ = markdown(GAVE_UP, "--baseline", "places", "--table", "worst")
    assert rows[1][0] == "cnf, behind on 2 of 9"


def test_a_baseline_with_no_other_strategy_still_makes_each_document():
    flags = "--baseline", "flow", "--latex", "t.tex", "--markdown", "t.md"
    assert cli("report", results_file(RECORDS[:3]), *flags)[0] == 0
    assert Path("t.tex").read_text().count(r"\caption") == 3


def test_a_name_is_in_every_table_of_every_output_and_its_label_is_there_once():
    flags = ["--name", "cnf", "<A|$x_1$>", "--baseline", "places", "--latex", "t.tex"]
    _, out, _ = cli("report", results_file(GAVE_UP), *flags, "-o", "r.html", "--markdown", "t.md")
    page, tex, text = (Path(name).read_text("utf-8") for name in ("r.html", "t.tex", "t.md"))
    assert out.count("\n<A|$x_1$>") == 5  # in four tables, and in the key
    assert page.partition("<h2>Runs")[0].count("<td>&lt;A|$x_1$&gt;") == 4
    assert tex.count(r"\textless{}A\textbar{}\$x\_1\$\textgreater{}") == 4
    assert text.count(r"| \<A\|\$x\_1\$\>") == 4
    for output in out, re.sub("base64,[^>]*", "", page), tex, text:
        assert re.findall(".{,11}cnf", output) == ["stands for cnf"]


def test_the_name_of_a_strategy_that_is_left_out_goes_to_no_other():
    rows, _ = markdown(GRID, "-s", "flow:lp=1", "--name", "flow", "Plain")
    assert rows[1][0] == "flow:lp=1"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--name", "cnff", "A"], "did you mean cnf"),
        (["--name", "cnf", " "], "is empty"),
        (["--name", "cnf", "flow"], "would both be named"),
        (["--name", "cnf", "A", "--name", "cnf", "B"], "named both"),
        (["--name", "*", "A"], "could mean"),
        (["--baseline", "dfs"], "no results of 'dfs'"),
        (["--metric", "conflict"], "did you mean conflicts"),
        (["--metric", "cpu"], "no strategy has recorded CPU seconds"),
        (["--table", "baseline"], "needs --baseline"),
        (["--table", "worst"], "needs --baseline"),
        (["--table", "reach"], "has a family"),
        (["-k", "12,13"], "no results at K=13; there are some at K=12"),
        (["--figure-width", "3"], "needs --figures"),
        (["--figure-width", "86", "--figures", "f"], "in inches"),
    ],
)
def test_a_bad_flag_is_refused_before_anything_is_written(flags, message):
    results = results_file([each | {"family": None} for each in RECORDS])
    status, _, err = cli("report", results, "--csv", "r.csv", *flags)
    assert status == 2
    assert message in err
    assert not Path("r.csv").exists()


def test_each_panel_fits_a_column_with_its_whole_labels():
    records = [flow(f"flow:lp={lp}", lp=lp) for lp in range(12)]
    names = {"flow:lp=0": "W" * 70, "flow:lp=1": "a long name, " * 7 + "$x$"}
    panels = dict(panel_figures(ranked(records)._replace(labels=names), (), 3.4))
    assert list(panels) == ["cactus-all", "time-ladder", "size-ladder", "head-to-head-all"]
    for figure in panels["cactus-all"], panels["head-to-head-all"]:
        assert b"/MediaBox [ 0 0 244.8 " in render(figure, "pdf")
        texts = [text for text in figure.findobj(Text) if text.get_text()]
        assert min(text.get_fontsize() for text in texts) == 7
        shown = "".join("".join(text.get_text() for text in texts).split())
        assert all(name.replace(" ", "") in shown for name in names.values())
        box = figure.get_tightbbox()
        assert min(box.x0, box.y0, 3.4 - box.x1, figure.get_figheight() - box.y1) > -0.01


def labelled_ticks(axis):
    low, high = axis.get_view_interval()
    labels = axis.get_ticklabels(which="both")
    return [label for label in labels if label.get_text() and low <= tick_value(label) <= high]


def tick_value(label):
    return float(label.get_text().replace(",", ""))


@pytest.mark.parametrize(
    ("small", "large"), [(700, 700), (700, 701), (600, 900), (150, 1900), (150, 9000), (1, 10**9)]
)
def test_a_logarithmic_axis_has_at_least_two_labels(small, large):
    records = [
        record(name, f"i{k}", "no", size / large, k=k, stats={"variables": size})
        for name in ("flow", "cnf")
        for k, size in enumerate((small, large), 1)
    ]
    for name, figure in panel_figures(ranked(records), (), 3.4):
        (axes,) = figure.axes
        for axis in axes.xaxis, axes.yaxis:
            if axis.get_scale() == "log":
                assert 2 <= len(labelled_ticks(axis)) <= 8, name


def test_the_head_to_head_plot_shows_the_limit_of_each_strategy():
    records = [record("flow", "a", "no", 0.01), record("cnf", "a", "no", 0.02, time_limit=60)]
    figure = figures(ranked(records))["head-to-head"]
    (axes,) = figure.axes
    upright, level = (line for line in axes.lines if line.get_linestyle() == "--")
    assert list(upright.get_xdata()) == [10, 10]
    assert list(level.get_ydata()) == [60, 60]
    assert axes.get_xlim() == axes.get_ylim() == (0.005, 120)
    assert "time limit" in legend(figure)


def timed(strategy, *cpu_seconds, seconds=4, outcome="no", **more):
    return [
        record(strategy, f"i{index}", outcome, seconds, cpu_seconds=cpu, **more)
        for index, cpu in enumerate(cpu_seconds)
    ]


ON_CPU = {"format_version": 2, "clock": "cpu", "files": {}, "made_at": 1}


def test_a_run_is_ranked_by_its_own_clock_unless_a_metric_is_named():
    records = timed("flow", 1, **ON_CPU) + timed("cnf", 3, seconds=2, **ON_CPU)

    def scores(*flags):
        rows, err = markdown(records, *flags)
        return [(row[0].split()[0], row[3]) for row in rows[1:-1]], err

    assert scores() == scores("--metric", "cpu") == ([("flow", "1.000"), ("cnf", "3.000")], "")
    assert scores("--metric", "wall")[0] == [("cnf", "2.000"), ("flow", "4.000")]
    axes = figures(ranked(records))["cactus"].axes[0]
    assert (axes.get_ylabel(), list(axes.lines[0].get_ydata())) == ("CPU seconds for each", [1])
    records += timed("flow", 5)
    assert scores()[0] == [("flow", "1.000"), ("cnf", "3.000"), ("flow", "4.000")]
    with pytest.warns(UserWarning, match="some by the wall clock"):
        assert list(read_results("r.jsonl").seconds) == [1, 3, 4]


def test_labels_say_which_version_is_newer():
    dated = [
        RECORDS[0] | ON_CPU | {"code_hash": str(time), "made_at": time, "cpu_seconds": 1}
        for time in (9, 5)
    ]
    undated = [RECORDS[0] | {"code_hash": code} for code in "za"]
    older, newest = "flow [version 1, older]", "flow [version 2, newest]"
    assert [run.competitor for run in ranked(dated).runs] == [newest, older]
    assert [run.competitor for run in ranked(undated).runs] == [older, newest]


def test_old_records_are_built_in_by_their_label_and_two_of_a_users_confirm_nothing():
    records = [
        record(name, instance, "no", 1, is_built_in=None, model_hash=name)
        for name, instances in {"flow:lp=1": "a", "./flow.py": "ab", "b.py": "ab"}.items()
        for instance in instances
    ]
    rows, err = markdown(records, "-s", "*.py", "--csv", "r.csv")
    assert [row[1:4] for row in rows] == [["solved", "NO", "unconfirmed"], *[["1/2", "1", "1"]] * 3]
    assert "do not score: 1 of ./flow.py, 1 of b.py" in err
    assert Path("r.csv").read_text().count(",unconfirmed,1,20.0,") == 2
    assert legend(figures(ranked(records[1:]))["cactus"])[0].endswith(
        "(2\N{NO-BREAK SPACE}unsolved)"
    )
    assert markdown(records, "-s", "*.py", "--trust-unconfirmed")[0][1][1] == "2/2"


NAPS = timed("cmd:naps", 2, engine="program (no play to replay)")


def test_starved_runs_are_counted_by_strategy():
    results = results_file([*timed("flow", 2, 1, 3.9), *timed("cnf", 0.2), *NAPS])
    expected = r"starved of CPU: 4 runs \(2 of flow, 1 of cnf, 1 of cmd:naps\)"
    assert re.search(expected, cli("report", results)[2])
    with pytest.warns(UserWarning, match=expected):
        read_results(results)


@pytest.mark.parametrize(
    "records",
    [
        timed("flow", 3.3, 7.5, None, 0),
        timed("flow", 0.05, seconds=0.3),
        timed("flow", 1, outcome="crash"),
        timed("./remote_solver.py", 0.1, 0.2, is_built_in=False, expected="no"),
        timed("flow", 1, **ON_CPU),
        NAPS,
    ],
)
def test_short_unmeasured_and_waiting_runs_are_not_starved(records):
    assert cli("report", results_file(records))[::2] == (0, "")


def test_several_files_are_one_frame_with_each_instances_hash_and_seed():
    seed = 2**62 + 1
    generated = record("flow", f"a/ring-k5-n7-s{seed}.in", "no", instance_hash="abc")
    first = save("first.jsonl", json.dumps(generated) + "\n")
    second = results_file([generated, record("flow", "b.in", "no", family=None)])
    frame = read_results(first, second)
    assert frame.equals(read_results([first, Path(second)]))
    assert (list(frame.instance_hash), list(frame.instance_seed)) == (["abc", "b.in"], [seed, None])
    cli("report", first, "--csv", "r.csv")
    head, row = Path("r.csv").read_text().splitlines()
    assert head.endswith(",solver_version,instance_hash,instance_seed,clock")
    assert row.endswith(f",abc,{seed},wall")
