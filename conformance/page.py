"""Tries the page of `--format html` in Chromium. It needs playwright from PyPI, and `chromium`."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

_HOSTILE = '["</script><img src=x onerror=document.title=1>", "é😀", 22]'
_BROKEN = """\
const int LIMIT = 40;

int fibonacci(int n) {
  if (n < 2) return n;
  return fibonacci(n - 1) + fibonacci(n - 2);
}

int main() {
  int i = 0, sum = 0
  while (i < LIMIT) {
    if (i % 2) if (i % 3) sum = sum + fibonacci(i);
    else sum = sum * * 2;
    i = i + 1;
  }
  return sum;
}
"""


def _checks(page: Page, args: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, bool]]:
    def show(name: str, text: str) -> None:
        (scratch / name).write_text(text, encoding="utf-8")
        command = [args.umbel.resolve(), "parse", "--format", "html", name]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        (scratch / f"{name}.html").write_bytes(done.stdout)
        page.goto((scratch / f"{name}.html").as_uri())

    def chosen() -> str:
        return str(page.inner_text("#tree .row.chosen"))

    show("a.json", _HOSTILE)
    yield "text stays text", _HOSTILE in page.inner_text("#source") and page.title() == "a.json"
    page.click("#unfold")
    page.locator("#tree .row", has_text="Number").click()
    yield "a node marks its text", page.inner_text("#source .chosen") == "22"
    page.click("#source .code span", position={"x": 2, "y": 5})
    yield "text finds its node", "LeftBracket" in chosen()
    page.focus("#tree")
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    yield "keys fold", page.locator("#tree .row", has_text="Number").count() == 0

    show("a.rna", "au")
    yield "ambiguities are marked", page.locator("#tree .ambiguity").count() == 1
    show("main.sy", _BROKEN)
    yield "errors are listed", page.locator("#marks .error").count() == 2
    if args.picture:
        page.screenshot(path=args.picture)

    show("large.sy", "int f() { return 1 + 2; }\n" * 5_000)
    started = time.perf_counter()
    page.click("#unfold")
    page.evaluate("document.getElementById('tree').scrollTop = 1e9")
    page.locator("#tree .row", has_text="EOF").click()
    print(f"{page.inner_text('#summary')}: {time.perf_counter() - started:.2f} s to reach the end")
    yield "the end of a large tree is reached", "5000" in page.inner_text("#source")
    yield "only the rows in view are drawn", page.locator(".row").count() < 200


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m conformance.page", description=__doc__)
    parser.add_argument("--umbel", type=Path, default=Path("target/release/umbel"))
    parser.add_argument("--picture", type=Path, help="where to save a screenshot")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, errors = browser.new_page(viewport={"width": 1100, "height": 480}), []
        page.on("pageerror", lambda error: errors.append(error))
        results = [*_checks(page, args, Path(scratch)), ("no script fails", not errors)]
    for name, has_passed in results:
        print(f"{'ok' if has_passed else 'FAILED'}: {name}")
    return int(not all(has_passed for _, has_passed in results))


if __name__ == "__main__":
    sys.exit(main())
