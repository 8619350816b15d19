import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError, Navigator
from proofbook.agents.corpus import bundle
from proofbook.agents.corpus.bundle import Bundle, Document
from proofbook.agents.corpus.navigator import characters
from proofbook.agents.grounding.listings import listing_costs
from support import write_files

SECRET = "the answer is 42"
FILES = {
    "corpus/specs/doors.md": "---\ntitle: Fire Doors\nreference: 12.10\n---\nDoors close.",
    "corpus/specs/roofs.md": "# Flat roofs\n\nRoofs drain.",
    "corpus/specs/fire-safety/exits.md": "Exits are lit.",
    "corpus/specs/index.md": SECRET,
    "corpus/specs/review.md": f"---\ntype: verdict\ntitle: Fire review\n---\n{SECRET}",
    "corpus/reviews/first.md": f"---\ntype: verdict\n---\n{SECRET}",
    "corpus/log.md": SECRET,
    "corpus/notes.txt": SECRET,
    "outside/private.md": SECRET,
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("bundle"), FILES)


@pytest.fixture(scope="module")
def navigator(root):
    return Navigator(root / "corpus")


def of_paths(paths, title="", reference=""):
    return Navigator(Bundle(tuple(Document(path, "", title, reference, "text") for path in paths)))


def names(page):
    return [entry["name"] for entry in page["entries"]]


def test_a_listing_gives_directories_then_documents(navigator):
    assert navigator.read_dir("specs") == {
        "total": 3,
        "total_matches": 3,
        "offset": 0,
        "next_offset": None,
        "entries": [
            {"name": "fire-safety/", "documents": 1},
            {"name": "doors.md", "title": "Fire Doors", "reference": "12.10"},
            {"name": "roofs.md", "title": "Flat roofs"},
        ],
    }
    assert navigator.read_dir()["entries"] == [{"name": "specs/", "documents": 3}]


@pytest.mark.parametrize("size", [10, 11, 270, 2728])
@pytest.mark.parametrize("form", ["level/process-{:04}/a.md", "level/{:04}-spacing-of-lighting-columns.md"])
def test_the_default_window_is_ten_full_entries_within_the_budget_at_any_size(size, form):
    def page(count):
        return of_paths(map(form.format, range(count)), "A long title " * 30, "R" * 80).read_dir("level")

    assert (len(page(size)["entries"]), page(size)["total"]) == (10, size)
    assert 300 < characters(page(size)) <= 1500
    assert characters(page(size)) < 1.02 * characters(page(10))


@pytest.mark.parametrize(("limit", "count"), [(None, 10), (3, 3), ("7", 7), (10**6, 50), (0, 1), (-1, 1)])
def test_the_limit_is_clamped(limit, count):
    assert len(of_paths(f"{at}.md" for at in range(99)).read_dir(limit=limit)["entries"]) == count


@given(st.integers(0, 40), st.integers(1, 40), st.integers(1, 60))
def test_following_next_offset_shows_every_entry_once_and_no_empty_page(folders, documents, limit):
    expected = [f"d{at:02}/" for at in range(folders)] + [f"a{at:02}.md" for at in range(documents)]
    navigator = of_paths(name + "x.md" * name.endswith("/") for name in expected)
    seen, offset = [], 0
    while offset is not None:
        page = navigator.read_dir(offset=offset, limit=limit)
        assert page["entries"]
        seen, offset = seen + names(page), page["next_offset"]
    assert seen == expected


@pytest.mark.parametrize(
    ("text", "found"),
    [("FIRE", ["fire-safety/", "doors.md"]), ("12.1", ["doors.md"]), ("roofs.m", ["roofs.md"]), (".*", [])],
)
def test_a_filter_is_a_plain_substring_of_name_title_or_reference(navigator, text, found):
    page = navigator.read_dir("specs", filter=text)
    assert (names(page), page["total_matches"], page["total"]) == (found, len(found), 3)
    assert "refused" not in page


def test_a_slip_is_refused_with_the_nearest_directory_and_spelling(navigator):
    slip, guess = navigator.read_file("specs/dors.md"), navigator.read_file("specs/a/b/lifts.md")
    assert (slip["refused"], slip["did_you_mean"]) == ("unknown_path", "specs/doors.md")
    assert (guess["nearest_directory"], guess["did_you_mean"]) == ("specs", None)


def test_each_misuse_has_its_own_refusal(navigator):
    assert navigator.read_file("specs")["refused"] == "is_directory"
    assert navigator.read_dir("specs/doors.md")["refused"] == "is_document"
    assert navigator.read_dir("specs", offset="next")["refused"] == "bad_window"


