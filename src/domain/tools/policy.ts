import type { Settings, ToolPolicy } from "../config/settings.js";
import { isText } from "../data.js";

const ALIASES = new Map([
  ["bash", "exec"],
  ["apply-patch", "apply_patch"],
  ["cron", "automations"],
]);

export const canonicalToolName = (name: string): string => {
  const lower = name.trim().toLowerCase();
  return ALIASES.get(lower) ?? lower;
};

const words = (text: string): ReadonlyArray<string> => text.split(" ");

const SESSION_TOOLS = words(
  "sessions sessions_list sessions_history sessions_search conversations_list conversations_send conversations_turn sessions_send sessions_spawn sessions_yield subagents session_status",
);

/** OpenClaw's tool groups. Of these tools Chela ships only `read_skill`; a plugin or an application may bring the others. */
const GROUPS = new Map<string, ReadonlyArray<string>>([
  ["group:runtime", words("exec process code_execution")],
  ["group:fs", words("read read_skill write edit apply_patch")],
  ["group:sessions", [...SESSION_TOOLS, "suggest_task", "dismiss_task"]],
  ["group:memory", words("memory_search memory_get")],
  ["group:web", words("web_search x_search web_fetch")],
  ["group:ui", words("browser screen theme dashboard terminal portal canvas show_widget")],
  ["group:automation", words("heartbeat_respond automations gateway plugins openclaw")],
  ["group:messaging", words("message")],
  ["group:nodes", words("nodes computer")],
  ["group:agents", words("agents_list get_goal create_goal update_goal progress_card ask_user skill_workshop")],
  ["group:media", words("view_image image_generate music_generate video_generate tts pdf")],
]);
GROUPS.set(
  "group:openclaw",
  [...GROUPS.values()]
    .flat()
    .filter((name) => !words("read write edit apply_patch exec process canvas").includes(name)),
);

const PROFILES: Record<NonNullable<ToolPolicy["profile"]>, ReadonlyArray<string>> = {
  minimal: words("session_status gateway"),
  coding: words(
    "group:fs group:runtime group:web group:sessions group:memory cron gateway get_goal create_goal update_goal progress_card ask_user skill_workshop view_image image_generate music_generate video_generate theme bundle-mcp",
  ),
  messaging: [...SESSION_TOOLS, ...words("group:messaging gateway ask_user theme bundle-mcp")],
  full: ["*"],
};

/** Not served over the network unless `gateway.tools.allow` names them. */
export const GATEWAY_DENIED = words(
  "exec spawn shell fs_write fs_delete fs_move apply_patch sessions_spawn sessions_send cron gateway nodes",
);

export interface PolicySubject {
  /** `<server>__*` stands for an MCP server's tools before they are known, and is hidden only if all of them would be. */
  readonly name: string;
  /** Nothing for a tool of the embedding application. */
  readonly pluginId: string | undefined;
  readonly optional: boolean;
}

export const wholeServer = (safeName: string): PolicySubject => ({
  name: `${safeName}__*`,
  pluginId: "bundle-mcp",
  optional: false,
});

type Matcher = (tool: PolicySubject) => boolean;

/** `*` stands for any run of characters, and case does not count. */
export const namePattern = (entry: string): RegExp =>
  new RegExp(`^${entry.replace(/[\\^$.|?+()[\]{}]/g, "\\$&").replace(/\*+/g, ".*")}$`, "is");

/** Those that a run's own list of names and patterns allows, if it has one. */
export const narrowed = <Tool extends { readonly name: string }>(
  tools: ReadonlyArray<Tool>,
  allowed: unknown,
): ReadonlyArray<Tool> => {
  if (!Array.isArray(allowed)) return tools;
  const patterns = allowed.filter(isText).map((entry) => namePattern(canonicalToolName(entry)));
  return tools.filter(({ name }) => patterns.some((pattern) => pattern.test(canonicalToolName(name))));
};

