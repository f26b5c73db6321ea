/** Chooses a plugin's auth method, and runs it with the context that it expects. */
import * as Effect from "effect/Effect";
import { MODEL_PATH, patched } from "../../domain/auth/config-edits.js";
import { profilesFor, secretOf } from "../../domain/auth/profiles.js";
import type { WizardPrompter } from "../../domain/contract/channel-setup.js";
import type { AuthProfileCredential } from "../../domain/contract/model-auth.js";
import type { Awaitable, Open, OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, formatIssues, getIn, isRecord, isText, lowered, sameData, setIn } from "../../domain/data.js";
import { ModelError } from "../../domain/models/model.js";
import { idOf, type ProviderRegistration } from "../../domain/models/offers.js";
import { listOf, object, optional, string, text } from "../../domain/shape.js";
import type { Login } from "../../services/turns/model-auth.js";
import type { Parts } from "./parts.js";

interface Chosen {
  readonly plugin: ProviderRegistration;
  readonly method: ProviderRegistration["args"][0]["auth"][number];
}

export interface Outcome {
  readonly profiles: ReadonlyArray<{ readonly profileId: string; readonly credential: AuthProfileCredential }>;
  /** The config as the method would have it. */
  readonly config: OpenClawConfig;
  readonly defaultModel?: string;
  readonly notes?: ReadonlyArray<string>;
}

const RESULT = object({
  profiles: listOf(object({ profileId: text, credential: object({}) })),
  configPatch: optional(object({})),
  defaultModel: optional(string),
  notes: optional(listOf(string)),
});

const failed = (message: string, fix = "Mend the cause, and run the command again."): ModelError =>
  new ModelError({ code: "auth_login_failed", message, fix });

const CANCELLED = failed(
  "The sign-in was cancelled, or its input ended before it did.",
  "Run the command again: at a terminal, or with one line of input for each question.",
);

const unknown = (message: string, fix: string): ModelError =>
  new ModelError({ code: "auth_method_unknown", message, fix });

/** Nobody is asked where there is only one, or where the answers are piped, and so meant for other questions. */
const pick = <A extends Open<{ id: string }>>(login: Login, what: "provider" | "method", all: ReadonlyArray<A>) => {
  if (all.length === 1 || (login.peek && what === "method")) return Effect.succeed(all[0] as A);
  if (login.peek)
    return unknown("No provider is named.", `Add --provider, with one of: ${all.map(({ id }) => id).join(", ")}.`);
  const options = all.map(({ id, label = id, hint }) => ({ value: id, label, hint }));
  return Effect.tryPromise({
    try: async () => {
      const chosen = await login.prompter.select({ message: `Which ${what}?`, options });
      return all.find(({ id }) => id === chosen) ?? Promise.reject(chosen);
    },
    catch: () => CANCELLED,
  });
};

export const choose = Effect.fnUntraced(function* (parts: Parts, login: Login) {
  const signsIn = (plugin: ProviderRegistration | undefined) =>
    plugin?.args[0].auth?.length ? [{ id: idOf(plugin), label: plugin.args[0].label, plugin }] : [];
  const offered = Effect.map(
    Effect.suspend(() => parts.plugins.load("registerProvider")),
    (all) => all.flatMap(signsIn),
  );
  const found = login.provider === undefined ? yield* offered : signsIn(yield* parts.pluginOf(login.provider));
  if (found.length === 0) {
    const others = (yield* offered).map(({ id }) => id).join(", ");
    const message = `No plugin has a way to sign in to ${login.provider ? `"${login.provider}"` : "a provider"}.`;
    const paste = `store a key with "chela models auth paste-api-key --provider ${login.provider ?? "<id>"}"`;
    return yield* unknown(message, `${others ? `Name one of ${others}` : "Install its plugin"}, or ${paste}.`);
  }
  const { id, plugin } = yield* pick(login, "provider", found);
  const { auth } = plugin.args[0];
  const named = (method: Open): boolean => [method.id, method.label].map(lowered).includes(lowered(login.method));
  const method = login.method === undefined ? yield* pick(login, "method", auth) : auth.find(named);
  if (method) return { plugin, method } satisfies Chosen;
  return yield* unknown(
    `"${id}" has no method "${login.method}".`,
    `Name one of: ${auth.map((it) => it.id).join(", ")}.`,
  );
});

/** Few plugins mark a question as sensitive, so one that speaks of a secret is taken to be. */
const discreet = (prompter: WizardPrompter, conceal: (secret: string) => void): WizardPrompter =>
  Object.assign(Object.create(prompter), prompter, {
    text: async (question: Parameters<WizardPrompter["text"]>[0]) => {
      const sensitive = question.sensitive ?? /key|token|secret|password/i.test(question.message);
      const answer = await prompter.text({ ...question, sensitive });
      if (sensitive) conceal(answer);
      return answer;
    },
  });

/** For a browser flow whose redirect may not reach this machine, so that the user pastes it. */
const createVpsAwareHandlers = (given: Open<Required<Pick<Login, "prompter" | "runtime" | "openUrl">>>) => ({
  onAuth: async ({ url }: { url: string }) => {
    if (given.isRemote) given.spin?.stop();
    else given.spin?.update(given.localBrowserMessage);
    given.runtime.log(`Open this in your browser: ${url}`);
    if (!given.isRemote) await given.openUrl(url);
  },
  onPrompt: ({ message, placeholder }: { message: string; placeholder?: string }) =>
    given.prompter.text({
      message: (given.isRemote && given.manualPromptMessage) || message,
      placeholder,
      validate: (answer) => (isText(answer) ? undefined : "Required"),
    }),
});

