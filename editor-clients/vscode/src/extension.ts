/** Starts the server, and starts it anew when its setting or the folder's trust changes. */

import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { editorCommands } from "./commands";
import { Counterpart } from "./counterpart";
import { Ghost } from "./ghost";
import { install } from "./install";
import { Loop } from "./loop";
import { Menus } from "./menus";
import { Popup, withNoForeignWords } from "./popup";
import { findProgram } from "./program";
import { Review } from "./review";
import { Server } from "./server";
import { Status } from "./status";
import { Surround } from "./surround";

// By name, since the language of a .po or .srt file depends on the other extensions that are installed.
const FILES = "**/*.{md,MD,markdown,mdx,txt,TXT,text,po,xlf,xliff,json,srt,SRT}";
const REFRESH_DELAY_MS = 50;

const server = new Server();
let restarts = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const outputChannel = vscode.window.createOutputChannel("cat-lsp", { log: true });
  const environment = join(context.globalStorageUri.fsPath, "server");
  const status = new Status(server, new Menus(server));
  const counterpart = new Counterpart(server);
  const review = new Review(server);
  const popup = new Popup();
  const ghost = new Ghost();
  const surround = new Surround();
  const loop = new Loop(server, ghost, surround);

  const follow = soon(() => {
    const editor = vscode.window.activeTextEditor;
    return counterpart.follow(editor?.document === status.paired ? editor : undefined);
  });
  const refresh = soon(() => status.refresh().then(follow));

  const options: LanguageClientOptions = {
    documentSelector: [{ scheme: "file", pattern: FILES }],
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
        if (progress.kind === "end") {
          ghost.askAgain(); // a model may have loaded
        }
        refresh();
      },
      async provideCompletionItem(document, position, trigger, token, next) {
        popup.cancel();
        const answer = await next(document, position, trigger, token);
        return document === status.paired ? withNoForeignWords(answer, document, position) : answer;
      },
      provideInlineCompletionItems(document, position, trigger, token, next) {
        const wanted = vscode.workspace.getConfiguration("cat-lsp").get("ghostText");
        return wanted ? ghost.items(document, position, async (at) => next(document, at, trigger, token)) : undefined;
      },
    },
  };

  function restart(): Promise<void> {
    return (restarts = restarts.then(stop).then(() => start(options, environment, refresh)));
  }

  async function installServer(): Promise<void> {
    if (await install(environment, outputChannel)) {
      const settings = vscode.workspace.getConfiguration("cat-lsp");
      const isWrong = "problem" in findProgram(settings.get("serverPath", ""), environment);
      await (isWrong ? settings.update("serverPath", undefined, true) : restart());
    }
  }

  for (const [name, command] of Object.entries(editorCommands(server, review, loop))) {
    const onActiveEditor = async () => {
      const editor = vscode.window.activeTextEditor;
      await restarts;
      await (editor ? command(editor) : vscode.window.showInformationMessage("cat-lsp: Open a file first."));
      refresh();
    };
    context.subscriptions.push(vscode.commands.registerCommand(`cat-lsp.${name}`, onActiveEditor));
  }
  for (const step of ["confirm", "next", "previous"] as const) {
    const go = async () => {
      const editor = vscode.window.activeTextEditor;
      if (editor) {
        await loop.go(editor, `cat.${step}`);
        refresh();
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`cat-lsp.${step}`, go));
  }
  context.subscriptions.push(
    outputChannel,
    status,
    counterpart,
    review,
    ghost,
    surround,
    vscode.commands.registerCommand("cat-lsp.replaceCopy", () => ghost.replaceCopy("sentence")),
    vscode.commands.registerCommand("cat-lsp.replaceCopyByWord", () => ghost.replaceCopy("word")),
    vscode.commands.registerCommand("cat-lsp.applyResync", () => review.apply()),
    vscode.commands.registerCommand("cat-lsp.discardResync", () => review.discard()),
    vscode.commands.registerCommand("cat-lsp.install", installServer),
    vscode.commands.registerCommand("cat-lsp.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("cat-lsp.serverPath") && restart()),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.window.onDidChangeVisibleTextEditors(follow),
    vscode.window.onDidChangeTextEditorSelection(follow),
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

/** Runs the work once for all the calls that come close together. */
function soon(work: () => Promise<void>): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      void work();
    }, REFRESH_DELAY_MS);
  };
}

async function start(options: LanguageClientOptions, environment: string, stateChanged: () => void): Promise<void> {
  const found = findProgram(vscode.workspace.getConfiguration("cat-lsp").get("serverPath", "").trim(), environment);
  await vscode.commands.executeCommand("setContext", "cat-lsp.found", "program" in found);
  if ("problem" in found) {
    void explain(found.problem);
    return;
  }
  // The default working folder is the open one, whose files must not be mistaken for code or models.
  const program = { command: found.program, args: ["serve"], options: { cwd: homedir() } };
  const client = (server.client = new LanguageClient("cat-lsp", "cat-lsp", program, options));
  client.onDidChangeState(stateChanged);
  // The client reports its own failure. A program that never answers must not hold up the next restart.
  await Promise.race([client.start().catch(() => undefined), new Promise((done) => setTimeout(done, 10_000))]);
}

async function stop(): Promise<void> {
  const old = server.client;
  server.client = undefined;
  await old?.dispose().catch(() => undefined); // it had stopped already, or is ended by force
}

async function explain(problem: string): Promise<void> {
  // Not the walkthrough: the first time that it is asked for, VS Code may show its own instead.
  const howTo = vscode.Uri.file(join(__dirname, "..", "walkthrough", "server.md"));
  const remedies: Record<string, [string, ...unknown[]] | undefined> = {
    "Install…": ["cat-lsp.install"],
    "Show How": ["markdown.showPreview", howTo],
    "Open Setting": ["workbench.action.openSettings", "cat-lsp.serverPath"],
  };
  const chosen = await vscode.window.showErrorMessage(`cat-lsp: ${problem}`, ...Object.keys(remedies));
  const remedy = remedies[chosen ?? ""];
  if (remedy) {
    await vscode.commands.executeCommand(...remedy);
  }
}
