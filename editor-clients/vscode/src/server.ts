/** The server's commands, and the shapes of their answers. */

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient, type Location } from "vscode-languageclient/node";

export interface About {
  pair: { source: string; target: string; languages: [string, string] };
  segments: Record<"total" | "in_step" | "out_of_sync" | "untranslated" | "orphaned", number>;
  model: string | null;
  device: string | null;
  live_sync: boolean;
}

export interface Proposal {
  id: string;
  edits: number;
  left: number;
  files: { uri: string; text: string }[];
}

interface Answers {
  "cat.status": { pairs: About[] };
  "cat.cursor": Location[];
  "cat.next": Location | null;
  "cat.previous": Location | null;
  "cat.liveSync": boolean;
  "cat.proposeResync": Proposal | null;
  "cat.acceptResync": null;
  "cat.newTranslation": string | null;
  "cat.newPair": string | null;
}

export class Server {
  client: LanguageClient | undefined;

  async run<Name extends keyof Answers>(command: Name, argument: unknown): Promise<Answers[Name]> {
    if (!this.client) {
      throw new Error("The cat-lsp server is not running. Run “cat-lsp: Restart Server” to see why.");
    }
    const params = { command, arguments: [argument] };
    return (await this.client.sendRequest(ExecuteCommandRequest.type, params)) as Answers[Name];
  }

  /** None while the server is not running. */
  async pairsOf(document: vscode.TextDocument | undefined): Promise<About[]> {
    const isKnown = this.client?.isRunning() && document?.uri.scheme === "file";
    return isKnown ? this.run("cat.status", document.uri.toString()).then(({ pairs }) => pairs, () => []) : [];
  }
}

export function cursorOf({ document, selection }: vscode.TextEditor): object {
  const { line, character } = selection.active;
  return { textDocument: { uri: document.uri.toString() }, position: { line, character } };
}

export function rangeOf({ range: { start, end } }: Location): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function isAt(document: vscode.TextDocument, uri: string): boolean {
  return document.uri.toString() === vscode.Uri.parse(uri).toString();
}

export function nameOf(uri: string): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
}
