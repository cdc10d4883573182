/** The server's commands, and the shapes of their answers. */

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient, type Location } from "vscode-languageclient/node";

export type Progress = Record<"confirmed" | "to_review" | "stale" | "untranslated", number>;

export interface About {
  pair: { source: string; target: string; languages: [string, string] };
  progress: Progress;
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

/** A segment to work on. `select` is true for a copy of the source, which typing is to replace. */
export interface Arrival extends Location {
  select: boolean;
}

interface Answers {
  "cat.status": { pairs: About[] };
  "cat.cursor": Location[];
  "cat.next": Arrival | null;
  "cat.previous": Arrival | null;
  "cat.confirm": Arrival | null;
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

/** The editor's place. A selected segment is named by its start, since its end may be the start of the next. */
export function cursorOf({ document, selection }: vscode.TextEditor): object {
  return placeOf(document, selection.start);
}

export function placeOf(document: vscode.TextDocument, { line, character }: vscode.Position): object {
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
