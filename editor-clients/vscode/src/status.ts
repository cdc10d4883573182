/** What `cat.status` says of the active file: a status bar item, and the context key `cat-lsp.paired`. */

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

interface About {
  pair: { source: string; target: string; languages: [string, string] };
  segments: Record<"total" | "in_step" | "out_of_sync" | "untranslated" | "orphaned", number>;
  model: string | null;
  device: string | null;
}

export class Status implements vscode.Disposable {
  /** The active document, if it has a partner. */
  paired: vscode.TextDocument | undefined;
  private readonly item = vscode.window.createStatusBarItem("pair", vscode.StatusBarAlignment.Right, 101);
  private latest = 0;

  constructor() {
    this.item.name = "cat-lsp";
    this.item.command = "workbench.actions.view.problems";
  }

  async refresh(client: LanguageClient | undefined): Promise<void> {
    const turn = ++this.latest;
    const document = vscode.window.activeTextEditor?.document;
    const pairs = client?.isRunning() && document?.uri.scheme === "file" ? await pairsOf(client, document) : [];
    if (turn !== this.latest) {
      return;
    }
    this.paired = pairs.length ? document : undefined;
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

async function pairsOf(client: LanguageClient, document: vscode.TextDocument): Promise<About[]> {
  const params = { command: "cat.status", arguments: [document.uri.toString()] };
  try {
    return ((await client.sendRequest(ExecuteCommandRequest.type, params)) as { pairs: About[] }).pairs;
  } catch {
    return []; // the server is stopping
  }
}

function summary(first: About, pairs: About[]): string {
  const sum = (count: keyof About["segments"]) => pairs.reduce((total, about) => total + about.segments[count], 0);
  const [source, target] = first.pair.languages;
  const targets = pairs.length > 1 ? `${pairs.length} languages` : target;
  const stale = sum("out_of_sync") ? ` · ${sum("out_of_sync")} out of sync` : "";
  return `$(globe) ${source} → ${targets} ${sum("in_step")}/${sum("total")}${stale}`;
}

function details({ pair, segments, model, device }: About): string {
  const name = (uri: string) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
  return [
    `${name(pair.source)} → ${name(pair.target)}`,
    `${segments.in_step} in step, ${segments.out_of_sync} out of sync, ` +
      `${segments.untranslated} untranslated, ${segments.orphaned} orphaned`,
    model ? `${model} on ${device ?? "cpu"}` : "No model is loaded",
  ].join("\n");
}
