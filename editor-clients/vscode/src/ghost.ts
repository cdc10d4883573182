/**
 * Ghost text for a selected copy of the source.
 *
 * VS Code draws only ghost text that adds to a line, so it hides the server's item, which replaces the copy. Here the
 * sentence is shown after the copy instead, and taking it replaces the copy in one edit.
 */

import * as vscode from "vscode";

type Answer = vscode.InlineCompletionList | vscode.InlineCompletionItem[] | null | undefined;

/** A sentence that is offered in place of a copy. */
interface Offer {
  document: vscode.TextDocument;
  version: number;
  copy: vscode.Range;
  text: string;
}

const GAP = " ";
const FIRST_WORD = /^\s*\S[^\s，。、；：]*/;

export class Ghost implements vscode.Disposable {
  /** Settles once the copy that is being replaced is gone. */
  replacing: Thenable<unknown> = Promise.resolve();
  private offer: Offer | undefined;
  private asked: { editor: vscode.TextEditor; selection: vscode.Selection; version: number } | undefined;
  private readonly listener = vscode.workspace.onDidChangeTextDocument((event) => {
    this.changed(event);
  });

  /** Has VS Code ask for ghost text at the editor's selection. */
  async ask(editor: vscode.TextEditor): Promise<void> {
    this.asked = { editor, selection: editor.selection, version: editor.document.version };
    if (vscode.workspace.getConfiguration("cat-lsp").get("ghostText")) {
      await vscode.commands.executeCommand("hideSuggestWidget");
      void vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
    }
  }

  /** Asks once more, if the user still waits where it was last asked. */
  askAgain(): void {
    const editor = vscode.window.activeTextEditor;
    const asked = this.asked;
    if (editor && asked?.editor === editor && asked.version === editor.document.version) {
      if (asked.selection.isEqual(editor.selection)) {
        void this.ask(editor);
      }
    }
  }

  /** What VS Code is to show at the cursor. `request` asks the server. */
  async items(
    document: vscode.TextDocument,
    cursor: vscode.Position,
    request: (at: vscode.Position) => Promise<Answer>,
  ): Promise<Answer> {
    const atCursor = (text: string) => [new vscode.InlineCompletionItem(text, new vscode.Range(cursor, cursor))];
    const rest = this.rest(document, cursor);
    if (rest) {
      return atCursor(rest);
    }
    this.hold(undefined);
    const editor = vscode.window.activeTextEditor;
    if (editor?.document !== document || editor.selection.isEmpty) {
      return request(cursor);
    }
    const { selection } = editor;
    const { version } = document;
    const answer = await request(selection.start);
    const [item] = (Array.isArray(answer) ? answer : answer?.items) ?? [];
    const fits = item?.range?.isEqual(selection) && selection.isEqual(editor.selection) && cursor.isEqual(selection.end);
    if (!fits || typeof item?.insertText !== "string") {
      return undefined;
    }
    this.hold({ document, version, copy: selection, text: item.insertText });
    return atCursor(GAP + item.insertText);
  }

  /** Puts the offered sentence, or its first word, in the place of the selected copy. */
  async replaceCopy(by: "sentence" | "word"): Promise<void> {
    const offer = this.offer;
    if (offer && offer.version === offer.document.version) {
      const word = FIRST_WORD.exec(offer.text)?.[0];
      await this.replace(offer, offer.copy, by === "word" && word ? word : offer.text);
    }
  }

  dispose(): void {
    this.listener.dispose();
  }

  /** What is left of the offer, where its beginning has been taken or typed over the copy. */
  private rest(document: vscode.TextDocument, cursor: vscode.Position): string {
    const offer = this.offer;
    if (offer?.document !== document || offer.version === document.version || !cursor.isAfter(offer.copy.start)) {
      return "";
    }
    const written = document.getText(new vscode.Range(offer.copy.start, cursor));
    const following = document.getText(new vscode.Range(cursor, document.lineAt(cursor).range.end));
    const rest = offer.text.startsWith(written) ? offer.text.slice(written.length) : "";
    return following.startsWith(rest) ? "" : rest;
  }

  /** VS Code's own ways to accept, such as its toolbar, write after the copy. The copy then has to go. */
  private changed({ document, contentChanges: [change] }: vscode.TextDocumentChangeEvent): void {
    const offer = this.offer;
    if (!change || offer?.document !== document || offer.version + 1 !== document.version) {
      return;
    }
    void vscode.commands.executeCommand("setContext", "cat-lsp.overCopy", false);
    const isAppended = change.range.isEmpty && change.range.start.isEqual(offer.copy.end);
    if (isAppended && (GAP + offer.text).startsWith(change.text)) {
      const end = document.positionAt(change.rangeOffset + change.text.length);
      void this.replace(offer, offer.copy.with({ end }), change.text.slice(GAP.length));
    }
  }

  private hold(offer: Offer | undefined): void {
    if (offer ?? this.offer) {
      void vscode.commands.executeCommand("setContext", "cat-lsp.overCopy", offer !== undefined);
    }
    this.offer = offer;
  }

  /** A snippet, unlike an edit, leaves the cursor after its text with nothing selected. */
  private async replace(offer: Offer, range: vscode.Range, text: string): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document === offer.document) {
      const options = { undoStopBefore: true, undoStopAfter: true, keepWhitespace: true };
      this.replacing = editor.insertSnippet(new vscode.SnippetString().appendText(text), range, options);
      if ((await this.replacing) && text !== offer.text) {
        await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
      }
    }
  }
}
