// The timer for WebAssembly: see src/main.rs. Its first argument is the package's folder.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, name, seconds] = process.argv.slice(2);
const { compile, init } = await import(pathToFileURL(`${folder}/node.js`));
await init();
const text = readFileSync(name, "utf8");
// The engine starts with unoptimized code, and replaces it in the background.
while (process.cpuUsage().user < 1.5e6) compile(text, { name });
let best = Infinity;
for (let start, end = performance.now() + 1000 * seconds; (start = performance.now()) < end; ) {
  compile(text, { name });
  best = Math.min(best, performance.now() - start);
}
console.log(best * 1000);