def test_paths_out_of_the_bundle_find_nothing(navigator, root):
    for path in [
        "../outside/private.md",
        "specs/../../outside/private.md",
        "..\\outside\\private.md",
        "specs/../specs/doors.md",
        "/specs/doors.md",
        "..",
        str(root / "outside/private.md"),
        str(root / "corpus/specs/doors.md"),
    ]:
        assert navigator.read_file(path)["refused"] == navigator.read_dir(path)["refused"] == "unknown_path"


def test_links_are_not_followed():
    write_files(".", FILES)
    links = {"a.md": "outside/private.md", "away": "outside", "b.md": "corpus/specs/review.md"}
    try:
        for name, target in links.items():
            Path("corpus", name).symlink_to(Path(target).resolve())
    except OSError:
        pytest.skip("this account cannot make links")
    navigator = Navigator("corpus")
    assert names(navigator.read_dir()) == ["specs/"]
    assert all("refused" in navigator.read_file(path) for path in ("a.md", "b.md", "away/private.md"))


@given(
    st.lists(
        st.sampled_from(["..", ".", "", "\0", *"/".join(FILES).split("/")]) | st.text(max_size=4),
        max_size=4,
    ).map("/".join),
    st.sampled_from([None, "review", "verdict", "first"]),
)
def test_no_answer_holds_or_names_what_is_withheld(navigator, path, text):
    answers = json.dumps([navigator.read_file(path), navigator.read_dir(path, text)])
    assert not any(word in answers for word in (SECRET, "review", "private", "index.md"))


def test_a_verdict_is_refused_just_as_if_it_were_not_there(navigator):
    write_files(".", {path: text for path, text in FILES.items() if SECRET not in text})
    for path in ("specs/review.md", "specs/reviev.md", "reviews", "reviews/first.md"):
        assert navigator.read_file(path) == Navigator("corpus").read_file(path)


@pytest.mark.parametrize(
    "text",
    [
        "---\r\nType: 'Verdict'  # final\r\n---\r\n",
        "---\rtype: verdict\r---\r",
        "\ufeff\n---\ntype: verdict\n---\n",
        "---\ntype: verdict\n---\n".encode("utf-16"),
        "---\ntype: [note, verdict]\n---\n",
        "---\ntype: >\n  verdict\n---\n",
        "---\ntype: verdict\ntype: note\n---\n",
        "---\ntype: verdict\nTYPE: note\n---\n",
        "---\ntitle: a: b\ntype: verdict\n---\n",
        "---\ntype:verdict\n---\n",
        "---\ntitle: Never closed\n\ntype: verdict\n",
    ],
)
def test_a_verdict_is_withheld_however_its_front_matter_was_saved(text):
    assert names(Navigator(write_files("c", {"a.md": "plain", "b.md": text})).read_dir()) == ["a.md"]


@pytest.mark.parametrize(
    "text", ["---\ntitle: Verdict: how to write one\n---\n", "Use type: verdict for these."]
)
def test_a_document_that_only_mentions_verdicts_is_served(text):
    assert Navigator(write_files("c", {"a.md": text})).read_file("./a.md")["text"] == text


def test_calls_do_not_touch_the_file_system():
    navigator = Navigator(write_files("c", {"cafe\u0301.md": "text"}))
    shutil.rmtree("c")
    assert navigator.read_file("caf\u00e9.md")["text"] == "text"


def test_listing_costs_are_those_of_the_answers_and_a_large_later_page_counts():
    navigator = of_paths([*(f"a{at}.md" for at in range(10)), *(f"{'z' * 200}{at}.md" for at in range(10))])
    costs = listing_costs(navigator)
    assert costs.loc[0, "whole"] == len(json.dumps(navigator.read_dir(limit=20)))
    assert costs.loc[0, "windowed"] == len(json.dumps(navigator.read_dir(offset=10)))


@pytest.mark.parametrize("limit", ["MAX_DOCUMENTS", "MAX_DOCUMENT_BYTES", "MAX_BUNDLE_BYTES"])
def test_a_corpus_past_a_limit_is_refused(root, monkeypatch, limit):
    monkeypatch.setattr(bundle, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        Navigator(root / "corpus")


def test_a_folder_of_nothing_but_verdicts_is_no_corpus(root):
    with pytest.raises(InputError, match="holds no documents"):
        Navigator(root / "corpus/reviews")
