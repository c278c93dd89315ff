// Takes the picture in the README: SCREENSHOT=1 editors/test.sh screenshot.spec

import * as path from "node:path";
import { expect } from "@playwright/test";
import { test } from "./editor";

test.skip(process.env.SCREENSHOT === undefined, "it rewrites a file in docs/images");
test.use({ viewport: { width: 1000, height: 735 }, deviceScaleFactor: 1.5 });

test("takes the screenshot", async ({ editor, page }) => {
  const settings = {
    "breadcrumbs.enabled": false,
    "editor.occurrencesHighlight": "off",
    "workbench.activityBar.location": "hidden",
    "workbench.colorCustomizations": { "editorInlayHint.background": "#3794ff26" },
  };
  await editor.start("covaudit.toml", { settings });
  await expect(editor.figure).toContainText("16/36 pairs");
  await editor.run("View: Toggle Primary Side Bar Visibility");
  await editor.run("View: New Editor Group Below");
  await editor.type("tests/interp.rs:8");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "interp.rs" }).first().click();

  const border = await page.locator(".editor .monaco-sash.horizontal:not(.disabled)").first().boundingBox();
  await page.mouse.move(500, (border?.y ?? 0) + 2);
  await page.mouse.down();
  await page.mouse.move(500, 182, { steps: 5 });
  await page.mouse.up();
  await page.mouse.move(500, 400);
  await page.mouse.wheel(0, 100);

  await editor.quickFix("cubic_extends_a_parabola", "Insert all missing cases");
  await page.screenshot({ path: path.join(__dirname, "../../../docs/images/vscode.png") });
});
