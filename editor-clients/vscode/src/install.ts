/** Installs the server into the extension's own Python environment, from a clone or wheel that the user names. */

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import * as vscode from "vscode";
import { expanded, inEnvironment, onPath } from "./program";

/** Whether it was installed. */
export async function install(environment: string, log: vscode.LogOutputChannel): Promise<boolean> {
  const typed = await vscode.window.showInputBox({
    title: "Install the cat-lsp server",
    prompt: "The full path of your clone of cat-lsp, or of its wheel. pip will download PyTorch, up to several GB.",
    placeHolder: "~/cat-lsp",
    ignoreFocusOut: true,
    validateInput: (text) => (isPackage(expanded(text)) ? undefined : "This is neither a clone nor a .whl file."),
  });
  if (!typed) {
    return false;
  }
  const from = expanded(typed);
  const constraints = join(from, "constraints.txt");
  const options = { location: vscode.ProgressLocation.Notification, title: "Installing cat-lsp", cancellable: true };
  return vscode.window.withProgress(options, async (_, token) => {
    log.show(true);
    try {
      const python = onPath("python3") ?? onPath("python");
      if (!python) {
        throw new Error("Python is not on PATH");
      }
      await run(python, ["-m", "venv", environment], log, token);
      const locked = existsSync(constraints) ? ["-c", constraints] : [];
      await run(inEnvironment(environment, "python"), ["-m", "pip", "install", ...locked, from], log, token);
      const program = inEnvironment(environment, "cat-lsp");
      void vscode.window.showInformationMessage(`cat-lsp: Installed. In a terminal, the command is ${program}`);
      return true;
    } catch (error) {
      if (!token.isCancellationRequested) {
        log.error(String(error));
        void vscode.window.showErrorMessage("cat-lsp: Not installed; see the output. It needs Python 3.11 or newer.");
      }
      return false;
    }
  });
}

function isPackage(path: string): boolean {
  return isAbsolute(path) && existsSync(path.endsWith(".whl") ? path : join(path, "cat_lsp"));
}

function run(python: string, words: string[], log: vscode.LogOutputChannel, token: vscode.CancellationToken) {
  log.info([python, ...words].join(" "));
  return new Promise<void>((done, fail) => {
    const child = spawn(python, ["-I", ...words], { cwd: homedir(), stdio: ["ignore", "pipe", "pipe"] });
    token.onCancellationRequested(() => child.kill());
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        log.info(String(chunk).trimEnd());
      });
    }
    child.on("error", fail).on("close", (status) => {
      if (status === 0) {
        done();
      } else {
        fail(new Error(`Python ended with status ${String(status)}`));
      }
    });
  });
}
