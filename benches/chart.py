"""Draws the README's chart from the headline table of docs/benchmarks.md, so that each figure stands once."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
WIDTH, LEFT, ROW, PER_TIMES = 760, 370, 30, 32


def main() -> None:
    headline = (DOCS / "benchmarks.md").read_text().split("\n## ")[1]
    rows = re.findall(r"^\| ([^|]+) \|[^|]+\| \*\*([\d.]+)\*\* times OpenCV", headline, re.MULTILINE)
    height, parts = 46 + ROW * len(rows), []
    for index, (work, ratio) in enumerate(rows):
        y, length = 40 + ROW * index, PER_TIMES * float(ratio)
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{work.replace("`", "")}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="21" rx="3" fill="#d9691c"/>',
            f'<text x="{LEFT + length + 6:.0f}" y="{y + 15}" font-weight="600">{ratio}×</text>',
        ]
    peer = LEFT + PER_TIMES
    chart = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"',
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" rx="8" fill="#fff"/>',
        *parts,
        f'<path d="M{peer} 30V{height - 8}" stroke="#333" stroke-dasharray="3 3"/>',
        f'<text x="{peer}" y="22" text-anchor="middle" fill="#555">the peer, on one thread</text>',
        "</svg>\n",
    ]
    (DOCS / "images/speed.svg").write_text("\n".join(chart))


if __name__ == "__main__":
    main()
