import pytest

from gauss_uq.errors import InvalidFileError
from gauss_uq.evaluation.labelling import documents as labelling_documents
from gauss_uq.evaluation.labelling.documents import FolderSearch
from gauss_uq.run import Run
from gauss_uq.text import documents as text_documents


def test_the_passage_that_bears_on_a_fact_comes_first(tmp_path):
    filler = "The committee met again and agreed on little. " * 100
    (tmp_path / "people").mkdir()
    (tmp_path / "people/ada_verne.md").write_text(f"{filler}She was born in 1901. {filler}")
    (tmp_path / "other.TXT").write_bytes(
        "Émile was born in Orléans, près du café.".encode("utf-16")
    )
    (tmp_path / "tower.txt").write_text("东京塔建于一九五八年。")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF Ada Verne")
    (tmp_path / ".hidden.txt").write_text("Zebras")
    documents = FolderSearch(tmp_path)

    best = documents.search("Ada Verne was born in 1901", Run())[0]
    assert best.origin == "people/ada_verne.md"
    assert "She was born in 1901." in best.text
    assert len(best.text) < 1_000
    assert "Orléans" in documents.search("Emile", Run())[0].text
    assert documents.search("东京塔的高度", Run())[0].origin == "tower.txt"
    assert documents.search("Zebras are in the zoo", Run()) == []
    assert documents.skipped == ["scan.pdf"]


def test_a_folder_without_text_is_refused(tmp_path):
    (tmp_path / "empty.md").touch()
    with pytest.raises(InvalidFileError, match="has no text"):
        FolderSearch(tmp_path)


def test_a_large_folder_is_split_into_segments_only_where_a_search_leads(tmp_path, monkeypatch):
    split = []

    def read_text(text, title):
        split.append(text)
        return text_documents.read_text(text, title)

    monkeypatch.setattr(labelling_documents, "read_text", read_text)
    minutes = "".join(f"Meeting {number} agreed on little.\n\n" for number in range(5_000))
    (tmp_path / "minutes.txt").write_text(f"{minutes}The ferry sails at noon. It is red. {minutes}")
    best = FolderSearch(tmp_path).search("When does the ferry sail after a meeting?", Run())[0]
    assert "The ferry sails at noon. It is red." in best.text
    assert sum(map(len, split)) < len(minutes) / 5


def test_each_excerpt_names_its_own_file_and_a_cell_comes_with_its_column(tmp_path):
    (tmp_path / "price_list.md").write_text("| Plan | Seats |\n|---|---|\n| Basic | 3 |\n")
    (tmp_path / "terms.txt").write_text("Basic renews yearly.")
    found = FolderSearch(tmp_path).search("Basic plan seats renew", Run())
    texts = {hit.origin: hit.text for hit in found}
    assert texts["terms.txt"] == "terms: Basic renews yearly."
    assert all(word in texts["price_list.md"].lower() for word in ("price list", "seats", "3"))


@pytest.mark.parametrize("text", ["---", "<!-- zebra -->", "zebra" * 2_000], ids=len)
def test_odd_text_never_breaks_a_search(tmp_path, text):
    (tmp_path / "zebra.md").write_text(text)
    assert {each.origin for each in FolderSearch(tmp_path).search("zebra", Run())} <= {"zebra.md"}


def test_a_folder_in_a_code_page(tmp_path):
    (tmp_path / "city.txt").write_text("The mill stands in Łódź.", "cp1250")
    assert "Łódź" in FolderSearch(tmp_path, "cp1250").search("mill", Run())[0].text
    assert FolderSearch(tmp_path).guessed == ["city.txt"]
    with pytest.raises(InvalidFileError, match=r"city\.txt: it isn't utf-8 text"):
        FolderSearch(tmp_path, "utf-8")
