import pytest

from ls_partial_al._errors import UserError
from ls_partial_al._formats import stream_sentences, write_sentences


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def written(tmp_path):
    def write(sentences, format):
        write_sentences(sentences, format, tmp_path / "written")
        return (tmp_path / "written").read_bytes().decode()

    return write


@pytest.fixture
def refusal():
    def message(path, **options):
        with pytest.raises(UserError) as caught:
            list(stream_sentences(path, **options))
        return str(caught.value)

    return message


@pytest.fixture
def read(saved):
    return lambda content, name="data.txt", **options: list(
        stream_sentences(saved(content, name), **options)
    )


@pytest.fixture
def chunks():
    """The words and the label of each span of some sentences."""
    return lambda sentences: [
        (each.text[span.start : span.end], span.label)
        for each in sentences
        for span in each.spans or ()
    ]
