// Finds covaudit's two programs, and says how to install them when they are absent.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";
import { serverPath } from "./settings";

const installHint = "In covaudit's source folder, run: cargo install --path";

/** The search path, with cargo's `bin` folder: an editor started from a launcher often lacks it. */
export function searchPath(): string {
  const cargoHome = process.env.CARGO_HOME ?? path.join(homedir(), ".cargo");
  return [process.env.PATH ?? "", path.join(cargoHome, "bin")].join(path.delimiter);
}

/**
 * A folder's rust-toolchain.toml can name a `cargo` of its own, which rustup would run. So in an
 * untrusted one the server is held to the user's default toolchain.
 */
export async function serverEnvironment(): Promise<NodeJS.ProcessEnv> {
  const env = { ...process.env, PATH: searchPath() };
  if (vscode.workspace.isTrusted || process.env.RUSTUP_TOOLCHAIN !== undefined) {
    return env;
  }
  const answer = await promisify(execFile)("rustup", ["default"], { env, cwd: homedir() }).catch(() => undefined);
  return { ...env, RUSTUP_TOOLCHAIN: answer?.stdout.split(/\s/)[0] || "stable" };
}

export async function findServer(): Promise<string | undefined> {
  const configured = serverPath();
  if (configured === "") {
    return (await lookUp("covaudit-lsp")) ?? reportAbsent(`covaudit-lsp is not on PATH. ${installHint} covaudit-lsp`);
  }
  const expanded = expand(configured);
  return (await lookUp(expanded)) ?? reportAbsent(`covaudit.server.path is "${expanded}", which is not a program. ${installHint} covaudit-lsp`);
}

/** `cargo-covaudit`, preferably the one that was installed with the server. */
export async function findCommandLine(server: string): Promise<string | undefined> {
  const found = (await lookUp(path.join(path.dirname(server), "cargo-covaudit"))) ?? (await lookUp("cargo-covaudit"));
  return found ?? reportAbsent(`cargo-covaudit is not on PATH. ${installHint} cargo-covaudit`);
}

async function lookUp(program: string): Promise<string | null> {
  return which(program, { path: searchPath(), nothrow: true });
}

function expand(configured: string): string {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const expanded = configured.replace(/^~(?=[/\\])/, () => homedir()).replace("${workspaceFolder}", () => folder);
  return /[/\\]/.test(expanded) ? path.resolve(folder, expanded) : expanded;
}

function reportAbsent(message: string): string | undefined {
  void vscode.window.showErrorMessage(message, "Open Settings", "Restart Server").then((choice) => {
    if (choice === "Open Settings") {
      void vscode.commands.executeCommand("workbench.action.openSettings", "covaudit.server.path");
    } else if (choice === "Restart Server") {
      void vscode.commands.executeCommand("covaudit.restart");
    }
  });
  return undefined;
}
