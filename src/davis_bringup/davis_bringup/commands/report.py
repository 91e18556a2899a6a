"""Make one HTML page, with JSON and CSV, from recordings."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("bags", metavar="BAG", type=Path, nargs="+", help="a bag's folder, or an .mcap or .db3 file")
    parser.add_argument(
        "--out",
        metavar="FILE.html",
        type=Path,
        help="default: report.html, in the bag's folder if one is named and otherwise here",
    )
    parser.add_argument("--sheet", choices=["penalty-12"], help="the marked attempts followed this sheet, in order")


def run(args: argparse.Namespace) -> int:
    """Write the report and say where it is."""
    from davis_eval.report import write_report

    print(f"Report: {write_report(args.bags, args.out, sheet=bool(args.sheet))}")
    return 0
