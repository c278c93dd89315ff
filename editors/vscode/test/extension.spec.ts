import { expect } from "@playwright/test";
import { test } from "./editor";

const tests = "tests/interp.rs";
const aTest = "linear_on_a_uniform_grid";

test("shows the gaps, closes them with a quick fix, and undoes that in one step", async ({ editor, page }) => {
  const template = "let xs = $grid; assert!(interpolate::<$T>(&xs, &xs, 1.0, $method, $boundary).is_ok());";
  editor.write("covaudit.toml", editor.read("covaudit.toml").replace("forbid", () => `template = "${template}"\nforbid`));
  await editor.start(tests);
  await expect(editor.figure).toContainText("16/36 pairs");
  await expect(page.locator(".squiggly-info")).toHaveCount(3);
  await expect(editor.lines.filter({ hasText: aTest })).toContainText(/alone\scovers\s\d\spairs/);

  await editor.apply(await editor.quickFix(aTest, "Insert all missing cases"));
  await expect(editor.figure).toContainText("36/36 pairs");
  await expect(page.locator(".squiggly-info")).toHaveCount(0);

  await editor.lines.last().click();
  await page.keyboard.press("Control+z");
  await expect(editor.figure).toContainText("16/36 pairs");
  await expect(page.locator(".tab.dirty")).toHaveCount(0);

  await editor.run("covaudit: Go to Space");
  await expect(editor.lines.first()).toContainText(/16\/36\spairs,\smissing/);
  await expect(page.locator(".codelens-decoration")).toContainText(/16\sof\s36\spairs/);
});

test("inserts cases and records them, from the palette", async ({ editor, page }) => {
  await editor.start(tests);
  await expect(editor.figure).toContainText("16/36 pairs");
  await editor.run("covaudit: Insert Missing Cases");
  await expect(page.locator(".tab.dirty")).toHaveCount(1);
  await editor.run("covaudit: Record Cases");
  await expect(editor.figure).toContainText("36/36 pairs", { timeout: 240_000 });
  expect(editor.read(tests)).not.toContain("todo!");
});

test("says how to install a server that is absent, and starts it once it is there", async ({ editor, page }) => {
  await editor.start(tests, { settings: { "covaudit.server.path": "${workspaceFolder}/server" } });
  const notice = page.locator(".notification-list-item", { hasText: "cargo install" });
  await expect(notice).toBeVisible();
  editor.linkServer("server");
  await editor.run("covaudit: Restart Server");
  await expect(editor.figure).toContainText("16/36 pairs");
});

test("audits an untrusted folder without running anything in it", async ({ editor, page }) => {
  editor.write("tools/bin/cargo", `#!/bin/sh\necho >> "${editor.folder}/ran"\n`, 0o755);
  editor.write("ran", "");
  editor.write("rust-toolchain.toml", `[toolchain]\npath = "${editor.folder}/tools"\n`);
  editor.write(".vscode/settings.json", JSON.stringify({ "covaudit.server.path": "tools/bin/cargo" }));
  await editor.start(tests, { trusted: false });
  await expect(editor.figure).toContainText("16/36 pairs");
  const entries = page.locator(".quick-input-list .monaco-list-row");
  await editor.until(entries.filter({ hasText: "Insert Missing Cases" }), () => editor.type(">covaudit: "));
  await expect(entries.filter({ hasText: "Record Cases" })).toHaveCount(0);
  expect(editor.read("ran")).toBe("");
});
