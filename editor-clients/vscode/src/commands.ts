/** The palette's commands for the active editor. */

import * as vscode from "vscode";
import { showBeside } from "./counterpart";
import type { Loop } from "./loop";
import type { Review } from "./review";
import { type About, isAt, nameOf, type Server } from "./server";

type Command = (editor: vscode.TextEditor) => Promise<unknown>;

export function editorCommands(server: Server, review: Review, loop: Loop): Record<string, Command> {
  /** Asks which, where a source has several targets. */
  async function pairOf({ document }: vscode.TextEditor): Promise<About["pair"] | undefined> {
    const items = (await server.pairsOf(document)).map(({ pair }) => ({ label: nameOf(pair.target), pair }));
    if (!items.length) {
      void vscode.window.showInformationMessage("cat-lsp: This file has no partner.");
    }
    return (items[1] ? await vscode.window.showQuickPick(items, { title: "Which translation?" }) : items[0])?.pair;
  }

  /** Gives the new file's editor. */
  async function begin({ document }: vscode.TextEditor, command: "cat.newTranslation" | "cat.newPair") {
    const uri = document.isUntitled ? await vscode.workspace.save(document.uri) : document.uri;
    const prompt = "A language or its code, such as German or zh-CN. To name this file's language too, type: en from de";
    const languages = uri && (await vscode.window.showInputBox({ title: "Into which language?", prompt }));
    if (uri && languages) {
      const workspace = vscode.workspace.getWorkspaceFolder(uri)?.uri.toString();
      const started = await server.run(command, { uri: uri.toString(), languages, workspace });
      if (started) {
        return showBeside(started, command === "cat.newPair");
      }
    }
    return undefined;
  }

  async function copySource(editor: vscode.TextEditor): Promise<void> {
    const [about] = await server.pairsOf(editor.document);
    const source = about && (await vscode.workspace.openTextDocument(vscode.Uri.parse(about.pair.source)));
    if (source && !editor.document.getText().trim()) {
      const start = new vscode.Position(0, 0);
      await editor.edit((edit) => {
        edit.replace(new vscode.Range(0, 0, editor.document.lineCount, 0), source.getText());
      });
      editor.selection = new vscode.Selection(start, start);
      editor.revealRange(editor.selection);
      await loop.first(editor);
    }
  }

  return {
    async openCounterpart(editor) {
      const pair = await pairOf(editor);
      if (pair && pair.source === pair.target) {
        void vscode.window.showInformationMessage("cat-lsp: This file holds both languages.");
      } else if (pair) {
        await showBeside(isAt(editor.document, pair.target) ? pair.source : pair.target, true);
      }
    },
    async resync(editor) {
      const pair = await pairOf(editor);
      const proposal = pair && (await server.run("cat.proposeResync", pair.target));
      if (proposal) {
        await review.open(proposal);
      }
    },
    newTranslation: (editor) => begin(editor, "cat.newTranslation"),
    async newCopy(editor) {
      const started = await begin(editor, "cat.newTranslation");
      if (started) {
        await copySource(started);
      }
    },
    newPair: (editor) => begin(editor, "cat.newPair"),
    async liveSync({ document }) {
      await server.run("cat.liveSync", document.uri.toString());
    },
  };
}
