"""Times the viewer on a million-block terrain: PYTHONPATH=tests python benchmarks/viewer.py"""

import argparse
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from support.viewer_site import viewer_site
from terrain import terrain

from buildoff.voxel import wire

MEASURE = """async () => {
  let [last, pause] = [performance.now(), 0];
  const timer = setInterval(() => {
    pause = Math.max(pause, performance.now() - last);
    last = performance.now();
  }, 1);
  const loads = [];
  let model;
  for (let n = 0; n < 6; n++) {
    const start = performance.now();
    model = await loadBuild("/terrain");
    loads.push(performance.now() - start);
  }
  clearInterval(timer);
  return {
    blocks: model.blocks,
    triangles: model.triangles,
    "first load, ms": loads.shift(),
    "later loads, median ms": loads.sort((x, y) => x - y)[2],
    "longest main-thread pause, ms": pause,
  };
}"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    data = wire.encode(terrain(parser.parse_args().seed))
    with (
        tempfile.TemporaryDirectory() as folder,
        viewer_site(Path(folder)) as url,
        sync_playwright() as playwright,
    ):
        Path(folder, "terrain").write_bytes(data)
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page()
        page.goto(url)
        page.evaluate("afterFrames(10)")
        for name, figure in {"download, bytes": len(data), **page.evaluate(MEASURE)}.items():
            print(f"{name}: {figure:,.0f}")
