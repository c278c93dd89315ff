// Opens the HTML report in Chromium, and uses it as a reader would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const scratch = mkdtempSync(join(tmpdir(), "covaudit-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

/** Opens the report, calls `use`, and checks that the page asked for nothing and logged no error. */
async function withReport(name, args, colorScheme, use) {
  const file = join(scratch, `${name}.html`);
  writeFileSync(file, execFileSync(process.env.COVAUDIT, ["report", "--format=html", "--effort=quick", ...args]));
  const page = await browser.newPage({ colorScheme, viewport: { width: 1360, height: 900 } });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await use(page);
  assert.deepEqual(trouble, []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it fits the window");
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
  await page.close();
}

function config(text) {
  writeFileSync(join(scratch, "covaudit.toml"), text);
  return ["--config", join(scratch, "covaudit.toml")];
}

const example = ["--manifest-path", fileURLToPath(new URL("../../examples/interp/Cargo.toml", import.meta.url))];

for (const [scheme, background] of [["light", "rgb(255, 255, 255)"], ["dark", "rgb(20, 23, 28)"]]) {
  test(`the example crate, in ${scheme}`, () =>
    withReport("interp", example, scheme, async (page) => {
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), background);
      const count = (status) => page.locator(`.map .${status}`).count();
      assert.deepEqual(await Promise.all(["covered", "missing", "excluded"].map(count)), [16, 20, 1]);
      assert.deepEqual(await Promise.all(["existing", "new"].map((kind) => page.locator(`circle.${kind}`).count())), [3, 5]);
      assert.equal(await page.locator(".list tr:visible").count(), 1 + 5);
      const click = (pair) => page.getByLabel(pair).click().then(() => page.locator(".detail").innerText());
      assert.match(await click("Method::Nearest, boundary = Boundary::Extrapolate"), /rule 1 \(a step has no slope/);
      assert.match(await click("Method::Nearest, T = f32"), /Missing\. Case \d below covers it/);
      assert.match(await click("Method::Linear, T = f64"), /linear_on_a_uniform_grid tests\/interp\.rs:11\s+clamping_holds/);
    }));

  test(`fifty parameters, in ${scheme}`, () => {
    const sizes = Array.from({ length: 50 }, (_, param) => 2 + (param % 3));
    const row = (seed) => sizes.map((size, param) => `option_${param} = ${((seed * (param + 3) ** 2) % 23) % size}`);
    const text = `[space.wide]
      forbid = ["option_1 == 2 && option_2 == 3"]
      rows = [${[0, 1, 2, 3, 4, 5, 6].map((seed) => `{ ${row(seed).filter((_, param) => param !== 1).join(", ")} }`)}]
      [space.wide.params]
      ${sizes.map((size, param) => `option_${param} = [${[...Array(size).keys()]}]`).join("\n")}`;
    return withReport("wide", config(text), scheme, async (page) => {
      const titles = await page.locator(".map .cell").evaluateAll((cells) => cells.map((cell) => cell.title));
      assert.equal(titles.length, (50 * 49) / 2);
      const total = (group) => titles.reduce((sum, title) => sum + Number(title.match(/(\d+) of (\d+)/)[group]), 0);
      assert.match(await page.locator(".coverage").innerText(), new RegExp(`covers ${total(1)} of ${total(2)} `));
      await page.getByLabel("option_5 and option_49:").click();
      await page.getByLabel("option_5 = 0, option_49 = 0").click();
      assert.match(await page.locator(".detail").innerText(), /declared row 1/);
    });
  });
}

test("users' text stays text, in each of several spaces", () => {
  const awkward = `</script><img src=x><!-- &amp; "q" | %0A ::`;
  const quoted = JSON.stringify(awkward);
  const text = `space.single.params.a = [1]\n[space.${quoted}.params]\n${quoted} = [${quoted}]\nb = [1]`;
  return withReport("awkward", config(text), "light", async (page) => {
    assert.match(await page.locator("main").innerText(), /One parameter has no pairs/);
    await page.locator("nav button").last().click();
    await page.locator(".map .cell").click();
    assert.equal(await page.locator("h2").textContent(), awkward);
    assert.equal(await page.locator(".detail h4").textContent(), `${awkward} = ${awkward}, b = 1`);
    assert.equal(await page.locator("img").count(), 0);
  });
});
