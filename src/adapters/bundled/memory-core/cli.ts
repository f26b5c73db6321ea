import { stripVTControlCharacters } from "node:util";
import { listAgentIds, resolveDefaultAgentId } from "openclaw/plugin-sdk/agent-scope-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Agents } from "./agents.js";
import type { Manager } from "./manager.js";

type Registrar = Parameters<OpenClawPluginApi["registerCli"]>[0];

interface Flags {
  agent?: string;
  json?: boolean;
  verbose?: boolean;
  deep?: boolean;
  index?: boolean;
  force?: boolean;
  query?: string;
  maxResults?: string;
  minScore?: string;
}

/** A note may hold what would steer a terminal. */
const print = (...lines: string[]): void =>
  void process.stdout.write(`${stripVTControlCharacters(lines.join("\n")).replace(/[^\P{Cc}\n\t]/gu, "")}\n`);

const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const isOff = (agentId: string): string => `Memory search is turned off for ${agentId}.`;

const describe = (agentId: string, status: ReturnType<Manager["status"]>): string[] => {
  const { provider, model, vector, custom, lastSyncError } = status;
  const vectors = `${provider} (${model}), ${counted(custom.pending, "chunk")} still to embed`;
  const none = lastSyncError ? "not available" : "none. Set memory.search.provider to search by meaning too.";
  return [
    `Memory of ${agentId}`,
    `  Workspace  ${status.workspaceDir}`,
    ...status.extraPaths.map((extra) => `  Also       ${typeof extra === "string" ? extra : extra.path}`),
    `  Notes      ${counted(status.files, "file")}, ${counted(status.chunks, "chunk")}`,
    `  Vectors    ${vector.enabled ? vectors : none}`,
    ...(lastSyncError ? [`  Failure    ${lastSyncError}`] : []),
    ...status.sourceCounts.flatMap(({ issues }) => issues.map((issue) => `  Left out   ${issue}`)),
  ];
};

const numberOf = (text: string | undefined, pattern: RegExp, rule: string): number | undefined => {
  if (text !== undefined && !pattern.test(text)) throw new Error(rule);
  return text === undefined ? undefined : Number(text);
};

/** What fails here is the user's input or provider, so the host is given no line of this plugin's to point at. */
const plainly =
  <Args extends unknown[]>(action: (...args: Args) => Promise<void>) =>
  (...args: Args): Promise<void> =>
    action(...args).catch((error) => Promise.reject(Object.assign(error, { stack: undefined })));

export const commandsOf =
  (agents: Agents): Registrar =>
  ({ program, config }) => {
    const chosen = (agent: string | undefined): string[] => {
      const all = listAgentIds(config);
      const named = all.filter((id) => id === (agent?.trim().toLowerCase() ?? id));
      if (named.length === 0) throw new Error(`There is no agent "${agent}". The config has ${all.join(", ")}.`);
      return named;
    };

    const status = async ({ agent, json, deep, index }: Flags): Promise<void> => {
      const reports = [];
      for (const agentId of chosen(agent)) {
        const manager = agents.managerOf(agentId);
        if (!manager && !json) print(isOff(agentId));
        if (!manager) continue;
        await (index ? manager.sync() : manager.inspect());
        const embeddingProbe = deep || index ? await manager.probeEmbeddingAvailability() : undefined;
        reports.push({ agentId, status: manager.status(), embeddingProbe });
        if (!json)
          print(...describe(agentId, manager.status()), ...(embeddingProbe?.ok ? ["  Provider   answers"] : []));
      }
      if (json) printJson(reports);
    };

    const index = async ({ agent, force, verbose }: Flags): Promise<void> => {
      for (const agentId of chosen(agent)) {
        const manager = agents.managerOf(agentId);
        if (!manager) print(isOff(agentId));
        if (!manager) continue;
        const { embedded } = await manager.sync({ force });
        const now = manager.status();
        const done = now.vector.enabled ? `${embedded} embedded` : "full text only";
        print(`Indexed ${counted(now.files, "file")} for ${agentId}: ${counted(now.chunks, "chunk")}, ${done}.`);
        if (verbose) print(...describe(agentId, now));
        else for (const { issues } of now.sourceCounts) issues.forEach((issue) => void print(issue));
      }
    };

    const search = async (words: string[], flags: Flags): Promise<void> => {
      const query = flags.query ?? words.join(" ");
      if (!query.trim()) throw new Error('Give a query, as in: chela memory search "release date"');
      const maxResults = numberOf(flags.maxResults, /^[1-9]\d*$/, "--max-results must be a whole number above 0.");
      const minScore = numberOf(flags.minScore, /^(0?\.\d+|0|1(\.0+)?)$/, "--min-score must be from 0 to 1.");
      const [agentId = ""] = chosen(flags.agent ?? resolveDefaultAgentId(config));
      const answer = await agents.managerOf(agentId)?.find(query, { maxResults, minScore });
      if (flags.json) return printJson(answer ?? { agentId, status: "disabled" });
      if (!answer) return print(isOff(agentId));
      const hits = answer.results.map(
        (hit) => `${hit.score.toFixed(3)} ${hit.path}:${hit.startLine}-${hit.endLine}\n${hit.snippet}`,
      );
      print([...(hits.length > 0 ? hits : ["No matches."]), ...(answer.warning ? [answer.warning] : [])].join("\n\n"));
    };

    const memory = program.command("memory").description("Search and index the workspace's notes");
    memory
      .command("status")
      .description("Show what is indexed, and what is left out")
      .option("--agent <id>", "only this agent")
      .option("--deep", "also try the embedding provider")
      .option("--index", "first embed what has changed")
      .option("--json", "print JSON")
      .action(plainly(status));
    memory
      .command("index")
      .description("Embed the notes that have changed")
      .option("--agent <id>", "only this agent")
      .option("--force", "drop the stored vectors, and embed everything")
      .option("--verbose", "show the status too")
      .action(plainly(index));
    memory
      .command("search")
      .description("Search an agent's notes")
      .argument("[query...]")
      .option("--query <text>", "in place of the argument")
      .option("--agent <id>", "in place of the default agent")
      .option("--max-results <n>", "how many to show")
      .option("--min-score <n>", "the lowest score to show, from 0 to 1")
      .option("--json", "print JSON")
      .action(plainly(search));
  };
