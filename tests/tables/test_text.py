"""Lists of points in delimited text."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import DATA

from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import limits, read_table

HEADER = "Fz [N],alpha [deg],Fy [N]\n"
ROWS = "4000,5,-3389.6\n6000,-0.25,412.125\n"
CLEAN = HEADER + ROWS

AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "stray spaces": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "decimal commas between spaces": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": HEADER + '4000,5,"-3389,6"\n6000,"-0,25","412,125"\n',
    "thousands points": HEADER.replace(",", ";") + "4.000;5;-3.389,6\n6 000;-0,25;412,125\n",
    "thousands commas": HEADER + '"4,000",5,"-3,389.6"\n"6,000",-0.25,412.125\n',
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Rig 4; dry, warm\nLoad,4000\nOperator,17\n\n" + CLEAN,
    "title over spaces": "Fy against slip angle, by load, dry\n" + CLEAN.replace(",", " "),
    "comments": "# Fy, Fz\n% more\n" + HEADER + "# first\n" + ROWS + "% end\n",
    "savetxt": "# made by numpy\n# " + CLEAN,
    "savetxt with spaces": "# " + CLEAN.replace(",", " "),
    "empty rows": HEADER + "\n,,\n" + ROWS.replace("\n", "\n  \n"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "units row": "FZ,SA,FY\nN,deg,N\n" + ROWS,
    "bracketed units row": "Fz  slip angle  Fy\n[N] [deg] [N]\n" + ROWS.replace(",", " "),
    "round brackets": "LOAD (n),Slip angle (°),Lateral force Fy (N)\n" + ROWS,
    "full-width brackets": "垂直载荷（N）,α（度）,侧向力【N】\n" + ROWS,
    "suffixes": "Fz_N,alpha / deg,F_y in N\n" + ROWS,
    "slip in degrees": "Fz [N],slip [deg],Fy [N]\n" + ROWS,
    "unicode minus": CLEAN.replace("-", "−"),
    "fortran": HEADER + "4.0D+03,5.,-3.3896d3\n6E3,-.25,+412.125\n",
    "units in cells": HEADER + "4 kN,5°,-3389.6\n6000 N,-0.25 deg,412.125\n",
    "text columns": ',Fz [N],note,alpha [deg],Fy [N]\n0,4000,"dry,\nwarm",5,-3389.6\n1,6000,15" rim,-0.25,412.125\n',
}


def assert_is_clean(table):
    assert list(table.columns) == ["Fz", "alpha", "Fy"]
    assert_allclose(list(table.columns.values()), [[4000, 6000], np.radians([5, -0.25]), [-3389.6, 412.125]], 1e-15)


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_every_form_gives_the_same_numbers(form):
    assert_is_clean(read_table(AS_PEOPLE_SAVE_IT[form].encode()))


@pytest.mark.parametrize("repeats", [0, 2000])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Fz [N],alpha [°],Fy [N]", "cp1252"),
        ("Fz [N],alpha [°],Fy [N]", "gbk"),
        ("Radlast [N],Schräglaufwinkel (°),Seitenkraft [N]", "cp1252"),
        *(("载荷 [N],侧偏角 [°],侧向力 [N]", encoding) for encoding in ("gbk", "utf-8", "utf-8-sig", "utf-16")),
        ("Fz [N],α [deg],Fy [N]", "utf-8"),
        ("Fz [N],α [deg],Fy [N]", "utf-16-le"),
        ("# タイヤ試験データ表\nFz [N],alpha [deg],Fy [N]", "cp932"),
        ("# Měření pneumatiky ť\nFz [N],alpha [°],Fy [N]", "cp1250"),
        ("Испытание шины\nFz [N],alpha [°],Fy [N]", "cp1251"),
        ("Шина\nFz [N],alpha [°],Fy [N]", "cp1251"),
        ("타이어 시험\nFz [N],alpha [deg],Fy [N]", "cp949"),
        ("輪胎測試\nFz [N],alpha [deg],Fy [N]", "big5"),
    ],
)
def test_encodings(saved, header, encoding, repeats):
    table = read_table(saved(header + "\n" + ROWS * (1 + repeats), encoding=encoding))
    assert table.columns["alpha"][0] == np.radians(5)
    assert table.columns["Fy"][-1] == 412.125


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n4000,five,1\n", "results.csv line 5, alpha: 'five' is not a number"),
        (CLEAN + "4000,,1\n", "line 4: alpha has no value"),
        (CLEAN + "nan,1,1\n", "line 4: Fz is not a finite number"),
        (CLEAN + "#DIV/0!,1,1\n", "line 4: Fz is not a finite number"),
        (CLEAN + "1,1,nan\n", "line 4: Fy is not a finite number"),
        (CLEAN + "1,1_0,1\n", "line 4, alpha: '1_0' is not a number"),
        (CLEAN + "1,5 kN,1\n", "line 4, alpha: '5 kN' is not a number in deg"),
        (CLEAN + "4000,1\n", "line 4: the header has 3 cells.* has 2"),
        (HEADER + "4000,5,-3389,6\n", "line 2: the header has 3 cells.* has 4.*semicolons"),
        (HEADER + '4000,5,"1\n4000,6,2\n', "line 2: a quotation mark is not closed"),
        ("Fz [N];Fy [N]\n4000;1,234\n", "line 2: '1,234' may have decimals or grouped thousands"),
        ("Fz [N];Fy [N]\n4.000;12\n", "line 2: '4.000' may have decimals or grouped thousands"),
        ("Fz [N];Fy [N]\n1;2,5\n1;2.5\n", "line 3, Fy: '2.5' has a decimal point, but results.csv line 2 has a"),
        ("Fz [N],load [N]\n1,2\n", "'Fz .N.' and 'load .N.' both give Fz"),
        (HEADER, "line 1: no rows of numbers follow"),
        (ROWS, "no header that mfref knows"),
        ("", "results.csv is empty"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, text, message):
    with pytest.raises(FileError, match=message):
        read_table(saved(text))


def test_missing_units_are_listed_together_with_the_option():
    data = b"Fz,kappa,mu,Fx [N]\n4,10,0.8,1\n"
    with pytest.raises(UnitError, match=r'(?s)--unit Fz=kN.*--unit kappa=%.*units=\{"Fz": "N", "kappa": "1"\}'):
        read_table(data)
    table = read_table(data, units={"FZ": "kN", "SL": "%"})
    assert {name: values[0] for name, values in table.columns.items()} == {"Fz": 4000, "kappa": 0.1, "mu": 0.8, "Fx": 1}
    assert table.units == {"Fz": "kN", "kappa": "%", "mu": "1", "Fx": "N"}


@pytest.mark.parametrize(
    ("header", "options", "error", "message"),
    [
        ("Fz [N]", {"units": {"Fz": "kN"}}, UnitError, "'N' in the table but 'kN' in the option"),
        ("Fz [N]\nkN", {}, UnitError, "'N' in the table but 'kN' in the table"),
        ("Fz [kg]", {}, UnitError, "is a mass"),
        ("kappa [deg]", {}, UnitError, "is an angle"),
        ("Fz", {"units": {"Fzz": "N"}}, UsageError, "Did you mean Fz"),
        ("Fz [N]", {"constants": {"Fz": 1.0}}, UsageError, "has its own Fz"),
    ],
)
def test_conflicts(header, options, error, message):
    with pytest.raises(error, match=message):
        read_table(f"{header}\n4\n".encode(), **options)


def test_a_units_row_may_start_with_per_cent():
    assert read_table(b"kappa,Fx\n%,N\n10,1\n").columns["kappa"] == [0.1]
    assert read_table(b"% kappa Fx\n% [%] [N]\n10 1\n").columns["kappa"] == [0.1]


def test_sl_wins_over_sr_and_the_rest_is_noted():
    table = read_table(b"SR [1],SL [1],speed [rpm],-Fy [N]\n-1,0.1,500,3\n")
    assert table.columns == {"kappa": [0.1]}
    assert table.notes == ("the data: ignored the columns 'SR [1]', 'speed [rpm]', '-Fy [N]'.",)


def test_terms_are_exact_and_of_their_own_kind():
    terms = {"t": "m", "s": "m", "Kya": "N/rad", "Re": "m"}
    table = read_table(b"t [s],s [mm],Kya [N/deg],RE [cm]\n1,2,-1000,30\n", terms=terms)
    assert table.columns == {"s": [0.002], "Kya": pytest.approx([-57295.7795])}


def test_a_golden_file():
    table = read_table(DATA / "mfeval" / "dense61.limits.csv", terms={"t": "m", "cx": "N/m"})
    assert (table.columns["t"][0], table.columns["p"][0]) == (-0.018072642326099182, 299013)
    assert "'E_over_1 [1]'" in table.notes[0]
    assert not table.rounding("Fy").any()


def test_blank_outputs_are_not_given_and_others_are_not_finite():
    table = read_table(b"Fz [N],Fy [N]\n1,\n2,nan\n3,-inf\n4,-nan(ind)\n5,6\n", allow_not_finite=True)
    assert_array_equal(table.columns["Fy"], [np.nan, np.inf, np.inf, np.inf, 6])
    assert table.notes == ("Fy is not given in 1 of 5 rows, first at the data line 2.",)
    assert_array_equal(read_table(b"Fz [N],Fy [N]\n1,nan\n", allow_not_finite=True).columns["Fy"], [np.inf])


def test_no_row_is_dropped_in_silence():
    table = read_table(b"run,Fz [N]\na,1\n#b,2\nc,\n")
    assert len(table) == 1
    assert "line 3" in table.notes[1]
    assert "line 4" in table.notes[2]


def test_inputs_in_the_name_of_the_file(saved):
    path = saved("SA [rad];FY [N]\n0.1;-5.5\n", "run_v2_FZ3kN_kappa-0.1_gamma0p05.csv")
    with pytest.raises(UnitError, match=r"kappa \(in the name of the file or sheet\)"):
        read_table(path)
    table = read_table(path, units={"kappa": "1", "gamma": "rad"}, constants={"p": 2e5})
    assert table.columns == {"Fz": 3000, "kappa": -0.1, "alpha": 0.1, "gamma": 0.05, "p": 2e5, "Fy": -5.5}
    assert "took Fz = 3 [kN] from the file's name" in table.notes[0]


def test_lines_are_counted_across_batches(saved):
    lines = [f"{i},0.5,{-i}.25" for i in range(60_000)]
    lines[20_000] = ""
    lines[40_000] = "40000,0.5,−40000.25"
    table = read_table(saved(HEADER + "\n".join(lines)))
    assert_array_equal(table.columns["Fz"], np.delete(np.arange(60_000), 20_000))
    assert [table.place(row) for row in (0, 20_000, 59_998)] == [f"results.csv line {n}" for n in (2, 20_003, 60_001)]


@pytest.mark.parametrize(
    ("text", "what"),
    [("\n" * (limits.ROWS + 1), "lines"), ("1," * 3000, "columns"), ("1" * 2_000_000, "characters in a line")],
    ids=["rows", "columns", "line"],
)
def test_limits(text, what):
    with pytest.raises(FileError, match=f"{what}, which is the limit"):
        read_table(text.encode())


def test_importing_is_cheap():
    code = "import sys, mfref.formats.tables; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"chardet", "python_calamine", "scipy", "pint", "pandas"} & set(loaded)


@pytest.mark.parametrize("delimiter", [";", "\t", " ", "; "])
@pytest.mark.parametrize("row", [("4000,5", "1,5", "-2,25"), ("4000", "1", "-2,25")])
def test_decimal_commas_in_a_long_file(delimiter, row):
    lines = [HEADER.replace(",", delimiter), *[delimiter.join(row) + "\n"] * 50]
    assert_array_equal(read_table("".join(lines).encode()).columns["Fy"], [-2.25] * 50)
