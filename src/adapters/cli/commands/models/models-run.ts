import * as Effect from "effect/Effect";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, isRecord, isText, setIn } from "../../../../domain/data.js";
import { agentNamed, chosenRefs, refOf } from "../../../../domain/models/choice.js";
import type { ListedModel, ModelQuery } from "../../../../domain/models/listing.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { PluginCatalog } from "../../../../services/plugins/plugin-catalog.js";
import { AgentRuntimes } from "../../../../services/turns/agent-runtimes.js";
import { Models } from "../../../../services/turns/models.js";
import { catalogHost, toolHost } from "../../../presets/cli.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";

export interface StatusFlags {
  readonly agent?: string;
  readonly check?: boolean;
  readonly plain?: boolean;
}

export interface ListFlags extends StatusFlags {
  readonly all?: boolean;
  readonly provider?: string;
  readonly local?: boolean;
}

const listed = (invocation: Invocation, query: ModelQuery): Promise<ReadonlyArray<ListedModel>> =>
  runOn(
    toolHost(invocation.options),
    Effect.zipRight(
      blameLivePlugins(invocation),
      Effect.flatMap(Models, (models) => models.list(query)),
    ),
  );

const word = (flag: boolean | undefined): string => (flag === undefined ? "-" : flag ? "yes" : "no");

export const list = async (invocation: Invocation, flags: ListFlags): Promise<void> => {
  const { terminal } = invocation;
  const { all, provider, agent: agentId } = flags;
  const found = await listed(invocation, { agentId, provider, view: all || provider ? "all" : "configured" });
  const models = found
    .filter(({ local }) => local || !flags.local)
    .map((model) => ({
      key: refOf(model),
      name: model.name,
      kind: model.kind,
      input: model.input?.join("+") ?? "-",
      contextWindow: model.contextWindow ?? null,
      local: model.local ?? null,
      available: model.available ?? null,
      tags: model.tags,
    }));
  if (terminal.wantsJson) return terminal.json({ count: models.length, models });
  if (flags.plain) return models.forEach(({ key }) => void terminal.print(key));
  if (models.length === 0) return terminal.print(`No models.${all || provider ? "" : " Try --all."}`);
  const rows = models.map(({ key, kind, input, contextWindow, local, available, tags }) => [
    clip(key, 80),
    kind,
    input,
    contextWindow ? `${Math.round(contextWindow / 1000)}k` : "-",
    word(local ?? undefined),
    word(available ?? undefined),
    tags.join(","),
  ]);
  terminal.print(...table([["MODEL", "KIND", "INPUT", "CONTEXT", "LOCAL", "AUTH", "TAGS"], ...rows]));
};

const statusOf = Effect.fnUntraced(function* (named: string | undefined) {
  const config = yield* HostConfig;
  const runtimes = yield* AgentRuntimes;
  const agentId = yield* agentNamed(config.roster, named);
  const found = yield* (yield* Models).list({ agentId, view: "configured" });
  const chain = found.filter(({ tags }) => tags.some((tag) => /^(default|fallback)/.test(tag)));
  const [defaultModel = null, ...fallbacks] = chain.map(refOf);
  const missing = [...new Set(chain.flatMap(({ provider, available }) => (available === false ? provider : [])))];
  // A listing cannot tell a mistyped provider from a CLI backend.
  const [modelRouteIssues] = yield* Effect.partition(
    chain.filter(({ available }) => available !== false),
    ({ provider, id }) =>
      Effect.mapError(runtimes.modelFor({ agentId, refs: [{ provider, id }] }), ({ code, message }) => ({
        provider,
        model: id,
        code,
        message,
      })),
  );
  const image = getIn(config.settings, ["agents", "defaults", "imageModel"]);
  return {
    configPath: config.file ?? null,
    ...(named && { agentId }),
    agentDir: config.foldersOf(agentId).agentDir,
    defaultModel,
    resolvedDefault: defaultModel,
    fallbacks,
    imageModel: [image, getIn(image, ["primary"])].find(isText) ?? null,
    imageFallbacks: [getIn(image, ["fallbacks"])].flat().filter(isText),
    aliases: Object.fromEntries(found.flatMap((model) => (model.alias ? [[model.alias, refOf(model)]] : []))),
    allowed: found.filter(({ tags }) => tags.includes("configured")).map(refOf),
    auth: { missingProvidersInUse: missing, modelRouteIssues },
  };
});

export const status = async (invocation: Invocation, flags: StatusFlags): Promise<void> => {
  const { terminal } = invocation;
  const report = await runOn(
    toolHost(invocation.options),
    Effect.zipRight(blameLivePlugins(invocation), statusOf(flags.agent)),
  );
  const { defaultModel, fallbacks, aliases } = report;
  const { missingProvidersInUse: missing, modelRouteIssues: issues } = report.auth;
  if (flags.check && (missing.length + issues.length > 0 || !defaultModel)) process.exitCode = 1;
  if (terminal.wantsJson) return terminal.json(report);
  if (flags.plain) return terminal.print(defaultModel ?? "");
  terminal.print(
    ...table([
      ["Default", defaultModel ?? 'none: run "chela models set <provider/model>"'],
      ["Fall-backs", fallbacks.join(", ") || "-"],
      [
        "Aliases",
        Object.entries(aliases)
          .map(([alias, ref]) => `${alias} = ${ref}`)
          .join(", ") || "-",
      ],
      ...missing.map((id) => ["No key", `${id}: run "chela models auth login --provider ${id}"`]),
      ...issues.map(({ message }) => ["Unusable", message]),
    ]),
  );
};

const CHOICE = ["agents", "defaults", "model"];

/** It keeps the fall-backs. The provider is not asked, so a model may be set before there is a key for it. */
export const set = async (invocation: Invocation, given: string): Promise<void> => {
  const setting = Effect.gen(function* () {
    const config = yield* HostConfig;
    const manifests = (yield* PluginCatalog).plugins.flatMap((it) => (it.enablement.enabled ? it.manifest : []));
    const agents = { defaults: { models: config.settings.agents?.defaults?.models, model: given } };
    const [ref] = yield* chosenRefs({ ...config.settings, agents }, { agentId: "" }, manifests);
    const withModel = (draft: OpenClawConfig) =>
      setIn(draft, CHOICE, {
        ...(isRecord(getIn(draft, CHOICE)) && Object(getIn(draft, CHOICE))),
        primary: refOf(ref),
      });
    yield* config.update((draft) => Effect.succeed(withModel(draft) as OpenClawConfig));
    return refOf(ref);
  });
  const defaultModel = await runOn(catalogHost(invocation.options), setting);
  const { terminal } = invocation;
  return terminal.wantsJson ? terminal.json({ defaultModel }) : terminal.print(`The default model is ${defaultModel}.`);
};
