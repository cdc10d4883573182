/** Finds the server's program. Nothing here depends on the open folder, so a folder cannot choose what runs. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

const [SCRIPTS, EXE] = process.platform === "win32" ? ["Scripts", ".exe"] : ["bin", ""];
const IN_CLONE = inEnvironment(".venv", "cat-lsp");
const REMEDY = `Install it, or set cat-lsp.serverPath to the full path of ${IN_CLONE} in your clone.`;

export type Found = { program: string } | { problem: string };

/** The setting, else PATH, else where the extension, pipx or uv installed it. */
export function findProgram(setting: string, environment: string): Found {
  if (setting) {
    const program = expanded(setting);
    return isRunnable(program) ? { program } : { problem: `${setting} is not the full path of a program. ${REMEDY}` };
  }
  const installed = [inEnvironment(environment, "cat-lsp"), join(homedir(), ".local", "bin", `cat-lsp${EXE}`)];
  const program = onPath("cat-lsp") ?? installed.find(isRunnable);
  return program ? { program } : { problem: `The server was not found. ${REMEDY}` };
}

export function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, name + EXE)).find(isRunnable);
}

export function inEnvironment(environment: string, name: string): string {
  return join(environment, SCRIPTS, name + EXE);
}

export function expanded(path: string): string {
  return path.trim().replace(/^~(?=[/\\])/, homedir);
}

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}
