"""Stores a file of any size in one HBase cell, or fetches it, through the Thrift gateway.

The gateway has Cellguard's hook, so this program needs only `pip install happybase`.
"""

import argparse
import os
import sys
from pathlib import Path

import happybase

COLUMN: bytes = b"f:data"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=9090)
    parser.add_argument("action", choices=["put", "get"])
    parser.add_argument("table", help="a table with the family f")
    parser.add_argument("row", type=os.fsencode)
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()

    table = happybase.Connection(arguments.host, arguments.port).table(arguments.table)
    if arguments.action == "put":
        table.put(arguments.row, {COLUMN: arguments.file.read_bytes()})
        return
    cells: dict[bytes, bytes] = table.row(arguments.row, columns=[COLUMN])
    if COLUMN not in cells:
        sys.exit(f"{arguments.table} has no file in row {os.fsdecode(arguments.row)}")
    arguments.file.write_bytes(cells[COLUMN])


if __name__ == "__main__":
    main()
