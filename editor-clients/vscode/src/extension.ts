/** Starts the server, and starts it anew when its setting or the folder's trust changes. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { Popup } from "./popup";
import { findProgram } from "./program";
import { Status } from "./status";

const LANGUAGES = ["markdown", "mdx", "plaintext"]; // without an MDX extension, an .mdx file is plaintext
const REFRESH_DELAY_MS = 50;

let client: LanguageClient | undefined;
let restarts = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const outputChannel = vscode.window.createOutputChannel("cat-lsp", { log: true });
  const status = new Status();
  const popup = new Popup();
  let refreshing: NodeJS.Timeout | undefined;

  function refresh(): void {
    refreshing ??= setTimeout(() => {
      refreshing = undefined;
      void status.refresh(client);
    }, REFRESH_DELAY_MS);
  }

  const options: LanguageClientOptions = {
    documentSelector: LANGUAGES.map((language) => ({ scheme: "file", language })),
    outputChannel,
    initializationOptions: () => ({ trusted: vscode.workspace.isTrusted }),
    middleware: {
      // The server publishes, if only an empty list, whenever a pair begins, changes or ends.
      handleDiagnostics(uri, diagnostics, next) {
        next(uri, diagnostics);
        refresh();
      },
      handleWorkDoneProgress(token, progress, next) {
        next(token, progress);
        refresh();
      },
      provideCompletionItem(document, position, trigger, token, next) {
        popup.cancel();
        return next(document, position, trigger, token);
      },
    },
  };

  function restart(): Promise<void> {
    return (restarts = restarts.then(stop).then(() => start(options, refresh)));
  }

  context.subscriptions.push(
    outputChannel,
    status,
    vscode.commands.registerCommand("cat-lsp.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("cat-lsp.serverPath") && restart()),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === status.paired) {
        popup.changed(event);
      }
    }),
  );
  void restart();
}

export function deactivate(): Promise<void> {
  return restarts.then(stop);
}

async function start(options: LanguageClientOptions, stateChanged: () => void): Promise<void> {
  const found = findProgram(vscode.workspace.getConfiguration("cat-lsp").get("serverPath", "").trim());
  if ("problem" in found) {
    void explain(found.problem);
    return;
  }
  // The default working folder is the open one, whose files must not be mistaken for code or models.
  const server = { command: found.program, args: ["serve"], options: { cwd: homedir() } };
  client = new LanguageClient("cat-lsp", "cat-lsp", server, options);
  client.onDidChangeState(stateChanged);
  // The client reports its own failure. A program that never answers must not hold up the next restart.
  await Promise.race([client.start().catch(() => undefined), new Promise((done) => setTimeout(done, 10_000))]);
}

async function stop(): Promise<void> {
  const old = client;
  client = undefined;
  await old?.dispose().catch(() => undefined); // it had stopped already, or is ended by force
}

async function explain(problem: string): Promise<void> {
  if (await vscode.window.showErrorMessage(`cat-lsp: ${problem}`, "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "cat-lsp.serverPath");
  }
}
