/**
 * Opens the suggestions while a paired file is typed in.
 *
 * VS Code turns them off in Markdown, and ignores trigger characters at the end of a word. Its own switch,
 * `editor.quickSuggestions`, is set by language, so it would reach files with no partner too.
 */

import * as vscode from "vscode";

const GRACE_MS = 15; // for VS Code's own request, which it sends when the popup is open already
const LETTER = /^\p{Script=Latin}$/u;

export class Popup {
  private timer: NodeJS.Timeout | undefined;

  /** Called for each change to the active document, if it is paired. */
  changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    if (!contentChanges[0]) {
      return; // only the unsaved mark changed
    }
    this.cancel();
    const typed = reason === undefined && LETTER.test(contentChanges[0].text);
    if (typed && vscode.workspace.getConfiguration("cat-lsp").get("popup")) {
      this.timer = setTimeout(() => {
        if (vscode.window.activeTextEditor?.document === document) {
          // `auto` keeps "Loading..." and "No suggestions." from showing.
          void vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
        }
      }, GRACE_MS);
    }
  }

  cancel(): void {
    clearTimeout(this.timer);
  }
}
