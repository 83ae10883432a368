import pytest

from streetform.errors import InputError
from streetform.io.tables import read_entry, read_matrix, read_table

VALUES = [[1.5, -2, 0.003], [4, 5.25, 6]]


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "table.txt").write_bytes(text.encode())
        return tmp_path / "table.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2 3e-3\n4 5.25 6\n",
        "\ufeff1.5\t-2\t3E-3\t\r\n4\t5.25\t6\t\r\n",
        "1.5,-2,3e-3,\n,,,\n4, 5.25 ,6",
        "1,5;-2;0,003\n4;5,25;6",
        "1,5 -2 0,003\n4\t5,25\t6",
        '"1,5","-2","0,003"\n4,"5,25",6',
        "# 1 2 3\n\n  1.5  \N{MINUS SIGN}2 3e-3 # first\n\n% note\n4 5.25 6\n\n",
        "Drive 7\nx y z\n1.5 -2 3e-3\n4 5.25 6",
    ],
)
def test_spellings_of_one_table(write, text):
    assert read_table(write(text), 3).tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("1 2 3\n4 5", "line 2 has 2 numbers, not 3"),
        ("1,5,2,3\n", "line 1 has 4 numbers"),
        ("1,,2,3\n", "'' is not a number"),
        ("1x 2 3\n4 5 6", "line 1: '1x' is not a number"),
        ("n/a n/a n/a\n4 5 6", "line 1: 'n/a' is not a number"),
        ("about 1,2,3\n4,5,6", "line 1: 'about' is not a number"),
        ("#DIV/0!,2,3\n4,5,6", "line 1: '#DIV/0!' is not a number"),
        ("1 2 3\nlost\n4 5 6", "line 2: 'lost'"),
        ("0.5 1,234 3", "ambiguous"),
    ],
)
def test_doubtful_tables_are_refused(write, text, message):
    with pytest.raises(InputError, match=rf"table\.txt: .*{message}"):
        read_table(write(text), 3)


def test_a_matrix_may_be_on_one_line(write):
    assert read_matrix(write("1.5 -2 3e-3 4 5.25 6"), (3, 3), (2, 3)).tolist() == VALUES
    with pytest.raises(InputError, match=r"2x3 matrix.*3 rows of 2"):
        read_matrix(write("1 2\n3 4\n5 6"), (2, 3))


@pytest.mark.parametrize(
    "line", ["Tr: 1.5 -2 3e-3", "TR:;1,5;-2;0,003", "tr = 1.5, -2, 3e-3", '"Tr:",1.5,-2,3e-3']
)
def test_an_entry_is_found_by_its_key(write, line):
    assert read_entry(write(f"Tr_imu: 7 8 9\n{line}\n"), "Tr", 3).tolist() == VALUES[0]
    with pytest.raises(InputError, match="but has 2"):
        read_entry(write(f"{line}\n{line}"), "Tr", 3)
