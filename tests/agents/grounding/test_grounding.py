import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import proofbook as pb
from proofbook import InputError
from proofbook.agents.corpus import counting
from proofbook.agents.corpus.counting import count_documents, shaped_tokens
from proofbook.agents.corpus.verdicts import Rule, ground
from proofbook.agents.grounding import figures, sensitivity
from proofbook.agents.grounding.code_lists import read_codes
from support import saved_text, snapshot, write_files


def holding(count, total, code="RB-500"):
    return [f"See {code}."] * count + ["Nothing."] * (total - count)


def corpus(texts):
    return write_files("corpus", {f"{at}.md": text for at, text in enumerate(texts)})


@pytest.mark.parametrize(
    ("count", "total", "verdict"),
    [
        (2756, 2756, "inert"),
        (12, 17, "inert"),
        (29, 2756, "grounded"),
        (3, 270, "grounded"),
        (4, 1133, "grounded"),
        (6, 446, "grounded"),
        (1, 17, "grounded"),
        (1, 1, "grounded"),
        (0, 17, "absent"),
        (9, 9, "grounded"),
        (10, 200, "inert"),
        (10, 201, "grounded"),
    ],
)
def test_verdicts_by_document_frequency(count, total, verdict):
    (row,) = ground(holding(count, total), ["RB-500"], Rule()).itertuples()
    assert (row.documents, row.verdict) == (count, verdict)
    assert f"{count:,} of {total:,}" in row.reason


def test_under_three_characters_is_too_short_even_when_found():
    assert list(ground(["40 400"], ["40", "400"], Rule())["verdict"]) == ["too_short", "grounded"]


def test_the_share_is_not_pushed_up_by_binary_rounding():
    assert Rule(inert_documents=1, inert_share=0.07).threshold(100) == 7


def test_a_share_typed_as_a_percentage_is_refused():
    with pytest.raises(InputError, match=r"write 5% as 0\.05"):
        Rule(inert_share=5)


@pytest.mark.parametrize(
    ("code", "text", "found"),
    [
        *[("12.1", text, 0) for text in ("112.15", "12.10", "12.1.3", "3.12.1", "12.1a", "12x1")],
        *[("12.1", text, 1) for text in ("see 12.1.", "12.1", "(12.1)", "_12.1_", "12.10, 12.1", "第12.1条")],
        ("CC-10", "CC-10-2", 0),
        ("CC-10", "CC-10-compliant", 1),
        ("CC-10", "cc-10", 0),
        ("max_fee", "max_fee_cap", 0),
        ("caf\u00e9", "cafe\u0301", 1),
        ("cafe\u0301", "caf\u00e9", 1),
        ("cafe", "cafe\u0301", 0),
    ],
)
def test_what_a_token_is(code, text, found):
    assert count_documents([text], [code]).loc[code, "token"] == found


def test_matches_overlap():
    counts = count_documents(["12.15"], ["12.1", "12.15", "2.15"])
    assert (list(counts["token"]), list(counts["substring"])) == ([0, 1, 0], [1, 1, 1])


@given(
    st.lists(st.text("12.é _", max_size=25), max_size=5),
    st.lists(st.text("12.é", min_size=1, max_size=3), unique=True, max_size=12),
    st.integers(1, 30),
)
def test_counts_equal_a_plain_regular_expression_wherever_the_text_is_cut(texts, codes, piece):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_PIECE", piece)
        counts = count_documents(texts, codes)
    for code in codes:
        token = re.compile(rf"(?<![12é])(?<![12é][._]){re.escape(code)}(?![._]?[12é])")
        assert counts.loc[code, "token"] == sum(bool(token.search(text)) for text in texts)
        assert counts.loc[code, "substring"] == sum(code in text for text in texts)


def test_substring_mode_grounds_what_is_no_token_and_the_headline_says_so():
    result = pb.grounding(corpus(holding(1, 20, "112.15")), ["12.1", "112.15"], match="substring")
    assert list(result.codes["verdict"]) == ["grounded", "grounded"]
    assert list(result.substring_only["code"]) == ["12.1"]
    assert "grounds 1 code found nowhere as a token" in result.finding


