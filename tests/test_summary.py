from streetform.rays import FIRST_COLOR_ID
from streetform.summary import Summary


def test_unknown_labels_are_named_as_their_files_have_them():
    (note,) = Summary(unknown_ids={77: 1200, FIRST_COLOR_ID + 0x0A82B4: 3}).notes()
    assert note.endswith("77 (1,200 points), #0a82b4 (3 points)")
