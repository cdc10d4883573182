/** Shows a proposed resync as a diff. Both panes are copies, and nothing is edited before "Apply". */

import * as vscode from "vscode";
import { nameOf, type Proposal, type Server } from "./server";

const SCHEME = "cat-lsp-review";

export class Review implements vscode.Disposable {
  private proposal: Proposal | undefined;
  private readonly texts = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
  });

  constructor(private readonly server: Server) {}

  async open(proposal: Proposal): Promise<void> {
    await this.discard();
    this.proposal = proposal;
    for (const file of proposal.files) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(file.uri));
      const panes = [document.getText(), file.text].map((text, index) => {
        const uri = document.uri.with({ scheme: SCHEME, query: `${proposal.id}-${index}` });
        this.texts.set(uri.toString(), text);
        return uri;
      });
      const title = `${nameOf(file.uri)}: proposed resync`;
      await vscode.commands.executeCommand("vscode.diff", ...panes, title, { preview: false });
    }
    void this.ask(proposal);
  }

  async apply(): Promise<void> {
    const proposal = this.proposal;
    await this.discard();
    if (proposal) {
      await this.server.run("cat.acceptResync", proposal.id);
    }
  }

  async discard(): Promise<void> {
    this.proposal = undefined;
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME),
    );
    this.texts.clear();
  }

  dispose(): void {
    this.provider.dispose();
  }

  private async ask(proposal: Proposal): Promise<void> {
    const edits = proposal.edits === 1 ? "this edit" : `these ${proposal.edits} edits`;
    const where = proposal.files.length > 1 ? " to both files" : "";
    const left = proposal.left ? ` ${proposal.left} more will stay marked, for you to look at.` : "";
    const question = `cat-lsp: Apply ${edits}${where}?${left}`;
    const answer = await vscode.window.showInformationMessage(question, "Apply", "Discard");
    if (answer && this.proposal === proposal) {
      await (answer === "Apply" ? this.apply() : this.discard());
    } else if (answer === "Apply") {
      // VS Code lets no extension withdraw a notification.
      void vscode.window.showInformationMessage("cat-lsp: That resync was applied or discarded already.");
    }
  }
}
