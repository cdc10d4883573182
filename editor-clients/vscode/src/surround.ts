/**
 * Makes a bracket, a quote or an asterisk replace the selected copy of the source, as any other key does.
 *
 * VS Code wraps a selection in such a sign and its partner. Only a setting turns that off, key bindings depend on the
 * keyboard's layout, and the `type` command may be another extension's. So the copy and the partner are deleted after.
 */

import * as vscode from "vscode";

type Change = vscode.TextDocumentContentChangeEvent;

/** A selected copy, and where the text is that the user did not type: the copy and the closing signs behind it. */
interface Copy {
  editor: vscode.TextEditor;
  text: string;
  origin: number;
  start: number;
  end: number;
  isWrapped: boolean;
}

const DEAD_KEYS = ["`", "'", '"', "~"];

export class Surround implements vscode.Disposable {
  private copy: Copy | undefined;
  private readonly listener = vscode.workspace.onDidChangeTextDocument((event) => {
    this.changed(event);
  });

  /** Called when a copy is selected for typing over. */
  watch(editor: vscode.TextEditor, range: vscode.Range): void {
    const { document } = editor;
    const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
    this.copy = { editor, text: document.getText(range), origin: start, start, end, isWrapped: false };
  }

  dispose(): void {
    this.listener.dispose();
  }

  private changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    if (this.copy?.editor.document !== document || !contentChanges.length) {
      return;
    }
    const copy = (this.copy = reason === undefined ? after(this.copy, contentChanges) : undefined);
    if (copy?.isWrapped) {
      const stray = new vscode.Range(document.positionAt(copy.start), document.positionAt(copy.end));
      // VS Code refuses this if another key came first. That key's change then leads here again.
      void copy.editor.edit(
        (edit) => {
          edit.delete(stray);
        },
        { undoStopBefore: false, undoStopAfter: false },
      );
    }
  }
}

/** The copy after one edit, or nothing once there is no more to watch for. */
function after(copy: Copy, changes: readonly Change[]): Copy | undefined {
  const [change, second] = [...changes].sort((a, b) => a.rangeOffset - b.rangeOffset);
  const { start, end, text, origin } = copy;
  if (!change || second) {
    const wraps = changes.length === 2 && isSignAt(change, start) && isSignAt(second, start + text.length);
    return wraps && start < end ? { ...copy, start: start + 1, end: end + 2, isWrapped: true } : undefined;
  }
  // A dead key first replaces the selection. VS Code then writes the copy and the closing sign behind it.
  if (start === end && change.rangeOffset === origin + 1 && DEAD_KEYS.some((sign) => change.text === text + sign)) {
    return { ...copy, start: origin + 1, end: origin + 1 + change.text.length, isWrapped: true };
  }
  const replacedUntil = change.rangeOffset + change.rangeLength;
  const overwritesCopy = change.rangeOffset === start && change.rangeLength === text.length;
  if (replacedUntil > start && !overwritesCopy) {
    return undefined;
  }
  const shift = change.text.length - change.rangeLength;
  const moved = { ...copy, start: Math.max(start, replacedUntil) + shift, end: end + shift };
  return moved.start < moved.end || (!copy.isWrapped && moved.end === origin + 1) ? moved : undefined;
}

function isSignAt(change: Change | undefined, offset: number): boolean {
  return change?.rangeOffset === offset && change.rangeLength === 0 && change.text.length === 1;
}
