"""How much a Parquet file unpacks to, by its footer. polars reads the footer too, but does not show it."""

import io
from typing import Any

# Field numbers in Parquet's own parquet.thrift.
ROW_GROUPS, COLUMNS, COLUMN_FACTS = 4, 1, 3
VALUES, UNCOMPRESSED_BYTES, SIZE_STATISTICS, TEXT_BYTES = 5, 6, 16, 1
BYTES_PER_VALUE = 8
# The types of Thrift's compact protocol.
TRUE, FALSE, BYTE, INTEGERS, DOUBLE, BINARY, LISTS, STRUCT = 1, 2, 3, (4, 5, 6), 7, 8, (9, 10), 12


def unpacked_bytes(content: bytes) -> int:
    """Raises `ValueError` if the footer is damaged."""
    length = int.from_bytes(content[-8:-4], "little")
    try:
        footer = _struct(io.BytesIO(content[-8 - length : -8]))
        chunks = [chunk[COLUMN_FACTS] for group in footer[ROW_GROUPS] for chunk in group[COLUMNS]]
        return sum(
            max(
                each[UNCOMPRESSED_BYTES],
                each[VALUES] * BYTES_PER_VALUE,
                each.get(SIZE_STATISTICS, {}).get(TEXT_BYTES, 0),
            )
            for each in chunks
        )
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError("its footer is damaged") from error


def _struct(stream: io.BytesIO) -> dict[int, Any]:
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _integer(stream)
        fields[number] = kind == TRUE if kind in (TRUE, FALSE) else _value(stream, kind)
    return fields


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in INTEGERS:
        return _integer(stream)
    if kind == STRUCT:
        return _struct(stream)
    if kind in LISTS:
        count, item = divmod(stream.read(1)[0], 16)
        return [_value(stream, item) for _ in range(_unsigned(stream) if count == 15 else count)]
    if kind in (TRUE, FALSE, BYTE):
        return stream.read(1)[0]
    length = _unsigned(stream) if kind == BINARY else {DOUBLE: 8}[kind]
    if len(value := stream.read(length)) < length:
        raise IndexError
    return value


def _integer(stream: io.BytesIO) -> int:
    zigzag = _unsigned(stream)
    return (zigzag >> 1) ^ -(zigzag & 1)


def _unsigned(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        value |= ((byte := stream.read(1)[0]) & 127) << shift
        if byte < 128:
            return value
    raise OverflowError
