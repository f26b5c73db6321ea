import * as Effect from "effect/Effect";
import * as fc from "effect/FastCheck";
import { type Channel, channelsIn } from "../../../domain/channels/registry.js";
import { senderOf } from "../../../domain/channels/sends.js";
import type { OpenClawConfig } from "../../../domain/contract/values.js";
import { copyData, isText, sameData } from "../../../domain/data.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import { Channels } from "../../../services/channels/channels.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { attempt, CALL_MS, lacksSurroundings, readThrown, tooLate } from "./calls.js";
import { forAll } from "./property.js";
import { type Breach, type Laws, notChecked, type Subject, type Trial } from "./trial.js";

const broken = (message: string, fix: string): Breach => ({ code: "contract_channel_broken", message, fix });

/** `law` gives the breach, if there is one. To throw or to hang is one too. */
const held = async (trial: Trial, { owner }: Channel, what: string, law: () => unknown) => {
  const limitMs = trial.options.timeoutMs ?? CALL_MS;
  const ending = await attempt(trial, limitMs, () => owner.enter(law));
  if (ending.is === "late") return tooLate(what, limitMs, ending.excuse);
  if (ending.is === "returned") return ending.value as Breach | undefined;
  const { message, location } = readThrown(trial, owner, ending.thrown);
  return { ...broken(`${what} must not throw, but did: ${message}`, "Handle this input."), location };
};

/** The host reads accounts before anything is set up, and in every state of a set-up. */
const accountLaws = async ({ plugin: { config: adapter } }: Channel, given: OpenClawConfig) => {
  const cfg = copyData(given);
  const ids = adapter.listAccountIds(cfg);
  if (!Array.isArray(ids) || !ids.every(isText) || new Set(ids).size < ids.length) {
    return broken("listAccountIds must give a list of different ids.", "Return strings, each once.");
  }
  for (const accountId of ids) {
    const account = adapter.resolveAccount(cfg, accountId);
    if (!((await adapter.isConfigured?.(account, cfg)) ?? true) || !adapter.setAccountEnabled) continue;
    const off = adapter.setAccountEnabled({ cfg, accountId, enabled: false });
    const after = adapter.resolveAccount(off, accountId);
    if (adapter.isEnabled?.(after, off) ?? after?.enabled !== false) {
      return broken("An account must be disabled after setAccountEnabled(false).", "Read the key that it writes.");
    }
  }
  return sameData(cfg, given) ? undefined : broken("The config adapter must not change its config.", "Return a copy.");
};

const words = fc.array(fc.constantFrom("word", "a", "x".repeat(70), "é", "😀", " ", " ", "\n", "\n\n", ". "), {
  maxLength: 120,
  size: "max",
});

const visible = (text: string): string => text.replace(/\s/g, "");

const chunkLaws = ({ plugin: { outbound } }: Channel, text: string, limit: number): Breach | undefined => {
  const chunks = outbound?.chunker?.(text, limit) ?? [];
  if (chunks.some(({ length }) => length > limit)) {
    return broken("No chunk may be longer than the limit.", "Cut a word that does not fit.");
  }
  const isWhole = visible(chunks.join("")) === visible(text);
  return isWhole ? undefined : broken("The chunks must hold all of the text, in order.", "Drop only white space.");
};

/** The accounts that the config has made ready are running by now. */
const lifeLaws = async (trial: Trial, { rig, service }: Subject, channel: Channel): Promise<ReadonlyArray<Breach>> => {
  await trial.handles.letRun();
  const ask = Effect.flatMap(service(Channels).engine, ({ status }) => status({ channel: channel.id }));
  const { channelAccounts, statusIssues } = await rig.settle(ask);
  const ready = (channelAccounts[channel.id] ?? []).filter(({ enabled, configured }) => enabled && configured);
  const unanswered = statusIssues
    .filter(({ message }) => message.startsWith(`The channel "${channel.id}" failed in status.`))
    .map(({ message }) =>
      broken(`A status must be given in any state. ${message}`, "Do not count on a probe or a start."),
    );
  if (!channel.plugin.gateway?.startAccount) return unanswered;
  if (ready.length === 0) {
    return [
      ...unanswered,
      notChecked("No account is set up, so none was started.", `Put channels.${channel.id} in the config.`),
    ];
  }
  const ended = ready
    .filter(({ running }) => !running)
    .map(
      ({ lastError }): Breach => ({
        ...broken(
          `startAccount must stay pending until it is aborted, but ended: ${lastError}`,
          "Await ctx.abortSignal before you return.",
        ),
        level: lacksSurroundings(trial, lastError) ? "warn" : "error",
      }),
    );
  return [...unanswered, ...ended];
};

/** That an account stops when it is told to, and leaves nothing open, is among the laws of services. */
export const channelLaws: Laws = (trial) =>
  trial.withHost(async (subject) => {
    for (const channel of channelsIn(subject.registry())) {
      const { id, plugin } = channel;
      const about = labelOf("registerChannel", [id]);
      const config = subject.service(HostConfig).current();
      const sections = [undefined, {}, { accounts: {} }, { accounts: { other: {} } }, { enabled: false }];
      const configs = [config, {}, ...sections.map((section) => ({ ...config, channels: { [id]: section } }))];
      await forAll<OpenClawConfig>(trial, {
        about,
        inputs: fc.constant(config),
        examples: configs,
        runs: configs.length,
        show: ({ channels }) => (channels === config.channels ? "the given config" : JSON.stringify({ channels })),
        test: (cfg) => held(trial, channel, "The config adapter", () => accountLaws(channel, cfg)),
      });
      if (plugin.outbound?.chunker) {
        await forAll(trial, {
          about,
          inputs: fc.record({ text: words.map((parts) => parts.join("")), limit: fc.integer({ min: 50, max: 400 }) }),
          test: ({ text, limit }) => held(trial, channel, "The chunker", () => chunkLaws(channel, text, limit)),
        });
      }
      const breaches = [...(await lifeLaws(trial, subject, channel))];
      if (plugin.outbound && !senderOf(plugin, "text") && !senderOf(plugin, "payload")) {
        breaches.push(broken("An outbound adapter must be able to send text.", "Give it sendText or sendPayload."));
      }
      for (const breach of breaches) trial.report({ registration: about, ...breach });
    }
  });
