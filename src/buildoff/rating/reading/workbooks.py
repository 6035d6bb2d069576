"""Excel workbooks."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Place, Sheet, quoted, quoted_list
from buildoff.rating.reading.delimited import MAX_TITLE_ROWS
from buildoff.rating.reading.roles import header_score
from buildoff.rating.reading.votes import Layout

MAX_UNPACKED = 2 * 2**30


def open_workbook(path: Path, layout: Layout) -> Sheet:
    import fastexcel

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise BadInput(f"{path.name} unpacks to over 2 GiB. Save the votes as CSV.")
        book = fastexcel.read_excel(path)
        grids = {
            name: pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string"))
            for name in _chosen(path, book.sheet_names, layout.get("sheet"))
        }
    except (zipfile.BadZipFile, fastexcel.FastExcelError) as error:
        raise BadInput(
            f"{path.name} cannot be read as a workbook. Save it again as .xlsx, with no password."
        ) from error
    sheets = [_sheet(path, name, grid, layout) for name, grid in grids.items() if grid.height]
    if not sheets:
        raise BadInput(f"{path.name} is empty. It needs a header and a row for each vote.")
    fitting = {name: sheet for name, sheet in sheets if header_score(sheet.header, layout)[0]}
    if len(fitting) > 1:
        raise BadInput(
            f"{path.name} has votes on several sheets: {quoted_list(fitting)}. "
            "Pick one with --sheet."
        )
    return next(iter(fitting.values()), sheets[0][1])


def _chosen(path: Path, names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    if found := [name for name in names if name.casefold() == wanted.casefold()]:
        return found
    raise BadInput(
        f"{path.name} has no sheet {quoted(wanted)}. Give --sheet one of {quoted_list(names)}."
    )


def _sheet(path: Path, name: str, grid: pl.DataFrame, layout: Layout) -> tuple[str, Sheet]:
    rows = [[(cell or "").strip() for cell in row] for row in grid.head(MAX_TITLE_ROWS + 1).rows()]
    top = max(range(len(rows)), key=lambda index: header_score(rows[index], layout))
    header = rows[top]

    def load(types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        body = grid.slice(top + 1)
        return pl.DataFrame(
            {name: body.to_series(header.index(name)).cast(text) for name, text in types.items()}
        )

    return name, Sheet(Place(f"{path.name}, sheet {quoted(name)}", first=top + 2), header, load)
