// Serves the folder $SITE, and opens it in the Chromium on the PATH.
import { execSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";
import { chromium } from "playwright-core";
import sirv from "sirv";

const server = createServer(sirv(process.env.SITE)).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await chromium.launch({
  executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
});
after(() => browser.close().then(() => server.close()));

export const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
page.setDefaultTimeout(120_000);
await page.goto(`http://127.0.0.1:${server.address().port}/`);
