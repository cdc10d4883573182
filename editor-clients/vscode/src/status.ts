/** What `cat.status` says of the active file: a status bar item, and the context key `cat-lsp.paired`. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Menus } from "./menus";
import { type About, nameOf, type Progress, type Server } from "./server";

const COUNTS: [keyof Progress, string][] = [
  ["confirmed", "confirmed"],
  ["to_review", "to review"],
  ["stale", "stale"],
  ["untranslated", "untranslated"],
];

export class Status implements vscode.Disposable {
  /** The active document, if it has a partner. */
  paired: vscode.TextDocument | undefined;
  private readonly item = vscode.window.createStatusBarItem("pair", vscode.StatusBarAlignment.Right, 101);
  private latest = 0;

  constructor(
    private readonly server: Server,
    private readonly menus: Menus,
  ) {
    this.item.name = "cat-lsp";
    this.item.command = "workbench.actions.view.problems";
  }

  async refresh(): Promise<void> {
    const turn = ++this.latest;
    const document = vscode.window.activeTextEditor?.document;
    this.menus.update(undefined, []); // at once, as a server that has just started is slow to answer
    const pairs = await this.server.pairsOf(document);
    if (turn !== this.latest) {
      return;
    }
    this.paired = pairs.length ? document : undefined;
    this.menus.update(document, pairs);
    await vscode.commands.executeCommand("setContext", "cat-lsp.paired", pairs.length > 0);
    if (pairs[0]) {
      this.item.text = summary(pairs[0], pairs);
      this.item.tooltip = pairs.map(details).join("\n\n");
      this.item.show();
    } else {
      this.item.hide();
    }
  }

  dispose(): void {
    this.item.dispose();
  }
}

/** The item's text. Of the work that is left, it has only the counts that are not zero. */
function summary(first: About, pairs: About[]): string {
  const sum = (count: keyof Progress) => pairs.reduce((total, about) => total + about.progress[count], 0);
  const [source, target] = first.pair.languages;
  const targets = pairs.length > 1 ? `${pairs.length} languages` : target;
  const shown = COUNTS.filter(([count]) => count === "confirmed" || sum(count));
  const counts = shown.map(([count, label]) => `${sum(count)} ${label}`).join(" · ");
  const live = pairs.some((about) => about.live_sync) ? " · $(sync) live" : "";
  const model = first.model ? ` · ${basename(first.model)}, ${first.device?.split(" ")[0] ?? "cpu"}` : "";
  return `$(globe) ${source} → ${targets} ${counts}${live}${model}`;
}

function details({ pair, progress, model, device }: About): string {
  return [
    `${nameOf(pair.source)} → ${nameOf(pair.target)}`,
    COUNTS.map(([count, label]) => `${progress[count]} ${label}`).join(", "),
    model ? `${model} on ${device ?? "cpu"}` : "No model is loaded",
  ].join("\n");
}
