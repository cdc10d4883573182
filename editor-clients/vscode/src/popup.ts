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
    const change = contentChanges[0];
    if (!change) {
      return; // only the unsaved mark changed
    }
    this.cancel();
    const typed = reason === undefined && LETTER.test(change.text);
    if (typed && vscode.workspace.getConfiguration("cat-lsp").get("popup")) {
      this.timer = setTimeout(() => {
        const editor = vscode.window.activeTextEditor;
        // A quick fix, too, may come down to one letter, but not at the cursor.
        const after = change.range.start.translate(0, change.text.length);
        if (editor?.document === document && editor.selections.some(({ active }) => active.isEqual(after))) {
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

type Answer = vscode.CompletionList | vscode.CompletionItem[] | null | undefined;

/**
 * VS Code fills an empty answer with the words of all open files, the other language's among them. An item that fits
 * no word is never shown, and keeps them out.
 */
export function withNoForeignWords(answer: Answer, document: vscode.TextDocument, cursor: vscode.Position): Answer {
  const items = Array.isArray(answer) ? answer : answer?.items;
  const word = document.getWordRangeAtPosition(cursor);
  if (items?.length || !word?.start.isBefore(cursor)) {
    return answer;
  }
  return new vscode.CompletionList([new vscode.CompletionItem(" ")], true);
}
