// A real VS Code, with the packaged extension, on a copy of the example crate. ../../test.sh
// provides the programs.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

const repository = path.resolve(__dirname, "../../..");

interface Options {
  settings?: Record<string, unknown>;
  trusted?: boolean;
}

export class Editor {
  private readonly scratch = fs.mkdtempSync(path.join(tmpdir(), "covaudit-"));
  readonly folder = path.join(this.scratch, "interp");
  log = "";
  private server: ChildProcess | undefined;

  constructor(readonly page: Page) {
    const filter = (source: string): boolean => path.basename(source) !== "target";
    fs.cpSync(path.join(repository, "examples/interp"), this.folder, { recursive: true, filter });
  }

  async start(file: string, { settings = {}, trusted = true }: Options = {}): Promise<void> {
    const data = path.join(this.scratch, "data");
    // To the browser, the server's side is a remote machine, which has its own settings for paths.
    for (const scope of ["User", "Machine"]) {
      fs.mkdirSync(path.join(data, scope), { recursive: true });
      fs.writeFileSync(path.join(data, scope, "settings.json"), JSON.stringify({ ...quiet, ...settings }));
    }

    const editors = required("COVAUDIT_EDITORS");
    const program = path.join(editors, "bin/code-server");
    // code-server must find its own Node.js first.
    const PATH = [path.join(editors, "bin"), required("COVAUDIT_BIN"), required("PATH")].join(path.delimiter);
    // As in a user's session, a folder's rust-toolchain.toml is not overridden.
    // VSCODE_CLI keeps a login shell from resetting PATH.
    const env = { ...process.env, RUSTUP_TOOLCHAIN: undefined, VSCODE_CLI: "1", PATH, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: data, XDG_CONFIG_HOME: data };
    const folders = ["--user-data-dir", data, "--extensions-dir", path.join(this.scratch, "extensions")];
    execFileSync(program, [...folders, "--install-extension", path.join(__dirname, "../covaudit.vsix")], { env });

    const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const trust = trusted ? ["--disable-workspace-trust"] : [];
    this.server = spawn(program, [...folders, ...flags, ...trust], { env, detached: true });
    // It has a process group of its own, which a signal to the test runner would miss.
    process.once("SIGTERM", this.abort);
    for (const stream of [this.server.stdout, this.server.stderr]) {
      stream?.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    }
    const listening = /listening on http:\/\/(127\.0\.0\.1:\d+)\//;
    await expect.poll(() => this.log).toMatch(listening);
    const host = listening.exec(this.log)?.[1] ?? "";

    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${path.join(this.folder, file)}`]]);
    await this.page.route(
      (url) => url.protocol.startsWith("http") && url.host !== host,
      (route) => route.abort(),
    );
    await this.page.goto(`http://${host}/?${new URLSearchParams({ folder: this.folder, payload }).toString()}`, { timeout: 120_000 });
    await expect(this.lines.first()).toBeVisible();
  }

  private readonly abort = (): void => {
    void this.stop().finally(() => process.exit(1));
  };

  async stop(): Promise<void> {
    process.off("SIGTERM", this.abort);
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      const ended = once(this.server, "exit");
      process.kill(-this.server.pid, "SIGKILL");
      await ended;
    }
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 10 });
  }

  get lines(): Locator {
    return this.page.locator(".editor-instance .view-line");
  }

  get figure(): Locator {
    return this.page.locator('[id="covaudit.covaudit.coverage"]');
  }

  read(file: string): string {
    return fs.readFileSync(path.join(this.folder, file), "utf8");
  }

  write(file: string, text: string, mode = 0o644): void {
    fs.mkdirSync(path.dirname(path.join(this.folder, file)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, file), text, { mode });
  }

  linkServer(file: string): void {
    fs.symlinkSync(path.join(required("COVAUDIT_BIN"), "covaudit-lsp"), path.join(this.folder, file));
  }

  /** Types into Quick Open. */
  async type(query: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(query, { timeout: 5000 });
  }

  async run(command: string): Promise<void> {
    const entry = this.page.locator(".quick-input-list .label-name").getByText(command, { exact: true }).first();
    await this.until(entry, () => this.type(`>${command}`));
    await entry.click();
  }

  /** Opens the quick fixes on `text`, and returns the one that has `title`. */
  async quickFix(text: string, title: string): Promise<Locator> {
    const entry = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await this.until(entry, async () => {
      await this.lines.getByText(text).first().click({ timeout: 5000 });
      await this.page.keyboard.press("Control+.");
    });
    return entry;
  }

  async apply(quickFix: Locator): Promise<void> {
    // The menu ignores the pointer until it has moved.
    await quickFix.hover({ force: true });
    await quickFix.click();
  }

  /** VS Code drops keys that come while it is starting, and closes menus when diagnostics arrive. */
  async until(shown: Locator, gesture: () => Promise<void>): Promise<void> {
    await expect(async () => {
      await this.page.keyboard.press("Escape");
      await gesture();
      await expect(shown).toBeVisible({ timeout: 8000 });
    }).toPass({ timeout: 120_000 });
  }
}

export const test = base.extend<{ editor: Editor }>({
  editor: async ({ page }, use, info) => {
    const editor = new Editor(page);
    await use(editor);
    if (info.status !== info.expectedStatus) {
      await page.screenshot({ path: info.outputPath("failure.png") });
      console.log(editor.log);
    }
    await editor.stop();
  },
});

const quiet = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

function required(name: string): string {
  const value = process.env[name];
  if (value === undefined) {
    throw new Error(`${name} is not set: run editors/test.sh`);
  }
  return value;
}
