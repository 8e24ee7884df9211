// Node.js cannot fetch a file, so there the WebAssembly is read from the disk.
import { readFile } from "node:fs/promises";
import { init as initWith } from "./index.js";

export * from "./index.js";

export function init(wasm = readFile(new URL("tephrite_bg.wasm", import.meta.url))) {
  return initWith(wasm);
}
