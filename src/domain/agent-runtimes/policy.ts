import { rosterOf } from "../config/agents.js";
import type { Settings } from "../config/settings.js";
import { childrenOf, getIn, isText, lowered } from "../data.js";
import { type ModelRef, refOf } from "../models/choice.js";

/** The host's own loop. */
export const BUILT_IN = "openclaw";
export const AUTO = "auto";

const OTHER_NAMES = new Map([
  ["pi", BUILT_IN],
  ["default", AUTO],
]);

const DEFAULT_CONTEXT_TOKENS = 200_000;

const memberOf = (record: unknown, key: string): unknown =>
  childrenOf(record).find(([name]) => lowered(name) === lowered(key))?.[1];

const providerIn = (settings: Settings, { provider }: ModelRef): unknown =>
  memberOf(getIn(settings.models, ["providers"]), provider);

const rowIn = (settings: Settings, ref: ModelRef): unknown =>
  childrenOf(getIn(providerIn(settings, ref), ["models"])).find(([, row]) => getIn(row, ["id"]) === ref.id)?.[1];

const listsOf = (settings: Settings, agentId: string): ReadonlyArray<unknown> =>
  [rosterOf(settings).agents.get(agentId), settings.agents?.defaults].map((at) => getIn(at, ["models"]));

/** The `agentRuntime.id` for a model. A model's own comes before its provider's, and an agent's before the shared. */
export const runtimeAskedFor = (settings: Settings, agentId: string, ref: ModelRef): string => {
  const lists = listsOf(settings, agentId);
  const places = [
    ...lists.map((list) => memberOf(list, refOf(ref))),
    rowIn(settings, ref),
    ...lists.map((list) => memberOf(list, `${ref.provider}/*`)),
    providerIn(settings, ref),
  ];
  const id = lowered(places.map((place) => getIn(place, ["agentRuntime", "id"])).find(isText)) || AUTO;
  return OTHER_NAMES.get(id) ?? id;
};

const REQUEST_KEYS = ["headers", "params", "request", "localService"];

/** The config says how a model's requests are to be made, which a harness with its own transport would not know. */
export const overridesRequests = (settings: Settings, agentId: string, ref: ModelRef): boolean =>
  [
    providerIn(settings, ref),
    rowIn(settings, ref),
    ...listsOf(settings, agentId).map((it) => memberOf(it, refOf(ref))),
  ].some((place) => REQUEST_KEYS.some((key) => childrenOf(getIn(place, [key])).length > 0));

/** What the user has set for a CLI backend, if anything. */
export const backendSettings = (settings: Settings, id: string): unknown =>
  memberOf(settings.agents?.defaults?.cliBackends, id);

/** The model's context, as the config or else a catalog has it, and at most `agents.defaults.contextTokens`. */
export const contextBudgetOf = (settings: Settings, ref: ModelRef, known = DEFAULT_CONTEXT_TOKENS): number => {
  const own = ["contextTokens", "contextWindow"]
    .map((key) => getIn(rowIn(settings, ref), [key]))
    .find((tokens): tokens is number => typeof tokens === "number" && tokens > 0);
  return Math.min(own ?? known, settings.agents?.defaults?.contextTokens ?? Number.POSITIVE_INFINITY);
};