def test_words_are_told_from_identifiers():
    texts = ["A guardrail (CC-760), see 12.1. and 12.1 or max_fee, 40 m."]
    assert list(sensitivity.ordinary_words(ground(texts, ["guardrail", "CC-760"], Rule()))["code"]) == [
        "guardrail"
    ]
    assert shaped_tokens(texts, 3) == {"CC-760", "12.1", "max_fee"}


def test_the_sweep_and_its_figure_agree_with_judging_again_at_each_threshold():
    codes = [f"C-{count}" for count in (0, 1, 2, 5, 10, 30)]
    texts = [" ".join(code for code in codes if at < int(code[2:])) for at in range(40)]
    verdicts = ground(texts, codes, Rule())
    sweep = sensitivity.sweep(verdicts, verdicts, Rule(), 40)
    for row in sweep.itertuples():
        again = list(ground(texts, codes, Rule(inert_documents=row.threshold, inert_share=0))["verdict"])
        assert (row.grounded, row.inert) == (again.count("grounded"), again.count("inert"))
    assert "any from 6 to 10 gives" in sensitivity.margin(verdicts, Rule(), 40)
    top = figures.thresholds(verdicts, sweep, 40, "").axes[0]
    assert top.lines[0].get_xdata()[0] == 10
    assert sum(bar.get_height() for bar in top.patches if bar.get_x() > 9) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("codes.txt", "12.10\n007\nÅ-1\n12.10\n"),
        ("codes.txt", "\ufeff# Cited codes\r\n\r\n 12.10 \r\n007\r\nÅ-1"),
        ("codes.txt", "12.10\n007\nÅ-1".encode("utf-16")),
        ("codes.csv", '"12.10"\n"007"\n"Å-1"\n'.encode("cp1252")),
        ("codes.csv", "Cited in May\n\nCode\n12.10\n007\nÅ-1\n"),
        ("codes.csv", "Cited in May;\n;\nnote;CODE\na, b;12.10\n;007\n;\nc;Å-1\n"),
    ],
)
def test_codes_are_the_same_however_they_were_saved(name, content):
    assert read_codes(write_files(".", {name: content}) / name) == ["12.10", "007", "Å-1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n\n", "holds no codes"),
        ("item,price\nCC-1,3\n", "no column named code"),
        ("x" * 201, "over the limit of 200 characters"),
        ("\n".join(map(str, range(100_001))), "over the limit of 100,000 codes"),
    ],
    ids=["empty", "column", "long", "many"],
)
def test_a_file_that_is_no_list_of_codes_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=f"codes.txt.*{cause}"):
        read_codes(write_files(".", {"codes.txt": content}) / "codes.txt")


def test_twelve_of_seventeen_files_through_the_whole_study(run):
    files = {f"corpus/{at}.md": f"{text} Clause 4.{at}." for at, text in enumerate(holding(12, 17))}
    files |= {"corpus/index.md": "RB-500", "corpus/v.md": "---\ntype: verdict\n---\nRB-500 CC-999"}
    write_files(".", files | {"codes.txt": "RB-500\n4.1\nCC-999\n=$<b>x$\n"})
    result = run("grounding", corpus="corpus", codes="codes.txt", must_ground=["4.10", "RB-500"])
    assert result.table("codes").drop(columns="grounded").to_numpy().tolist() == [
        ["CC-999", 0, "absent", "in 0 of 17 documents"],
        ["=$<b>x$", 0, "absent", "in 0 of 17 documents"],
        ["RB-500", 12, "inert", "in 12 of 17 documents; 10 or more identify nothing"],
        ["4.1", 1, "grounded", "in 1 of 17 documents"],
    ]
    assert {name: check["status"] for name, check in result.results["checks"].items()} == {
        "corpus_size": "pass",
        "codes_grounded": "fail",
        "must_ground": "fail",
        "listing_budget": "pass",
        "no_guessed_paths": "n/a",
    }
    assert "refuses 1 of the codes known to be good" in result.headline
    assert "<b>x" not in result.report.read_text(encoding="utf-8")
    assert not any(str(Path.cwd()) in text for text in saved_text(result.folder).values())


