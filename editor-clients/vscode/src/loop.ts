/** The translator's loop: confirms a segment, and goes to one that has work left. */

import * as vscode from "vscode";
import type { Ghost } from "./ghost";
import { type Arrival, cursorOf, placeOf, rangeOf, type Server } from "./server";
import type { Surround } from "./surround";

type Step = "cat.confirm" | "cat.next" | "cat.previous";

export class Loop {
  constructor(
    private readonly server: Server,
    private readonly ghost: Ghost,
    private readonly surround: Surround,
  ) {}

  /**
   * Goes on from the cursor, or says that nothing is left.
   *
   * Call it with no `await` after the key: on a busy machine, the keys that follow arrive in the same batch.
   */
  async go(editor: vscode.TextEditor, step: Step): Promise<void> {
    if (await this.ask(editor, step, cursorOf(editor))) {
      return;
    }
    const pairs = await this.server.pairsOf(editor.document);
    // The server has said why it confirms nothing in a file that is not in exactly one pair.
    if (step !== "cat.confirm" || pairs.length === 1) {
      const news = pairs.length ? "Nothing is left to translate or review." : "This file has no partner.";
      void vscode.window.showInformationMessage(`cat-lsp: ${news}`);
    }
  }

  /** Goes to the first segment, which is the next from the document's end. */
  async first(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    await this.ask(editor, "cat.next", placeOf(document, document.lineAt(document.lineCount - 1).range.end));
  }

  /** Whether a segment was found. The cursor goes there unless the user has typed or moved in the meantime. */
  private async ask(editor: vscode.TextEditor, step: Step, place: object): Promise<boolean> {
    const moves: vscode.TextEditorSelectionChangeEvent[] = [];
    const watch = vscode.window.onDidChangeTextEditorSelection((event) => moves.push(event));
    try {
      await this.ghost.replacing; // Tab and Ctrl+Enter come in quick succession
      const before = surroundings(editor);
      const found = await this.server.run(step, place);
      if (!found) {
        return false;
      }
      await hearFromWindow();
      if (moves.some(isByHand) || vscode.window.activeTextEditor !== editor || surroundings(editor) !== before) {
        return true;
      }
      await this.arrive(editor, found);
      return true;
    } finally {
      watch.dispose();
    }
  }

  private async arrive(editor: vscode.TextEditor, arrival: Arrival): Promise<void> {
    const range = rangeOf(arrival);
    if (arrival.select) {
      this.surround.watch(editor, range);
    }
    editor.selection = new vscode.Selection(range.start, arrival.select ? range.end : range.start);
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    if (arrival.select || range.isEmpty) {
      await this.ghost.ask(editor);
    }
  }
}

/** A round trip to the window, after which the extension has heard of every key that was pressed before it. */
async function hearFromWindow(): Promise<void> {
  await vscode.commands.executeCommand("noop");
}

/** The cursor's column and its line's text. These outlast the server's own edits, such as a fuzzy flag's removal. */
function surroundings({ document, selection: { active } }: vscode.TextEditor): string {
  return `${active.character}:${document.lineAt(active).text}`;
}

function isByHand({ kind }: vscode.TextEditorSelectionChangeEvent): boolean {
  return kind === vscode.TextEditorSelectionChangeKind.Keyboard || kind === vscode.TextEditorSelectionChangeKind.Mouse;
}
