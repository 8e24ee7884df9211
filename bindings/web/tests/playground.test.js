// Drives the playground, and leaves a screenshot in the folder $SITE.
import assert from "node:assert/strict";
import { test } from "node:test";
import { page } from "./browser.js";

/** Waits for the picture, and gives some of its pixels. */
async function pixels(...places) {
  assert.equal(await page.locator("#picture-note:not(:empty), #diagnostics:not(:empty)").textContent(), "Drawn through WebGPU");
  const read = (canvas, places) => places.map(([x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]);
  return page.locator("#picture").evaluate(read, places);
}

test("the first example is compiled, shown and drawn", async () => {
  const [inside, outside] = await pixels([300, 160], [10, 10]);
  assert.deepEqual(inside, [0, 0, 0, 255]);
  assert.ok(outside[2] > outside[0] && outside[0] > 0);
  await page.screenshot({ path: `${process.env.SITE}/screenshot.png` });
  for (const [view, part] of [["Interface", "storage buffer"], ["WGSL", "@compute"], ["SPIR-V", "OpEntryPoint"]]) {
    await page.getByLabel(view).check();
    assert.ok((await page.textContent("#view")).includes(part));
  }
});

test("bytes, unions, longs and goto give the host's result", async () => {
  await page.selectOption("#example", "pointers.cl");
  const hash = BigInt.asUintN(64, (2n * 16n + 3n + 1n) * 0x9e3779b97f4a7c15n);
  const expected = [40n, 48n, 56n].map((shift) => Number((hash >> shift) & 255n));
  assert.deepEqual(await pixels([100, 70], [96, 70]), [[...expected, 255], [32, 32, 32, 255]]);
});

test("a fragment shader gives the host's result", async () => {
  await page.selectOption("#example", "rings.frag");
  const [x, y] = [(100.5 / 512 - 0.5) * 1.6, 70.5 / 320 - 0.5];
  const waves = Math.cos(60 * Math.hypot(x + 0.3, y)) + Math.cos(60 * Math.hypot(x - 0.3, y));
  const [[, , blue]] = await pixels([100, 70]);
  assert.ok(Math.abs(blue - 255 * (0.5 + 0.25 * waves)) < 2);
});

test("local memory, atomics and signed arithmetic give the host's result", async () => {
  await page.fill("#name", "sum.cl");
  await page.fill("#source", `kernel void k(global uint *pixels, int width) {
    local int least, total;
    int lane = get_local_id(1) * 8 + get_local_id(0);
    if (lane == 0) least = total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&least, 20 - lane);
    atomic_add(&total, lane);
    barrier(CLK_LOCAL_MEM_FENCE);
    pixels[get_global_id(1) * width + get_global_id(0)] = as_uint((uchar4)(-least, total / 63, mul_hi(least, 1 << 28), 255));
  }`);
  assert.deepEqual(await pixels([200, 200]), [[43, 32, 253, 255]]);
});

test("errors appear as the source is typed, as text", async () => {
  await page.fill("#name", "<img src=x>.cl");
  await page.fill("#source", "kernel void k() { missing; }");
  assert.match(await page.textContent("#diagnostics"), /--> <img src=x>\.cl:1:19/);
  assert.equal(await page.locator("img").count(), 0);
});
