/**
 * Keeps Go to Definition, Go to References and the code actions out of the menus of a file that has no partner.
 *
 * VS Code shows them wherever a provider is registered, so these providers are registered for paired files alone.
 */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { About, Server } from "./server";

export class Menus {
  private readonly paired = new Set<string>();
  private registered: { capabilities: object; paths: string } | undefined;

  constructor(private readonly server: Server) {}

  /** Takes in the pairs that a document is in now. */
  update(document: vscode.TextDocument | undefined, pairs: About[]): void {
    if (document?.uri.scheme === "file" && !pairs.length) {
      this.paired.delete(document.uri.fsPath);
    }
    for (const uri of pairs.flatMap(({ pair }) => [pair.source, pair.target])) {
      this.paired.add(vscode.Uri.parse(uri).fsPath);
    }
    const client = this.server.client;
    const capabilities = client?.isRunning() ? client.initializeResult?.capabilities : undefined;
    const paths = [...this.paired].join("\n");
    // Each start of the server has new capabilities, and registers its providers for all files.
    if (client && capabilities && (capabilities !== this.registered?.capabilities || paths !== this.registered.paths)) {
      this.registered = { capabilities, paths };
      register(client, [...this.paired]);
    }
  }
}

function register(client: LanguageClient, paths: string[]): void {
  // A pattern that is the path itself matches, whatever signs the path has.
  const documentSelector = paths.map((pattern) => ({ scheme: "file", pattern }));
  const actions = client.initializeResult?.capabilities.codeActionProvider;
  for (const [feature, options] of [
    [client.getFeature("textDocument/definition"), {}],
    [client.getFeature("textDocument/references"), {}],
    [client.getFeature("textDocument/codeAction"), typeof actions === "object" ? actions : {}],
  ] as const) {
    feature.clear();
    feature.register({ id: "paired", registerOptions: { ...options, documentSelector } });
  }
}