def test_a_corpus_handed_over_as_one_blob_is_open_and_never_a_pass(analyse):
    write_files(".", {"all.md": "\n".join(holding(17, 17))})
    study = analyse("grounding", corpus="all.md", codes=["RB-500"])
    assert list(study.tables["codes"]["verdict"]) == ["grounded"]
    assert study.verdict == study.statuses["codes_grounded"] == study.statuses["corpus_size"] == "open"


def test_without_codes_only_the_navigation_is_measured(analyse):
    study = analyse("grounding", corpus=str(corpus(["text"] * 10)))
    assert (study.statuses["codes_grounded"], study.statuses["corpus_size"]) == ("n/a", "pass")
    assert study.headline.startswith("No codes were given")


def test_the_example_catches_the_corpus_name_and_replays_its_trace(analyse):
    study = analyse("grounding")
    assert "“RB-500” is in 20 of them" in study.headline
    (trace,) = study.tables["traces"].itertuples()
    assert (trace.served, trace.refused, trace.distinct_guesses, trace.reads_beyond_window) == (5, 2, 2, 1)
    opened = study.tables["opened_only"].set_index("code")["if_only_opened"]
    assert (opened["12.15"], opened["guardrail"]) == ("grounded", "absent")
    figure, caption = study.figures["codes"]
    assert figure.get_suptitle().replace("\n", " ") + "." == caption == study.headline[: len(caption)]


@pytest.mark.parametrize(("budget", "status"), [(1500, "fail"), (3000, "pass")])
def test_a_large_later_page_counts_against_the_budget(analyse, budget, status):
    write_files("c", {f"{name}{at}.md": "text" for name in ("a", "z" * 150) for at in range(10)})
    assert analyse("grounding", corpus="c", budget=budget).statuses["listing_budget"] == status


@pytest.mark.parametrize(
    "codes", ["RB-500", ["RB-500"], pd.Series(["RB-500"]), pd.DataFrame({"Code": ["RB-500"], "note": ["x"]})]
)
def test_the_call_takes_one_code_a_list_or_a_frame_and_writes_nothing(codes):
    folder = corpus(holding(2, 20))
    before = snapshot(".")
    assert pb.grounding(folder, codes).codes["documents"].to_dict() == {0: 2}
    assert snapshot(".") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"codes": "codes2.txt"}, "no such file"),
        ({"codes": "codes"}, "no such file"),
        ({"codes": [12.10]}, "as text"),
        ({"match": "tokens"}, "did you mean 'token'"),
        ({"budget": 0}, "budget must be"),
    ],
)
def test_a_bad_argument_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        pb.grounding(corpus(["text"]), **arguments)


def test_the_figure_of_codes_draws_each_count_and_the_threshold():
    axes = pb.grounding(corpus(holding(12, 17)), ["RB-500", "CC-1"]).plot().axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["CC-1", "RB-500"]
    assert list(axes.collections[1].get_offsets()[:, 0]) == [0, 12]
    assert axes.lines[0].get_xdata()[0] == 10


def test_the_figure_of_listings_draws_both_costs_and_the_budget():
    result = pb.grounding(corpus(["text"] * 30), budget=700)
    axes = result.plot().axes[0]
    assert [bar.get_width() for bar in axes.patches] == list(result.listings.loc[0, ["whole", "windowed"]])
    assert axes.lines[0].get_xdata()[0] == 700


@pytest.mark.parametrize("codes", [12.10, pd.DataFrame({"Code": [12.10]})], ids=["alone", "in a DataFrame"])
def test_a_code_given_as_a_fraction_is_refused(codes):
    write_files("corpus", {"a.md": "12.10"})
    with pytest.raises(pb.InputError, match="give every code as text"):
        pb.grounding("corpus", codes)