/** An entry is a tool name, a `*` pattern, a group, a plugin id or `group:plugins`, in any case. */
const matcherOf = (entries: ReadonlyArray<string>): Matcher => {
  const names = new Set(entries.map(canonicalToolName).flatMap((entry) => GROUPS.get(entry) ?? entry));
  const patterns = [...names].filter((name) => name.includes("*")).map(namePattern);
  return ({ name, pluginId }) =>
    names.has(canonicalToolName(name)) ||
    (pluginId !== undefined && (names.has("group:plugins") || names.has(pluginId.toLowerCase()))) ||
    patterns.some((pattern) => pattern.test(name) || pattern.test(canonicalToolName(name)));
};

/** Those that a group's own lists leave. */
export const leftBy = <Tool extends PolicySubject>(
  { allow = [], alsoAllow = [], deny = [] }: Omit<ToolPolicy, "profile">,
  tools: ReadonlyArray<Tool>,
): ReadonlyArray<Tool> => {
  const [allowed, denied] = [matcherOf([...allow, ...alsoAllow]), matcherOf(deny)];
  return tools.filter((tool) => !denied(tool) && (allow.length === 0 || allowed(tool)));
};

const mayNameSome = (entries: ReadonlyArray<string>, { name }: PolicySubject): boolean => {
  if (!name.endsWith("__*")) return false;
  const front = name.slice(0, -1).toLowerCase();
  return entries
    .map(canonicalToolName)
    .some((entry) => entry.startsWith(front) || (entry.includes("*") && front.startsWith(entry.split("*")[0] ?? "")));
};

/** Gives the fix for a tool that the policy hides, and nothing for one that it lets through. */
export type ToolFilter = (tool: PolicySubject) => string | undefined;

/** Every layer must let a tool through: the profile, the global lists, the agent's lists, then the gateway's. */
export const toolFilter = (settings: Settings, agent: ToolPolicy | undefined, overGateway: boolean): ToolFilter => {
  const global = settings.tools;
  const profile = agent?.profile ?? global?.profile;
  const extra = agent?.alsoAllow ?? global?.alsoAllow ?? [];
  const layers: { passes: Matcher; fix: string }[] = [];
  const allow = (list: ReadonlyArray<string> | undefined, fix: string): void => {
    const allowed = matcherOf(list ?? []);
    if (list?.length) layers.push({ passes: (tool) => allowed(tool) || mayNameSome(list, tool), fix });
  };
  const deny = (list: ReadonlyArray<string> | undefined, fix: string): void => {
    const denied = matcherOf(list ?? []);
    if (list?.length) layers.push({ passes: (tool) => !denied(tool), fix });
  };

  deny(global?.deny, "Take it out of tools.deny.");
  deny(agent?.deny, "Take it out of the agent's tools.deny.");
  allow(
    profile && [...PROFILES[profile], ...extra],
    `The "${profile}" profile leaves it out: add it to tools.alsoAllow.`,
  );
  allow(global?.allow, "Add it to tools.allow.");
  allow(agent?.allow, "Add it to the agent's tools.allow.");
  if (overGateway) {
    const lists = settings.gateway?.tools;
    const exposed = new Set(lists?.allow?.map(canonicalToolName));
    deny(lists?.deny, "Take it out of gateway.tools.deny.");
    deny(
      GATEWAY_DENIED.filter((name) => !exposed.has(canonicalToolName(name))),
      "Add it to gateway.tools.allow.",
    );
  }
  const optedIn = matcherOf([
    ...(profile === "full" ? PROFILES.full : []),
    ...[global, agent].flatMap((scope) => [...(scope?.allow ?? []), ...(scope?.alsoAllow ?? [])]),
  ]);
  layers.push({ passes: (tool) => !tool.optional || optedIn(tool), fix: "It is optional: add it to tools.alsoAllow." });

  return (tool) => layers.find((layer) => !layer.passes(tool))?.fix;
};
