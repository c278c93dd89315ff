// The server's process and what it last reported. At most one runs at a time.

import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { findServer, serverEnvironment } from "./programs";
import { type Space, statusNotification } from "./protocol";
import { serverSettings } from "./settings";
import { StatusBar } from "./status-bar";

export class Connection {
  spaces: readonly Space[] = [];
  /** The server's program, once it has been found. */
  program: string | undefined;

  private readonly statusBar = new StatusBar();
  private readonly log = vscode.window.createOutputChannel("covaudit", { log: true });
  private client: LanguageClient | undefined;
  private lastTransition: Promise<void> = Promise.resolve();

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stop();
      await this.start();
    });
  }

  async close(): Promise<void> {
    await this.inTurn(() => this.stop());
    this.statusBar.dispose();
    this.log.dispose();
  }

  private inTurn(transition: () => Promise<void>): Promise<void> {
    this.lastTransition = this.lastTransition.then(transition).catch((error: unknown) => {
      this.log.error(String(error));
    });
    return this.lastTransition;
  }

  private async start(): Promise<void> {
    this.program = await findServer();
    if (this.program === undefined) {
      return;
    }
    this.client = new LanguageClient(
      "covaudit",
      "covaudit",
      { command: this.program, options: { env: await serverEnvironment() } },
      {
        // By name, since TOML is no language to VS Code until another extension makes it one.
        documentSelector: [
          { scheme: "file", language: "rust" },
          { scheme: "file", pattern: "**/{covaudit,Cargo}.toml" },
        ],
        initializationOptions: { ...serverSettings(), status: true },
        diagnosticCollectionName: "covaudit",
        outputChannel: this.log,
      },
    );
    this.client.onNotification(statusNotification, ({ spaces }) => {
      this.report(spaces);
    });
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        this.report([]);
      }
    });
    await this.client.start();
  }

  private async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that has crashed or hangs must not stand in the way of the next one.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  private report(spaces: readonly Space[]): void {
    this.spaces = spaces;
    this.statusBar.show(spaces);
  }
}