/** It has no time limit, since it may be waiting for the user. */
const callMethod = (parts: Parts, { plugin }: Chosen, body: (signal: AbortSignal) => Awaitable<unknown>) => {
  let isCancelled = false;
  const calling = parts.plugins.call(plugin.owner, { what: `Signing in to "${idOf(plugin)}"` }, async (signal) => {
    try {
      return await body(signal);
    } catch (error) {
      isCancelled = error instanceof Error && error.name === "WizardCancelledError";
      throw error;
    }
  });
  return Effect.mapError(calling, ({ message }) => (isCancelled ? CANCELLED : failed(message)));
};

const attended = Effect.fnUntraced(function* (parts: Parts, chosen: Chosen, login: Login, context: Open) {
  const { runtime, isRemote = true, openUrl = async (url) => runtime.log(`Open this in your browser: ${url}`) } = login;
  const before = context.config;
  const result = yield* callMethod(parts, chosen, (signal) =>
    chosen.method.run({
      ...context,
      config: copyData(before),
      prompter: discreet(login.prompter, parts.reporter.conceal),
      runtime,
      isRemote,
      openUrl,
      signal,
      allowSecretRefPrompt: false,
      oauth: { createVpsAwareHandlers },
    }),
  );
  const issue = RESULT(result);
  if (issue) return yield* failed(`${formatIssues([issue], ["The method's result"])}.`, "Mend the plugin.");
  const { profiles, configPatch, defaultModel, notes, replaceDefaultModels } = result as Open;
  const models = ["agents", "defaults", "models"];
  const cleared = replaceDefaultModels && getIn(configPatch, models) ? setIn(before, models, {}) : before;
  return { profiles, config: patched(cleared, configPatch) as OpenClawConfig, defaultModel, notes } satisfies Outcome;
});

/** Such a method stores its own profiles, and gives the whole config back. */
const unattended = Effect.fnUntraced(function* (
  parts: Parts,
  chosen: Chosen,
  login: Login,
  context: Open,
  agentId: string,
) {
  const { id } = chosen.plugin.args[0];
  const held = yield* parts.profiles.own(agentId);
  const resolveApiKey = async ({ provider, flagValue, envVar, envVarName = envVar, allowProfile, required }: Open) => {
    const stored = profilesFor(held, parts.names(), provider).flatMap((it) => held.profiles[it] ?? []);
    const [source, key] =
      Object.entries({
        flag: flagValue ?? (await login.peek?.()),
        env: context.env[envVarName],
        profile: allowProfile !== false && stored.filter(({ type }) => type === "api_key").map(secretOf)[0],
      }).find(([, value]) => isText(value)) ?? [];
    if (!key && required === false) return null;
    if (!key) throw new Error(`There is no terminal to ask for the key at. Pipe it in, or set ${envVarName}.`);
    parts.reporter.conceal(key.trim());
    return { key: key.trim(), source, ...(source === "env" && { envVarName }) };
  };
  const config = yield* callMethod(parts, chosen, () =>
    chosen.method.runNonInteractive({
      ...context,
      config: copyData(context.config),
      baseConfig: copyData(context.config),
      authChoice: chosen.method.wizard?.choiceId ?? chosen.method.id,
      opts: {},
      runtime: login.runtime,
      resolveApiKey,
      toApiKeyCredential: ({ provider, resolved, email, metadata }: Open) => ({
        type: "api_key",
        provider,
        key: resolved.key,
        email,
        metadata,
      }),
    }),
  );
  if (!isRecord(config)) return yield* failed(`"${id}" cannot sign in without a terminal.`, "Run the command at one.");
  const profiles = Object.entries((yield* parts.profiles.own(agentId)).profiles)
    .filter(([profileId, credential]) => !sameData(credential, held.profiles[profileId]))
    .map(([profileId, credential]) => ({ profileId, credential }));
  const [model, previous] = [config, context.config].map(
    (it) => getIn(it, [...MODEL_PATH, "primary"]) ?? getIn(it, MODEL_PATH),
  );
  const defaultModel = [model !== previous && model, chosen.method.starterModel].find(isText);
  return { profiles, config: patched(context.config, config) as OpenClawConfig, defaultModel } satisfies Outcome;
});

/** With no terminal, `runNonInteractive` is used where it can be: it takes no input but a key, and names its profiles. */
export const runMethod = Effect.fnUntraced(function* (
  parts: Parts,
  chosen: Chosen,
  login: Login,
  agentId: string,
  config: OpenClawConfig,
) {
  const { peek, profileId } = login;
  const context = { ...parts.plugins.contextFor(agentId), config };
  const mayGoAlone = peek && profileId === undefined && typeof chosen.method.runNonInteractive === "function";
  const goesAlone = mayGoAlone && (chosen.method.kind === "api_key" || (yield* Effect.promise(peek)) === undefined);
  const outcome: Outcome = yield* goesAlone
    ? unattended(parts, chosen, login, context, agentId)
    : attended(parts, chosen, login, context);
  return outcome;
});
