/** Finds the server's program. Nothing here depends on the open folder, so a folder cannot choose what runs. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

const NAME = process.platform === "win32" ? "cat-lsp.exe" : "cat-lsp";
const IN_CLONE = process.platform === "win32" ? ".venv\\Scripts\\cat-lsp.exe" : ".venv/bin/cat-lsp";
const REMEDY = `Set cat-lsp.serverPath to the full path of ${IN_CLONE} in your clone of cat-lsp.`;

export type Found = { program: string } | { problem: string };

export function findProgram(setting: string): Found {
  if (setting) {
    const program = setting.replace(/^~(?=[/\\])/, homedir);
    return isRunnable(program) ? { program } : { problem: `${setting} is not the full path of a program. ${REMEDY}` };
  }
  const folders = (process.env.PATH ?? "").split(delimiter);
  const program = folders.map((folder) => join(folder, NAME)).find(isRunnable);
  return program ? { program } : { problem: `The server was not found on PATH. ${REMEDY}` };
}

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}
