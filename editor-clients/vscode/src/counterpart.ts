/** Highlights the counterpart of the sentence under the cursor wherever it shows, and scrolls it into view. */

import * as vscode from "vscode";
import { cursorOf, isAt, rangeOf, type Server } from "./server";

export class Counterpart implements vscode.Disposable {
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  private latest = 0;

  constructor(private readonly server: Server) {}

  /** `editor` is the active one, if it is paired. Live sync, too, needs to hear where its cursor is. */
  async follow(editor: vscode.TextEditor | undefined): Promise<void> {
    const turn = ++this.latest;
    const found = editor ? await this.server.run("cat.cursor", cursorOf(editor)).catch(() => []) : [];
    const wanted = vscode.workspace.getConfiguration("cat-lsp").get("highlightCounterpart");
    for (const other of turn === this.latest ? vscode.window.visibleTextEditors : []) {
      const isOther = wanted && other.document !== editor?.document;
      const ranges = found.filter(({ uri }) => isOther && isAt(other.document, uri)).map(rangeOf);
      other.setDecorations(this.highlight, ranges);
      if (ranges[0]) {
        other.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      }
    }
  }

  dispose(): void {
    this.highlight.dispose();
  }
}

export async function showBeside(uri: string, preserveFocus: boolean): Promise<vscode.TextEditor> {
  const showing = vscode.window.visibleTextEditors.find(({ document }) => isAt(document, uri));
  const viewColumn = showing?.viewColumn ?? vscode.ViewColumn.Beside;
  return vscode.window.showTextDocument(vscode.Uri.parse(uri), { viewColumn, preserveFocus, preview: false });
}
