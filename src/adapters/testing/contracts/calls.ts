/** One call of a plugin's code, and what a throw from it means. */
import { existsSync, readFileSync } from "node:fs";
import { getIn } from "../../../domain/data.js";
import { formatLocation, type Location, type Problem } from "../../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../../domain/plugins/owner.js";
import { messageOf, stackOf } from "../../../domain/text.js";
import { clearTimeout, nextTurn, setTimeout } from "../real-time.js";
import { placeOf } from "./frames.js";
import type { Breach, Trial } from "./trial.js";

export const CALL_MS = 10_000;
const MAX_READ_CHARS = 1_000;

type Ending =
  | { readonly is: "returned"; readonly value: unknown }
  | { readonly is: "threw"; readonly thrown: unknown }
  /** `excuse` says why it may be slow and not stuck. */
  | { readonly is: "late"; readonly excuse: string | undefined };

export const attempt = async (
  trial: Trial,
  limitMs: number,
  call: (signal: AbortSignal) => unknown,
): Promise<Ending> => {
  const awaited = trial.handles.fromNow();
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const limit = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), limitMs);
  });
  const ending = (async () => call(controller.signal))().then(
    (value): Ending => ({ is: "returned", value }),
    (thrown): Ending => ({ is: "threw", thrown }),
  );
  const inTime = await Promise.race([ending, limit]);
  clearTimeout(timer);
  if (inTime) return inTime;
  const handle = awaited();
  controller.abort();
  const gaveUp = await Promise.race([ending, nextTurn()]);
  return {
    is: "late",
    excuse: handle ? `was still waiting on ${handle}` : gaveUp ? "ended only when it was aborted" : undefined,
  };
};

/** One with an excuse may be doing a long job as it was told to, or waiting for a service that is not there. */
export const tooLate = (what: string, limitMs: number, excuse?: string): Breach => ({
  level: excuse ? "warn" : "error",
  code: "contract_timeout",
  message: `${what} must settle in ${limitMs / 1000} s, but it ${excuse ?? "did not"}.`,
  fix: "Settle on every path, and put a time limit on what it waits for.",
});

/** The host's words for a failure, less the position that it put in front. */
export const withoutPlace = ({ message, location }: Pick<Problem, "message" | "location">): string =>
  location ? message.replace(`${formatLocation(location)}: `, "") : message;

/** The plugin's own words in the host's, which are "It failed: …" or the like. */
export const causeIn = ({ message }: Pick<Problem, "message">): string => /failed: (.*)/s.exec(message)?.[1] ?? "";

const NETWORK =
  /\b(E(CONN[A-Z]+|NOTFOUND|AI_AGAIN|(NET|HOST)UNREACH|TIMEDOUT)|fetch failed|socket hang up|connection error)\b/i;
const OUT_OF_REACH =
  /\b(ENOENT|EACCES|EADDRINUSE|unreachable|unconfigured|not (configured|installed|running|logged in|found (in|on) PATH)|command not found|(cannot|can't|could not|couldn't|unable to|failed to) (connect|reach))\b/i;
/** Names that are a setting's in any plugin. */
const SETTINGS = String.raw`config(uration)?|credentials?|\w*(api.?key|token|secret|password)|env(ironment)? var(iable)?s?`;
const VARIABLE = /\b[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/g;
const SLIP = /Cannot (read|set|destructure|access)|is not (a function|defined|iterable|a constructor)/;
const REFUSAL = /\b(must|should|expect|invalid|require|unsupported|unknown|missing|too |out of|not |needs?\b|empty)/i;

const textOf = (thrown: unknown): string =>
  `${messageOf(thrown)} ${messageOf((thrown as Error | undefined)?.cause ?? "")} ${(thrown as { code?: string } | undefined)?.code ?? ""}`;

export const lacksNetwork = (thrown: unknown): boolean => NETWORK.test(textOf(thrown));

/** Whether the text says of a setting that it is absent. To mention one, or to miss something else, is not enough. */
const asksForSetting = ({ candidate, options }: Trial, text: string): boolean => {
  const unset = Object.keys(getIn(candidate.manifest.configSchema, ["properties"]) ?? {}).filter(
    (key) => getIn(options.pluginConfig, [key]) === undefined,
  );
  const names = [...unset, ...(text.match(VARIABLE) ?? [])].map((name) => name.replace(/\W|_|\B(?=[A-Z][a-z])/g, ".?"));
  const setting = String.raw`\b(${[SETTINGS, ...names].join("|")})\b`;
  const before = String.raw`\b(missing|no|needs?|requires?|without|set|provide|configure):? (\S+ )?\S*`;
  const after = String.raw`\S* (\S+ ){0,2}(missing|required|unset|empty|not (set|found|given|provided)|must be (set|given|provided))\b`;
  return new RegExp(`${before}${setting}|${setting}${after}`, "i").test(text);
};

/** Whether a failure tells of something that the test has not supplied: a network, a setting, a program. */
export const lacksSurroundings = (trial: Trial, thrown: unknown): boolean => {
  const text = textOf(thrown).slice(0, MAX_READ_CHARS);
  if (text.includes("Chela lacks")) return true;
  return !SLIP.test(text) && (NETWORK.test(text) || OUT_OF_REACH.test(text) || asksForSetting(trial, text));
};

/** Whether the source has `new TypeError(` or the like there, as against the engine having raised it. */
const isWrittenAt = ({ file, line = 1, column = 1 }: Location): boolean => {
  const text = existsSync(file) ? readFileSync(file, "utf8").split("\n")[line - 1] : undefined;
  return /^(throw\s+)?(new\s+)?(Type|Range)Error\(/.test(text?.slice(column - 1) ?? "");
};

interface Thrown {
  readonly name: string;
  readonly message: string;
  readonly location: Location | undefined;
  /** A slip in the plugin's own code, and neither a refusal nor another's failure. */
  readonly isCrash: boolean;
}

export const readThrown = (trial: Trial, owner: Owner, thrown: unknown): Thrown => {
  const { message, stack } = owner.explain(thrown);
  const { name = "Error", code } = Object(thrown) as { name?: unknown; code?: unknown };
  const frames = trial.frames(stack ?? stackOf(thrown));
  const own = frames.find(({ whose }) => whose === "plugin");
  const location = own && placeOf(own);
  // Node refuses a bad URL or header with a TypeError too, but an argument of the wrong type is the caller's slip.
  const raiser = code === "ERR_INVALID_ARG_TYPE" ? frames.find(({ whose }) => whose !== "node") : frames[0];
  const isCrash =
    ["TypeError", "RangeError", "ReferenceError"].includes(name as string) &&
    location !== undefined &&
    raiser === own &&
    !lacksNetwork(thrown) &&
    !message.includes("Chela lacks") &&
    !(REFUSAL.test(message) && !SLIP.test(message) && isWrittenAt(location));
  return { name: typeof name === "string" ? name : "Error", message, location, isCrash };
};
