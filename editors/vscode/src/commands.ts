// The palette's commands. Each picks a space and hands it to the server or the command line.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Connection } from "./connection";
import { findCommandLine, searchPath } from "./programs";
import { insertCasesCommand, type Space } from "./protocol";
import { cargoFlags } from "./settings";
import { describe } from "./status-bar";

export async function insertCases(connection: Connection): Promise<void> {
  const incomplete = connection.spaces.filter((space) => space.covered < space.feasible);
  const space = await pick(incomplete.length > 0 ? incomplete : connection.spaces);
  if (space !== undefined) {
    await vscode.commands.executeCommand(insertCasesCommand, space.location.uri, space.name);
  }
}

export async function recordCases(connection: Connection): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showWarningMessage("Recording runs this workspace's tests. Trust the workspace first.");
    return;
  }
  const space = await pick(connection.spaces);
  if (space === undefined || connection.program === undefined) {
    return;
  }
  const program = await findCommandLine(connection.program);
  if (program === undefined) {
    return;
  }
  // The command line reads and writes the disk, where unsaved cases would be missed.
  if (!(await vscode.workspace.saveAll(false))) {
    void vscode.window.showWarningMessage("Nothing was recorded, because some files could not be saved.");
    return;
  }
  const args = ["covaudit", "fix", "--record", `--space=${space.name}`, ...cargoFlags()];
  const execution = new vscode.ProcessExecution(program, args, { cwd: path.dirname(space.manifest), env: { PATH: searchPath() } });
  const scope = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(space.manifest)) ?? vscode.TaskScope.Workspace;
  await vscode.tasks.executeTask(new vscode.Task({ type: "process" }, scope, `record ${space.name}`, "covaudit", execution));
}

export async function showSpaces(connection: Connection): Promise<void> {
  const space = await pick(connection.spaces);
  if (space !== undefined) {
    const { line, character } = space.location.range.start;
    await vscode.window.showTextDocument(vscode.Uri.parse(space.location.uri), { selection: new vscode.Range(line, character, line, character) });
  }
}

async function pick(spaces: readonly Space[]): Promise<Space | undefined> {
  if (spaces.length === 0) {
    void vscode.window.showInformationMessage("No space is declared here. Run `cargo covaudit init`, or use the code action on a function's name.");
  }
  if (spaces.length <= 1) {
    return spaces[0];
  }
  const items = spaces.map((space) => ({
    label: space.name,
    description: describe(space),
    detail: vscode.workspace.asRelativePath(vscode.Uri.parse(space.location.uri)),
    space,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Space" }))?.space;
}
