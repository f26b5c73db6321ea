import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { lastsUntil, profileOrder, profilesFor } from "../../../../domain/auth/profiles.js";
import { closedRoster, resolveSession } from "../../../../domain/config/agents.js";
import type { AuthProfileCredential, LoginResult } from "../../../../domain/contract/model-auth.js";
import { LAST_MS, parseDuration } from "../../../../domain/cron/time.js";
import { lowered } from "../../../../domain/data.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { ModelAuth } from "../../../../services/turns/model-auth.js";
import { atTerminal } from "../../../approvals/terminal-approver.js";
import { normalizeApiKeyInput } from "../../../plugin-sdk/lib/providers/auth/key-input.js";
import { catalogHost, toolHost } from "../../../presets/cli.js";
import { refusal } from "../../../setup/channels/session.js";
import { openDialogue } from "../../../setup/dialogue.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";

interface Flags {
  readonly agent?: string;
  readonly provider?: string;
  readonly method?: string;
  readonly deviceCode?: boolean;
  readonly profileId?: string;
  readonly setDefault?: boolean;
  readonly force?: boolean;
  readonly yes?: boolean;
  readonly expiresIn?: string;
}

const invalid = (message: string, fix: string) => refusal("request_invalid", message, fix);

/** An unset shell variable must not turn into the default agent, provider or profile. */
const begin = (flags: Flags) =>
  Effect.gen(function* () {
    if ([flags.agent, flags.provider, flags.method, flags.profileId].some((value) => value?.trim() === "")) {
      return yield* invalid("A flag's value is blank.", "Give it one, or leave the flag out.");
    }
    const config = yield* HostConfig;
    const { agentId } = yield* Either.mapLeft(
      resolveSession(closedRoster(config.roster), { agentId: flags.agent }),
      ({ message }) => invalid(`--agent ${message}.`, "Name one of those."),
    );
    return { agentId, config, auth: yield* ModelAuth, dialogue: yield* openDialogue(yield* Reporter) };
  });

const storedLine = ({ profileId, provider, mode }: LoginResult["profiles"][number]): string =>
  `Auth profile: ${profileId} (${provider}/${mode})`;

export const login = (invocation: Invocation, flags: Flags): Promise<void> =>
  runOn(
    toolHost(invocation.options),
    Effect.gen(function* () {
      const { terminal } = invocation;
      if (flags.deviceCode && flags.method) return yield* invalid("Two methods are named.", "Leave out --device-code.");
      yield* blameLivePlugins(invocation);
      const { auth, dialogue } = yield* begin(flags);
      const method = flags.deviceCode ? "device-code" : flags.method;
      const result = yield* (yield* auth.accounts).login({ ...flags, ...dialogue, method });
      if (terminal.wantsJson) return terminal.json(result);
      const { providerId, profiles, defaultModel } = result;
      terminal.print(
        `Signed in to "${providerId}". A running gateway takes it up by itself.`,
        ...profiles.map(storedLine),
      );
      if (defaultModel)
        terminal.print(
          flags.setDefault
            ? `Default model: ${defaultModel}`
            : `Add --set-default to make ${defaultModel} the default model.`,
        );
      else if (flags.setDefault) terminal.print("The provider recommends no model, so the default is as it was.");
    }),
  );

