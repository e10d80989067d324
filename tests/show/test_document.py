import io
from contextlib import redirect_stdout

import pandas as pd
import pytest

from clusterlab.show.document import Document


class Note(Document):
    def __init__(self, *blocks):
        self._blocks = lambda: list(blocks)


@pytest.mark.parametrize(("encoding", "printed"), [("utf-8", "-2 é Ω"), ("cp1252", r"-2 é \u03a9")])
def test_a_document_prints_in_any_encoding(encoding, printed):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as pipe:
        print(Note("−2 é Ω"), end="", flush=True)
    assert pipe.buffer.getvalue().decode(encoding) == printed


def test_words_stand_flush_left_and_numbers_flush_right():
    columns = {"role": ["used", "compared"], "n": ["−1.5", "2"]}
    note = Note(pd.DataFrame(columns, pd.Index(["a", "b"], name="column")))
    assert '<td class="cl-words">used</td><td>−1.5</td>' in note._repr_html_()
