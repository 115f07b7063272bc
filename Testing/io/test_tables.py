import openpyxl
import pytest

from mskai.io.tables import read_table


def rows_of(path):
    return list(read_table(path, lambda names: "study" in names, "the study").values())


def test_a_formatted_cell_in_the_far_corner_costs_nothing(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Study", "Label"], [12, 1]):
        book.active.append(row)
    book.active["XFD100000"].number_format = "0.00"
    book.save(tmp_path / "labels.xlsx")
    assert rows_of(tmp_path / "labels.xlsx") == [{"study": "12", "label": "1"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_an_accent_in_a_remark_does_no_harm(tmp_path, encoding):
    (tmp_path / "labels.csv").write_text("study;label;remark\n12;1;épaule\n", encoding)
    assert [(row["study"], row["label"]) for row in rows_of(tmp_path / "labels.csv")] == [("12", "1")]
