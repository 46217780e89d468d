"""Draws the ratios of `./run benchmark --json FILE`. usage: chart.py FILE > docs/ratios.svg"""
import html
import json
import sys

with open(sys.argv[1]) as file:
    rows = [row for row in json.load(file)["benchmarks"] if row.get("target")]

LEFT, UNIT, STEP, WIDEST = 380, 200, 14, 2
height = STEP * len(rows) + 40
print(f'<svg xmlns="http://www.w3.org/2000/svg" width="840" height="{height}" font-family="sans-serif" font-size="11">')
print(f'<rect width="840" height="{height}" fill="white"/>')
print(f'<text x="{LEFT}" y="14">ferry against its baseline: longer is better, the line is 1, a tick is the target</text>')
for number, row in enumerate(rows):
    y = 26 + STEP * number
    length = UNIT * min(row["ratio"], WIDEST)
    colour = "#3a7ca5" if row["ratio"] >= row["target"] else "#d1495b"
    print(f'<text x="{LEFT - 6}" y="{y + 9}" text-anchor="end">{html.escape(row["name"].split("/iterations")[0])}</text>'
          f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="10" fill="{colour}"/>'
          f'<rect x="{LEFT + UNIT * min(row["target"], WIDEST):.0f}" y="{y}" width="1" height="10"/>'
          f'<text x="{LEFT + UNIT * WIDEST + 10}" y="{y + 9}">{row["ratio"]:.2f}</text>')
print(f'<rect x="{LEFT + UNIT}" y="22" width="1" height="{height - 32}" fill="#888"/></svg>')
