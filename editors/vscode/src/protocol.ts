// What covaudit-lsp adds to the Language Server Protocol. docs/editors.md describes it.

import { type Location, NotificationType } from "vscode-languageclient/node";

export interface Space {
  name: string;
  /** Its name in the config. */
  location: Location;
  /** The path of the Cargo.toml beside that config. */
  manifest: string;
  covered: number;
  feasible: number;
  /** What is counted: "pairs", "triples" and so on. */
  unit: string;
  gateFails: boolean;
}

export interface Status {
  spaces: Space[];
}

export const statusNotification = new NotificationType<Status>("covaudit/status");

/** Takes the URI of a config and the name of a space in it. */
export const insertCasesCommand = "covaudit-lsp.insertCases";
