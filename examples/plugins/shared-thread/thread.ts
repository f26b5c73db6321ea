import type { AnyAgentTool } from "openclaw/plugin-sdk/agent-harness";

/**
 * Stands in for an agent server's thread, and needs no model. Like a real one, it is told its instructions and its tools
 * once, when it starts. It understands `instructions`, `tools`, `log` and `call <tool> [<JSON>]`.
 */
export class Thread {
  private readonly log: string[] = [];

  constructor(
    private readonly instructions: string[],
    readonly toolNames: string[],
  ) {}

  async answer(sender: string, prompt: string, tools: AnyAgentTool[], signal: AbortSignal): Promise<string> {
    const [, word, name, json] = /^(\S*)\s*(\S*)\s*(.*)$/s.exec(prompt.trim()) ?? [];
    if (word === "log") return this.log.join("\n") || "Nothing has been said.";
    this.log.push(`${sender}: ${prompt}`);
    if (word === "instructions") return this.instructions.join("\n") || "There are none.";
    if (word === "tools") return this.toolNames.join(", ") || "There are none.";
    if (word !== "call") return `Noted, as message ${this.log.length} of this thread.`;
    const tool = tools.find((other) => other.name === name);
    if (!tool) return `There is no tool ${name}.`;
    const { content } = await tool.execute(crypto.randomUUID(), JSON.parse(json || "{}"), signal);
    return content.map((block) => (block.type === "text" ? block.text : "(an image)")).join("\n");
  }
}
