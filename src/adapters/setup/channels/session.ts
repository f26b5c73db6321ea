/** One channel, loaded for a command that edits its section of the config. It starts nothing. */
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { channelNamed, channelsIn } from "../../../domain/channels/registry.js";
import { secretsIn } from "../../../domain/config/redaction.js";
import type { ChannelPlugin } from "../../../domain/contract/channels.js";
import type { OpenClawConfig } from "../../../domain/contract/values.js";
import {
  changedPaths,
  copyData,
  formatIssues,
  getIn,
  type Issue,
  isRecord,
  revertIn,
  sameData,
} from "../../../domain/data.js";
import { type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { PluginError } from "../../../domain/errors.js";
import type { CatalogEntry } from "../../../domain/plugins/catalog.js";
import { besideReferences } from "../../../domain/plugins/channels.js";
import type { Pass } from "../../../domain/registrations/modes.js";
import { emptySnapshot } from "../../../domain/registrations/snapshot.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { PluginCatalog } from "../../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../../services/plugins/registration-modes.js";
import { Schemas } from "../../../services/ports/schemas.js";
import { CliError } from "../../cli/command-line.js";
import type { Invocation } from "../../cli/invocation.js";
import { createTerminalPrompter } from "../../plugin-sdk/lib/setup/terminal-prompter.js";
import { commandRuntime } from "../dialogue.js";

export interface Offer {
  readonly id: string;
  readonly plugin: CatalogEntry;
}

export const refusal = (code: Problem["code"], message: string, fix: string): CliError =>
  new CliError({ code, message, fix });

export const CANCELLED = ["channel_setup_cancelled", "The set-up was cancelled.", "Run the command again."] as const;

export const defaultAccountOf = ({ config }: ChannelPlugin, cfg: OpenClawConfig): string =>
  config.defaultAccountId?.(cfg) ?? config.listAccountIds(cfg)[0] ?? "default";

const loadChannel = ({ id, plugin }: Offer, pass: Pass, { strays }: Invocation) =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    // This resolves the section's secrets. Its faults are what the command may be about to mend.
    yield* Effect.ignore((yield* PluginCatalog).configOf(plugin));
    const modes = yield* RegistrationModes;
    const snapshot = yield* modes.extend(emptySnapshot, { ...plugin, isBeingSetUp: true }, pass, () => {});
    strays.blameOn(() => snapshot, reporter);
    const outcome = snapshot.outcomes.get(plugin.id);
    if (outcome?.status === "error")
      return yield* new PluginError({ ...problemOf(outcome.problem), pluginId: plugin.id });
    return channelNamed(channelsIn(snapshot.registry), id);
  });

const schemaCheck = ({ id, plugin }: Offer) =>
  Effect.gen(function* () {
    const schema = plugin.manifest.channelConfigs?.[id]?.schema;
    const validator = schema && Either.getOrUndefined(yield* Effect.either((yield* Schemas).compile(schema, "config")));
    return (cfg: OpenClawConfig): ReadonlyArray<Issue> => {
      const section = getIn(cfg, ["channels", id]);
      const checked = section === undefined ? undefined : validator?.check(section);
      return checked && Either.isLeft(checked) ? besideReferences(checked.left, section) : [];
    };
  });

export const openSession = (offer: Offer, pass: Pass, invocation: Invocation) =>
  Effect.gen(function* () {
    const { id } = offer;
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const issuesIn = yield* schemaCheck(offer);
    // Some plugins register their channel in no mode but `full`.
    const loaded = (yield* loadChannel(offer, pass, invocation)) ?? (yield* loadChannel(offer, "full", invocation));
    if (!loaded) {
      const message = `The plugin "${offer.plugin.id}" declares the channel "${id}", but does not register it.`;
      return yield* refusal("channel_not_found", message, "Mend the plugin.");
    }
    const { owner, plugin: channel } = loaded;
    const prompter = createTerminalPrompter({ redact: reporter.redact, onSecret: reporter.conceal });
    const runtime = commandRuntime(reporter.redact);

    /** Runs the channel's code, with no time limit, since it may be waiting for the user. */
    const call = <A>(run: () => A | Promise<A>): Effect.Effect<A, CliError> =>
      Effect.tryPromise({
        try: async () => owner.launch(run),
        catch: (thrown) => {
          if (thrown instanceof CliError) return thrown;
          if (getIn(thrown, ["name"]) === "WizardCancelledError") return refusal(...CANCELLED);
          const { message, location, stack } = owner.explain(thrown);
          reporter.log({ level: "debug", source: owner.id, message, stack });
          return new CliError({
            code: "channel_failed",
            message: reporter.redact(`The channel "${id}" failed: ${message}`),
            fix: `Check what was given, and channels.${id} in the config.`,
            location,
          });
        },
      });

    /**
     * Writes what differs between the two, so that an edit which the plugin has made meanwhile stands. A new fault in
     * the section refuses it all. One that was there before is only told of, since it may take several steps to mend.
     */
    const save = (before: OpenClawConfig, after: OpenClawConfig | undefined) =>
      Effect.gen(function* () {
        if (!isRecord(after)) {
          return yield* refusal("channel_failed", `The channel "${id}" gave no config back.`, "Mend the plugin.");
        }
        secretsIn(after).forEach(reporter.conceal);
        const [old, issues] = [issuesIn(before), issuesIn(after)];
        const added = issues.filter((issue) => !old.some((other) => sameData(other, issue)));
        if (added.length > 0) {
          const message = `Nothing was written: ${formatIssues(added, ["channels", id])}.`;
          return yield* refusal("channel_setup_refused", message, `See "chela channels add ${id} --help".`);
        }
        const applied = (draft: OpenClawConfig) =>
          changedPaths(before, after).reduce<unknown>((value, path) => revertIn(value, path, after), draft);
        const saved = yield* config.update((draft) => Effect.succeed(applied(draft) as OpenClawConfig));
        if (issues.length > 0) runtime.log(`The channel cannot start yet: ${formatIssues(issues, ["channels", id])}.`);
        return saved;
      });

    /** The config has been written by now, so a failure is only told of. */
    const followUp = (run: () => unknown): Effect.Effect<unknown> =>
      Effect.catchAll(call(run), ({ message }) => Effect.sync(() => runtime.log(`The config is saved. ${message}`)));

    const label = String(channel.meta?.label ?? id);
    const { conceal, redact } = reporter;
    return {
      ...offer,
      label,
      channel,
      prompter,
      runtime,
      call,
      save,
      followUp,
      conceal,
      redact,
      read: () => copyData(config.current()),
    };
  });

export type Session = Effect.Effect.Success<ReturnType<typeof openSession>>;
