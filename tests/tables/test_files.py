"""Bytes as text, and writing over a file."""

import pytest

from mfref.errors import FileError
from mfref.formats.files import decode, write_text


@pytest.mark.parametrize("other", ["", "轮胎参数文件", "für"])
def test_no_byte_in_a_comment_changes_the_data_around_it(other):
    for byte in range(128, 256):
        data = b"$ %s\nA = 1 $ %c\nB = 2\n%c,3.5,%c;4\n" % (other.encode("gbk", "ignore"), byte, byte, byte)
        lines = decode(data).splitlines()
        assert (len(lines), lines[1][:7], lines[2]) == (4, "A = 1 $", "B = 2")
        assert "".join(filter(str.isascii, lines[3])) == ",3.5,;4"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_letter_may_come_late(encoding):
    text = "1,2\n" * 100_000 + "5 °\n"
    assert decode(text.encode(encoding)) == text


def test_a_read_only_file_is_not_replaced(saved):
    path = saved("old")
    path.chmod(0o444)
    link = path.with_name("link")
    link.symlink_to(path)
    for name in path, link:
        with pytest.raises(FileError, match="read-only"):
            write_text(name, "new")
    assert (path.read_text(), len(list(path.parent.iterdir()))) == ("old", 2)
