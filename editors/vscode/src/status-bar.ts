// The figure in the status bar. It is hidden where there is no space.

import * as vscode from "vscode";
import type { Space } from "./protocol";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("coverage", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "covaudit";
    this.item.command = "covaudit.showSpaces";
  }

  show(spaces: readonly Space[]): void {
    const [first] = spaces;
    if (first === undefined) {
      this.item.hide();
      return;
    }
    const covered = spaces.reduce((sum, space) => sum + space.covered, 0);
    const feasible = spaces.reduce((sum, space) => sum + space.feasible, 0);
    const unit = spaces.every((space) => space.unit === first.unit) ? first.unit : "interactions";
    const gateFails = spaces.some((space) => space.gateFails);
    this.item.text = `$(${covered === feasible ? "pass" : "beaker"}) ${covered}/${feasible} ${unit}`;
    this.item.tooltip = spaces.map((space) => `${space.name}: ${describe(space)}`).join("\n");
    this.item.backgroundColor = gateFails ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

export function describe(space: Space): string {
  return `${space.covered} of ${space.feasible} ${space.unit}${space.gateFails ? ", fails the gate" : ""}`;
}
