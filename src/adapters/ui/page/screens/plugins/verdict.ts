import type { ResultOf } from "chela/rpc";
import type { Diagnostic } from "../../../../../domain/diagnostics/diagnostic.js";
import { counted } from "../../../../../domain/text.js";
import type { Tone } from "../../parts/states.js";
import type { Accounts } from "./accounts.js";

export type Plugin = ResultOf<"plugins.list">["plugins"][number];

/** In the order in which they are listed. */
export const GROUPS = {
  problems: "With problems",
  running: "Running",
  waiting: "Waiting",
  disabled: "Disabled",
} as const;

/** Why a plugin does something, or nothing. */
export interface Verdict {
  readonly group: keyof typeof GROUPS;
  readonly tone: Tone;
  /** A word or two. */
  readonly state: string;
  readonly why: string;
  readonly fix?: string;
  /** The diagnostic that `why` tells of. */
  readonly cause?: Diagnostic;
}

const BAD_CONFIG = ["plugin_config_invalid", "config_invalid", "secret_unresolved"];

/** It runs here all the same. */
const isAdvice = ({ code }: Diagnostic): boolean => code === "plugin_not_portable";

export const worstFirst = (diagnostics: ReadonlyArray<Diagnostic>): ReadonlyArray<Diagnostic> => {
  const rank = (one: Diagnostic): number => (one.level === "error" ? 0 : isAdvice(one) ? 2 : 1);
  return diagnostics.toSorted((a, b) => rank(a) - rank(b));
};

/** It is on by default, and was refused something that only a plugin which the config names may register. */
export const wantsNaming = ({ id, enabled }: Plugin, diagnostics: ReadonlyArray<Diagnostic>): boolean =>
  enabled && diagnostics.some(({ code, fix }) => code === "registration_not_granted" && fix.includes(`${id}.enabled`));

/** The first rule that applies decides. */
export const verdictOn = (plugin: Plugin, diagnostics: ReadonlyArray<Diagnostic>, accounts: Accounts): Verdict => {
  const { active, hasContent, waitsFor, idleChannels, lacksTools, unchosenEngines } = plugin.activity;
  const faults = worstFirst(diagnostics).filter((one) => !isAdvice(one));
  const problem = (tone: Tone, state: string, why: string, fix?: string): Verdict => ({
    group: "problems",
    tone,
    state,
    why,
    fix,
  });
  const waiting = (state: string, why: string, fix: string): Verdict => ({
    group: "waiting",
    tone: "info",
    state,
    why,
    fix,
  });

  if (plugin.status === "disabled") {
    const why = `It is off, because ${plugin.activationReason.replace(/^bundled/, "it is bundled")}.`;
    return { group: "disabled", tone: "plain", state: "Disabled", why, fix: plugin.activationFix };
  }
  if (plugin.status === "error") {
    const cause = faults.find(({ message }) => message === plugin.error) ?? faults[0];
    const state = BAD_CONFIG.includes(cause?.code ?? "") ? "Bad config" : "Failed to load";
    const why = (cause?.message ?? plugin.error ?? "").replaceAll(`plugins.entries.${plugin.id}.config.`, "");
    return { ...problem("bad", state, why, cause?.fix), cause };
  }
  const [cause] = faults;
  if (cause) {
    const state = waitsFor ? "Not loaded" : active > 0 || hasContent ? "Needs attention" : "Does nothing";
    return { ...problem(cause.level === "error" ? "bad" : "warn", state, cause.message, cause.fix), cause };
  }
  if (waitsFor?.length)
    return waiting("Waiting", `It loads when ${waitsFor.join(", or when ")}.`, "Reload it to load it now.");
  if (waitsFor && plugin.cliCommands.length > 0) {
    return waiting(
      "Waiting",
      "It loads in the command line, for a command of its own.",
      `Run "chela ${plugin.cliCommands[0]}".`,
    );
  }
  if (waitsFor && !hasContent) {
    const why = "Its manifest says not to load it at start-up, and names nothing that would load it later.";
    return problem(
      "warn",
      "Never loads",
      why,
      "Reload it to load it now, or set activation.onStartup to true in its manifest.",
    );
  }
  const channels = (plugin.channelIds ?? []).filter((id) => accounts.has(id));
  const inUse = channels
    .flatMap((id) => accounts.get(id) ?? [])
    .filter(({ state }) => state !== "disabled" && state !== "unconfigured");
  const down = inUse.find(({ badge: [tone] }) => tone !== "good");
  if (down) {
    const why = `${down.title}: ${down.error ?? down.badge[1].toLowerCase()}`;
    const fix = `Check channels.${down.channel} in the config. The Channels screen starts and probes its accounts.`;
    return problem(down.error ? "bad" : "warn", "Channel is down", why, fix);
  }
  const unused = idleChannels ?? (inUse.length === 0 ? channels : []);
  if (unused.length > 0) {
    const why = `The channel ${unused.join(" or ")} is off or not configured.`;
    return waiting("Channel is off", why, `Set it up with "chela channels add --channel ${unused[0]}".`);
  }
  if (unchosenEngines) {
    const why = "Its context engine is not used, because the config does not choose it.";
    return problem("warn", "Not in its slot", why, `Set plugins.slots.contextEngine to "${unchosenEngines[0]}".`);
  }
  const fix = "Look at its settings and the gateway's log: many plugins do nothing until configured.";
  if (active === 0 && !hasContent) return problem("warn", "Does nothing", "It loaded, and registered nothing.", fix);
  if (lacksTools) return problem("warn", "Gives no tools", "Its manifest names tools, and it registered none.", fix);
  const why =
    active > 0
      ? `It has ${counted(active, "registration")} in use.`
      : "It gives skills or MCP servers, and registers nothing itself.";
  return { group: "running", tone: "good", state: "Running", why };
};
