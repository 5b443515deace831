"""R's column classes, in files built from rdata's object model."""

import numpy as np
import pytest
from rdata.conversion.to_r import ConverterFromPythonToR, build_r_object
from rdata.parser import RObjectType
from rdata.unparser import unparse_file

import ppkit

NA_INTEGER = np.ma.masked_array([0, 18_262, 3], [True, False, False], np.int32)
pytestmark = pytest.mark.filterwarnings("error")


def build_vector(values, **attributes):
    """Return an R vector, or an R list if `values` is a tuple. In `attributes`, row_names stands for row.names."""
    converter = ConverterFromPythonToR()
    if isinstance(values, tuple):
        vector = build_r_object(RObjectType.VEC, value=list(values))
    else:
        vector = converter.convert_to_r_object(np.asanyarray(values))
    pairs = build_r_object(RObjectType.NILVALUE)
    for name, value in attributes.items():
        name = {"row_names": "row.names", "classes": "class"}.get(name, name)
        symbol = build_r_object(RObjectType.SYM, value=build_vector([name]).value[0])
        value = value if hasattr(value, "info") else build_vector(value)
        pairs = build_r_object(RObjectType.LIST, value=(value, pairs), tag=symbol)
    return build_r_object(vector.info.type, value=vector.value, attributes=pairs if attributes else None)


def build_frame(names, *columns):
    row_names = np.ma.masked_array([0, -3], [True, False], np.int32)
    return build_vector(columns, names=names, classes=["data.frame"], row_names=row_names)


@pytest.fixture
def read_object(tmp_path):
    def write_and_read(r_object):
        data = ConverterFromPythonToR().convert_to_r_data(None)
        data.object = r_object
        unparse_file(tmp_path / "table.rds", data, file_type="rds")
        return ppkit.read_table(tmp_path / "table.rds")

    return write_and_read


CODES = [1.0, 999, -2]
COLUMNS = {
    "integer64": (
        build_vector(np.array([5 * 10**9, -(2**63), -7]).view(float), classes=["integer64"]),
        {"x": [5e9, None, -7]},
    ),
    "scaled": (build_vector([0.5, 1, 2], dim=[3, 1]), {"x": [0.5, 1, 2]}),
    "matrix": (build_vector(np.arange(6.0), dim=[3, 2]), {"x.1": [0, 1, 2], "x.2": [3, 4, 5]}),
    "nested": (build_frame(["y"], build_vector([4.0, 5, 7])), {"x.y": [4, 5, 7]}),
    "list": (build_vector((build_vector(["u", "v"]),) * 3), {"x": ["['u' 'v']"] * 3}),
    "date": (build_vector(NA_INTEGER, classes=["IDate", "Date"]), {"x": ["", "2020-01-01", "1970-01-04"]}),
    "time": (
        build_vector([60.0] * 3, classes=["POSIXct", "POSIXt"], tzone=["Asia/Tokyo"]),
        {"x": ["1970-01-01 09:01:00"] * 3},
    ),
    "factor": (build_vector([2, 1, 1], classes=["factor"], levels=["10", "20"]), {"x": ["20", "10", "10"]}),
    "declared": (build_vector(CODES, na_values=[999.0], na_range=[-9.0, -1]), {"x": [1, None, None]}),
    "labelled": (
        build_vector([1.0, 2, 2], labels=build_vector([1.0, 2], names=["placebo", "drug"])),
        {"x": ["placebo", "drug", "drug"]},
    ),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_column_class_is_converted(read_object, kind):
    column, expected = COLUMNS[kind]
    table = read_object(build_frame(["x"], column))
    assert table.astype(object).where(table.notna(), None).to_dict("list") == expected


def test_duplicate_names_keep_both_columns(read_object):
    table = read_object(build_frame(["x", "x"], build_vector(CODES), build_vector([4.0, 5, 7])))
    assert table.to_dict("list") == {"x": CODES, "x (2)": [4, 5, 7]}


def test_matrix_keeps_its_dimnames(read_object):
    dimnames = build_vector((build_vector(["r", "s", "t"]), build_vector(["a", "b"])), names=["", ""])
    table = read_object(build_vector(np.arange(6.0), dim=[3, 2], dimnames=dimnames))
    assert table.to_dict() == {"a": {"r": 0, "s": 1, "t": 2}, "b": {"r": 3, "s": 4, "t": 5}}


def test_plain_list_is_rejected(read_object):
    with pytest.raises(ValueError, match="holds a list"):
        read_object(build_vector((build_vector(CODES),)))
