"""Make one HTML page, with JSON and CSV, from recordings."""

import argparse
from pathlib import Path

from davis_bringup.options import count, dashed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("bags", metavar="BAG", type=Path, nargs="+", help="a bag's folder or file, or a folder of bags")
    parser.add_argument(
        "--out",
        metavar="FILE.html",
        type=Path,
        help="default: report.html, in the folder if just one is named and otherwise here",
    )
    parser.add_argument(
        "--sheet", type=dashed, choices=["penalty-12", "dribble-3"], help="the marked attempts followed this sheet"
    )
    parser.add_argument("--repeats", type=count, default=1, metavar="N", help="attempts in a row at each of its lines")


def run(args: argparse.Namespace) -> int:
    """Write the report and say where it is."""
    from davis_eval.report import write_report

    print(f"Report: {write_report(args.bags, args.out, args.sheet, args.repeats)}")
    return 0
