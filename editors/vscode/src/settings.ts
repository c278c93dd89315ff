// The user's settings, in the forms that the server and the command line take.

import * as vscode from "vscode";

export interface ServerSettings {
  features: string[];
  allFeatures: boolean;
  noDefaultFeatures: boolean;
  target: string | null;
  baseline: string | null;
  inlayHints: boolean;
  codeLens: boolean;
}

export function serverPath(): string {
  return vscode.workspace.getConfiguration("covaudit").get("server.path", "").trim();
}

export function serverSettings(): ServerSettings {
  const settings = vscode.workspace.getConfiguration("covaudit");
  return {
    features: settings.get("features", []),
    allFeatures: settings.get("allFeatures", false),
    noDefaultFeatures: settings.get("noDefaultFeatures", false),
    target: settings.get<string | null>("target", null) || null,
    baseline: settings.get<string | null>("baseline", null) || null,
    inlayHints: settings.get("inlayHints", true),
    codeLens: settings.get("codeLens", true),
  };
}

/** The flags with which `cargo covaudit` sees the same tests as the server. */
export function cargoFlags(): string[] {
  const { features, allFeatures, noDefaultFeatures, target } = serverSettings();
  return [
    ...features.map((feature) => `--features=${feature}`),
    ...(allFeatures ? ["--all-features"] : []),
    ...(noDefaultFeatures ? ["--no-default-features"] : []),
    ...(target === null ? [] : [`--target=${target}`]),
  ];
}
