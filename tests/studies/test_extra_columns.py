"""A study file's other columns."""

import pytest

from geobias.studies.files import read_study, write_study


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_item_tags_are_kept_and_written_back(tmp_path, suffix):
    path = tmp_path / "tagged.csv"
    path.write_text('kind,a,b,block,note\nwest,Reno,Fresno,1,=hard\nwest,Reno,"Boise, ID",2,\n')
    study = read_study(path)
    assert [item.extra for item in study.items] == [(("block", "1"), ("note", "=hard")), (("block", "2"),)]
    write_study(study, tmp_path / f"again.{suffix}")
    assert read_study(tmp_path / f"again.{suffix}").items == study.items


def test_the_columns_of_an_answer_are_no_tags(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("kind,a,b,model,text\nwest,Reno,Fresno,class,Reno\n")
    assert read_study(path).items[0].extra == ()
