"""Text as people save it, turned into UTF-8."""

import codecs

# Left to choose among all it knows, the detector takes a short Western text for Polish and a Japanese one for Chinese.
ENCODINGS = ["utf_16", "utf_32", "cp1252", "cp932", "gb18030", "cp950", "cp949"]


def as_utf8(content: bytes) -> bytes:
    """Without a byte-order mark. Bytes that fit no encoding become U+FFFD.

    As in git, a lone carriage return ends no line, unless nothing else does.
    """
    try:
        content.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        content = str(from_bytes(content, cp_isolation=ENCODINGS).best() or content.decode(errors="replace")).encode()
    content = content.removeprefix(codecs.BOM_UTF8)
    return content if b"\n" in content else content.replace(b"\r", b"\n")
