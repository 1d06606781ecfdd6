"""Saves CSVs as the sheets of an Excel workbook: `workbook.py OUT.xlsx SHEET=FILE.csv...`."""

import csv
import re
import sys
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def cell(place: str, text: str) -> str:
    if re.fullmatch(r"[\d.]+", text):
        return f'<c r="{place}"><v>{text}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{escape(text)}</t></is></c>'


def sheet(table: Path) -> str:
    rows = ""
    for number, row in enumerate(csv.reader(table.read_text(encoding="utf-8").splitlines()), 1):
        cells = (cell(f"{chr(ord('A') + column)}{number}", text) for column, text in enumerate(row))
        rows += f'<row r="{number}">{"".join(cells)}</row>'
    return f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'


def relationships(kind: str, targets: list[str]) -> str:
    links = (f'<Relationship Id="r{i}" Type="{OFFICE}/{kind}" Target="{target}"/>' for i, target in enumerate(targets))
    return f'<Relationships xmlns="{PACKAGE}">{"".join(links)}</Relationships>'


def main() -> None:
    tables = dict(argument.split("=") for argument in sys.argv[2:])
    targets = [f"worksheets/sheet{i}.xml" for i in range(len(tables))]
    sheets = "".join(f'<sheet name="{name}" sheetId="{i + 1}" r:id="r{i}"/>' for i, name in enumerate(tables))
    with ZipFile(sys.argv[1], "w", ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", relationships("officeDocument", ["xl/workbook.xml"]))
        book.writestr("xl/_rels/workbook.xml.rels", relationships("worksheet", targets))
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns="{MAIN}" xmlns:r="{OFFICE}"><sheets>{sheets}</sheets></workbook>'
        )
        for target, table in zip(targets, tables.values(), strict=True):
            book.writestr(f"xl/{target}", sheet(Path(table)))


if __name__ == "__main__":
    main()
