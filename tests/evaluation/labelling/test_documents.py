import pytest

from gauss_uq.errors import InvalidFileError
from gauss_uq.evaluation.labelling.documents import Documents
from gauss_uq.run import Run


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
    documents = Documents(tmp_path)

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
        Documents(tmp_path)
