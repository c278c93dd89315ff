// Connects VS Code to covaudit-lsp. Everything that knows about coverage is in the server.

import * as vscode from "vscode";
import { insertCases, recordCases, showSpaces } from "./commands";
import { Connection } from "./connection";

let active: Connection | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const connection = new Connection();
  active = connection;
  context.subscriptions.push(
    vscode.commands.registerCommand("covaudit.insertCases", () => insertCases(connection)),
    vscode.commands.registerCommand("covaudit.recordCases", () => recordCases(connection)),
    vscode.commands.registerCommand("covaudit.showSpaces", () => showSpaces(connection)),
    vscode.commands.registerCommand("covaudit.restart", () => connection.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("covaudit")) {
        await connection.restart();
      }
    }),
  );
  await connection.restart();
}

export async function deactivate(): Promise<void> {
  await active?.close();
}