const paste =
  (type: "api_key" | "token") =>
  (invocation: Invocation, flags: Flags): Promise<void> =>
    runOn(
      catalogHost(invocation.options),
      Effect.gen(function* () {
        const { agentId, auth, config, dialogue } = yield* begin(flags);
        const provider = lowered(flags.provider);
        const lifeMs = flags.expiresIn === undefined ? undefined : parseDuration(flags.expiresIn, "d");
        if (flags.expiresIn !== undefined && !lifeMs)
          return yield* invalid("--expires-in is no duration.", "Write one such as 365d or 12h.");
        const what = type === "token" ? "token" : "API key";
        const asked = () => dialogue.prompter.text({ message: `The ${what} for ${provider}`, sensitive: true });
        const typed = yield* Effect.orElseSucceed(Effect.tryPromise(asked), () => "");
        const secret = normalizeApiKeyInput(typed);
        if (!/^[\x20-\x7e]+$/.test(secret))
          return yield* invalid(
            `No ${what} was given that a request could carry.`,
            "Type it, or pipe it in as one line.",
          );

        const now = yield* Clock.currentTimeMillis;
        const store = yield* auth.profiles.own(agentId);
        const [inUse = ""] = profileOrder({ store, names: auth.names(), provider, auth: config.settings.auth, now });
        const replaces = type === "api_key" && store.profiles[inUse]?.type === type;
        const profileId = flags.profileId?.trim() ?? (replaces ? inUse : `${provider}:manual`);
        const credential: AuthProfileCredential =
          type === "api_key"
            ? { type, provider, key: secret }
            : { type, provider, token: secret, expires: lifeMs && now + lifeMs };
        for (const note of yield* (yield* auth.accounts).save(agentId, [{ profileId, credential }]))
          dialogue.runtime.log(note);
        const stored = { profileId, provider, mode: type };
        if (invocation.terminal.wantsJson) invocation.terminal.json(stored);
        else invocation.terminal.print(storedLine(stored));
      }),
    );

export const pasteKey = paste("api_key");
export const pasteToken = paste("token");

export const list = ({ options, terminal }: Invocation, flags: Flags): Promise<void> =>
  runOn(
    catalogHost(options),
    Effect.gen(function* () {
      const { agentId, auth, config } = yield* begin(flags);
      const { store, inherited } = yield* auth.profiles.visible(agentId);
      const now = yield* Clock.currentTimeMillis;
      const provider = flags.provider === undefined ? null : lowered(flags.provider);
      const wanted = provider === null ? Object.keys(store.profiles) : profilesFor(store, auth.names(), provider);
      const held = wanted.sort().map((id) => [id, store.profiles[id] as AuthProfileCredential] as const);
      const profiles = held.map(([id, credential]) => {
        const { provider, type, email, displayName, expires } = credential;
        const label = (displayName ?? email) ? `${id} (${displayName ?? email})` : id;
        const expiresAt = expires > 0 && expires <= LAST_MS ? new Date(expires).toISOString() : undefined;
        const notes = [
          expiresAt && `${lastsUntil(credential, now) ? "expires" : "expired"} ${expiresAt}`,
          inherited.has(id) && `from ${config.roster.defaultId}`,
        ];
        const line = [label, `${provider}/${type}`, ...notes].filter(Boolean).join("  ");
        return { line, json: { id, provider, type, label, email, displayName, expiresAt } };
      });
      const { agentDir } = config.foldersOf(agentId);
      if (terminal.wantsJson)
        return terminal.json({ agentId, agentDir, provider, profiles: profiles.map(({ json }) => json) });
      if (profiles.length > 0) terminal.print(...profiles.map(({ line }) => line));
      else terminal.print(`The agent "${agentId}" has no profiles${provider ? ` for "${provider}"` : ""}.`);
    }),
  );

export const logout = ({ options, terminal }: Invocation, flags: Flags, profileId: string): Promise<void> =>
  runOn(
    catalogHost(options),
    Effect.gen(function* () {
      const { agentId, auth, dialogue } = yield* begin(flags);
      if (!flags.yes && Object.hasOwn((yield* auth.profiles.own(agentId)).profiles, profileId)) {
        if (!atTerminal()) return yield* invalid("There is no terminal to ask at.", "Add --yes.");
        const ask = () => dialogue.prompter.confirm({ message: `Remove ${profileId}?`, initialValue: false });
        if (!(yield* Effect.orElseSucceed(Effect.tryPromise(ask), () => false)))
          return terminal.print("Nothing was changed.");
      }
      for (const note of yield* (yield* auth.accounts).logout(agentId, profileId)) dialogue.runtime.log(note);
      if (terminal.wantsJson) terminal.json({ agentId, profileId, removed: true });
      else terminal.print(`Removed ${profileId}. The provider still honours it until you revoke it there.`);
    }),
  );
