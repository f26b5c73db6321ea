import * as Either from "effect/Either";
import { type Roster, resolveSession, rosterOf } from "../config/agents.js";
import type { Settings } from "../config/settings.js";
import { childrenOf, formatIssues, getIn, isText } from "../data.js";
import type { Manifest } from "../plugins/manifest.js";
import { readAt, Selection } from "./config.js";
import { type ModelChoice, ModelError, type ModelRef } from "./model.js";
import { supporterOf } from "./offers.js";

export type { ModelRef };

export const refOf = ({ provider, id }: ModelRef): string => `${provider}/${id}`;

/** An entry is `provider/model`, or ends in `/*`, or is `*`. */
export const isAmong = (model: ModelRef, entries: ReadonlyArray<string>): boolean => {
  const ref = refOf(model).toLowerCase();
  return entries
    .map((entry) => entry.trim().toLowerCase())
    .some((entry) => entry === ref || (/(^|\/)\*$/.test(entry) && ref.startsWith(entry.slice(0, -1))));
};

/** A model's own id may have slashes. */
export const split = (ref: string): ModelRef | undefined => {
  const [, provider, id] = /^([^/]+)\/(.+)$/s.exec(ref.trim()) ?? [];
  return provider && id ? { provider: provider.trim().toLowerCase(), id: id.trim() } : undefined;
};

const aliased = (settings: Settings, name: string): ModelRef | undefined => {
  const found = childrenOf(settings.agents?.defaults?.models).find(([, entry]) => {
    const alias = getIn(entry, ["alias"]);
    return isText(alias) && alias.trim().toLowerCase() === name.toLowerCase();
  });
  return found && split(String(found[0]));
};

/** The models that the config's providers list. */
const listed = (settings: Settings): ReadonlyArray<ModelRef> =>
  childrenOf(getIn(settings.models, ["providers"])).flatMap(([provider, config]) =>
    childrenOf(getIn(config, ["models"])).flatMap(([, model]) => split(`${provider}/${getIn(model, ["id"])}`) ?? []),
  );

type Manifests = ReadonlyArray<Manifest>;

/** A bare name is an alias, else the model that one provider alone lists or one plugin claims, else `usualProvider`'s. */
const named = (
  settings: Settings,
  given: string,
  manifests: Manifests = [],
  usualProvider?: string,
): Either.Either<ModelRef, ModelError> => {
  const id = given.trim();
  const plain = aliased(settings, id) ?? split(id);
  if (plain) return Either.right(plain);
  const listers = listed(settings).filter((ref) => ref.id === id);
  const provider = listers.length === 1 ? listers[0]?.provider : (supporterOf(manifests, id) ?? usualProvider);
  if (provider) return Either.right({ provider, id });
  const message = `The model "${id}" names no provider, and is no alias.`;
  return Either.left(new ModelError({ code: "model_unknown", message, fix: "Write it as provider/model." }));
};

/** The default agent, if none is named. */
export const agentNamed = (roster: Roster, agentId: string | undefined): Either.Either<string, ModelError> =>
  Either.mapBoth(resolveSession(roster, { agentId }), {
    onRight: (session) => session.agentId,
    onLeft: (issue) =>
      new ModelError({ code: "request_invalid", message: `${formatIssues([issue])}.`, fix: "Name one of those." }),
  });

const notConfigured = (): ModelError =>
  new ModelError({
    code: "model_not_configured",
    message: "No model is configured.",
    fix:
      'Set agents.defaults.model to "openai/<model>" with OPENAI_API_KEY, to "anthropic/<model>" with ' +
      "ANTHROPIC_API_KEY, or to a model of an endpoint under models.providers.",
  });

type Refs = readonly [ModelRef, ...ModelRef[]];

/** An agent with a primary of its own has only its own fall-backs. */
const agentsChain = (settings: Settings, agentId: string, manifests: Manifests): Either.Either<Refs, ModelError> =>
  Either.gen(function* () {
    const spelt = (selection: typeof Selection.Type = {}) =>
      typeof selection === "string" ? { primary: selection } : selection;
    const shared = spelt(yield* readAt(Selection, settings, ["agents", "defaults", "model"]));
    const agents = { agents: { [agentId]: rosterOf(settings).agents.get(agentId) } };
    const own = spelt(yield* readAt(Selection, agents, ["agents", agentId, "model"]));
    const { primary, fallbacks = [] } = isText(own.primary) ? own : { ...shared, ...own, primary: shared.primary };
    if (!isText(primary)) return yield* Either.left(notConfigured());
    const first = yield* named(settings, primary, manifests, split(shared.primary ?? "")?.provider);
    const others = yield* Either.all(
      fallbacks.filter(isText).map((name) => named(settings, name, manifests, first.provider)),
    );
    const distinct = new Map([first, ...others].map((ref) => [refOf(ref), ref]));
    return [first, ...[...distinct.values()].slice(1)] as const;
  });

/** The policy limits callers, and not the config's own choice of a model for compaction. */
export const isAllowed = (settings: Settings, { agentId, model }: ModelChoice, ref: ModelRef): boolean => {
  const shared = settings.agents?.defaults;
  const allow = rosterOf(settings).agents.get(agentId)?.modelPolicy?.allow ?? shared?.modelPolicy?.allow ?? [];
  const spelt = allow.map((entry) => Either.match(named(settings, entry), { onLeft: () => entry, onRight: refOf }));
  return allow.length === 0 || isAmong(ref, spelt) || (model !== undefined && model === shared?.compaction?.model);
};

/** Whoever asks for another model than the agent's gets that one or an error, and no fall-back. */
export const chosenRefs = (
  settings: Settings,
  choice: ModelChoice,
  manifests: Manifests = [],
): Either.Either<Refs, ModelError> => {
  if (choice.refs) return Either.right(choice.refs);
  const usual = agentsChain(settings, choice.agentId, manifests);
  const provider = choice.provider?.trim().toLowerCase();
  const model = choice.model?.trim();
  if (!provider && !model) return usual;
  return Either.gen(function* () {
    const chain = Either.getOrUndefined(usual);
    const given = model || (yield* usual)[0].id;
    const ref = provider
      ? { provider, id: given.startsWith(`${provider}/`) ? given.slice(provider.length + 1) : given }
      : yield* named(settings, given, manifests, chain?.[0].provider);
    if (chain && refOf(chain[0]) === refOf(ref)) return chain;
    if (isAllowed(settings, choice, ref)) return [ref] as const;
    const message = `The agent ${choice.agentId} may not use ${refOf(ref)}.`;
    const fix = "Choose another model, or add it to modelPolicy.allow.";
    return yield* Either.left(new ModelError({ code: "model_not_allowed", message, fix }));
  });
};
