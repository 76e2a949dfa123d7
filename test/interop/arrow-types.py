"""A table with a column of every type that both Arrow and Parquet have."""
import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa

LONG = "longer than twelve bytes: é😀"


def every_type():
    def of(kind, *values):
        return pa.array([values[0], None, *values[1:], values[0]] * 5, kind)

    def encoded(array, index=pa.int32(), ordered=False):
        found = array.dictionary_encode()
        return pa.DictionaryArray.from_arrays(found.indices.cast(index), found.dictionary, ordered=ordered)

    columns = {
        "null": of(pa.null(), None, None),
        "bool": of(pa.bool_(), True, False),
        "float16": of(pa.float16(), np.float16(1.5), np.float16(-2)),
        "float": of(pa.float32(), 1.5, float("inf")),
        "double": of(pa.float64(), 0.1, -0.0),
        "fixed": of(pa.binary(3), b"abc", b"\0\xff\0"),
        "uuid": of(pa.binary(16), uuid.UUID(int=1).bytes, uuid.UUID(int=2**127).bytes).cast(pa.uuid()),
        "json": of(pa.string(), '{"a":1}', "[]").cast(pa.json_()),
        "date32": of(pa.date32(), dt.date(2020, 5, 14), dt.date(1, 1, 1)),
        "date64": of(pa.date64(), dt.date(2020, 5, 14), dt.date(1969, 12, 31)),
        "struct": of(pa.struct([("a", pa.int8()), pa.field("b", pa.string(), False)]), {"a": 1, "b": "x"}, {"b": ""}),
        "map": of(pa.map_(pa.string(), pa.list_(pa.int64())), [("k", [1, None]), ("l", None)], []),
        "int_map": of(pa.map_(pa.int32(), pa.timestamp("s", "Asia/Tokyo")), [(1, 5)], []),
        "fixed_list": of(pa.list_(pa.float32(), 2), [1, 2], [None, 4]),
        "category": encoded(of(pa.string(), "low", "high"), pa.int8(), True),
        "byte_category": encoded(of(pa.large_binary(), b"\x80", b"\x81"), pa.uint64()),
        "int_category": encoded(of(pa.int64(), 7, -7), pa.int16()),
        "categories": of(pa.list_(pa.dictionary(pa.int32(), pa.string())), ["a", "b"], ["b", None]),
    }
    for bits in (8, 16, 32, 64):
        columns[f"int{bits}"] = of(pa.type_for_alias(f"int{bits}"), -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        columns[f"uint{bits}"] = of(pa.type_for_alias(f"uint{bits}"), 0, 2**bits - 1)
    for bits, digits in ((32, 9), (64, 5), (64, 18), (128, 9), (128, 18), (128, 38), (256, 20), (256, 76)):
        most = "9" * (digits - 2) + ".99"
        kind = getattr(pa, f"decimal{bits}")(digits, 2)
        columns[f"decimal{bits}_{digits}"] = of(kind, Decimal(most), Decimal("-" + most))
    for kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view()):
        columns[str(kind)] = of(kind, LONG, "short")
    for make in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view):
        columns[make.__name__] = of(make(pa.string()), ["a", None, LONG], [])
    for unit in ("s", "ms", "us", "ns"):
        columns[f"time_{unit}"] = of((pa.time32 if unit in ("s", "ms") else pa.time64)(unit), 86399, 0)
        columns[f"local_{unit}"] = of(pa.timestamp(unit), 1589459400, -1)
        columns[f"zoned_{unit}"] = of(pa.timestamp(unit, "Europe/Paris"), 1589459400, -1)
        columns[f"duration_{unit}"] = of(pa.duration(unit), 90, -1)
    return pa.table(columns, metadata={"owner": "sales"})


def differences(found, expected):
    found.validate(full=True)
    assert found.column_names == expected.column_names, found.column_names
    return [
        f"{name}: {found[name].type} {found[name][:3].to_pylist()}"
        for name in expected.column_names
        if not (found.schema.field(name).equals(expected.schema.field(name)) and found[name].equals(expected[name]))
    ]
