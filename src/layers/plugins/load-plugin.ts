import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { OpenClawPluginApi, PluginFields } from "../../domain/contract/api.js";
import type { PluginRuntime } from "../../domain/contract/runtime.js";
import type { PluginLogger } from "../../domain/contract/values.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { PluginError } from "../../domain/errors.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { lostMemorySlot } from "../../domain/plugins/enablement.js";
import { checkEntryId, type Entry, findEntry, registerFields, settleKinds } from "../../domain/plugins/entry.js";
import { missedIn, notPortable } from "../../domain/plugins/gaps.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { CHANNEL_PASSES, type Pass, passes } from "../../domain/registrations/modes.js";
import {
  type Draft,
  emptyDraft,
  type LoadOutcome,
  type Original,
  type Report,
} from "../../domain/registrations/snapshot.js";
import { messageOf } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Environment } from "../../services/ports/environment.js";
import { buildApi } from "../bridge/plugin-api.js";
import { ignoreRejection, isThenable } from "../bridge/plugin-call.js";
import { type Generation, type GenerationNeeds, makeGenerationOpener } from "./generation.js";

const IMPORT_TIMEOUT_MS = 60_000;
const REGISTER_TIMEOUT_MS = 10_000;

/** Imports a plugin and has it register. Nothing is committed. */
export type PluginLoader = (
  plugin: CatalogEntry,
  pass: Pass,
  report: Report,
  original?: Original,
) => Effect.Effect<LoadOutcome, PluginError, Scope.Scope>;

const IDLE: Entry = { definition: {}, register: () => {}, legacy: false };

const muteLogger = (): PluginLogger => ({ debug() {}, info() {}, warn() {}, error() {} });

export const makePluginLoader: Effect.Effect<PluginLoader, never, GenerationNeeds | PluginCatalog> = Effect.gen(
  function* () {
    const environment = yield* Environment;
    const config = yield* HostConfig;
    const catalog = yield* PluginCatalog;
    const reporter = yield* Reporter;
    const openGeneration = yield* makeGenerationOpener;

    const failure = (plugin: CatalogEntry, problem: Problem): PluginError =>
      new PluginError({
        ...problem,
        message: reporter.redact(problem.message),
        location: problem.location ?? { file: plugin.source },
        pluginId: plugin.id,
      });

    /** The stack is long, so it goes to the debug log; the diagnostic has the position. */
    const caught =
      (plugin: CatalogEntry, generation: Generation, code: Problem["code"], what: string, fix: string) =>
      (thrown: unknown): PluginError => {
        const { message, location, stack } = generation.explain(thrown);
        reporter.log({ level: "debug", source: plugin.id, message: `${what}: ${message}`, stack });
        const ourGap = missedIn(message) || (thrown as Problem | undefined)?.code === "sdk_symbol_missing";
        const advice = ourGap
          ? "The plugin needs more than Chela has, so disable it. See the compatibility page."
          : fix;
        return failure(plugin, { code, message: `${what}: ${message}`, fix: advice, location });
      };

    const importEntry = (plugin: CatalogEntry, generation: Generation, pass: Pass, file: string | undefined) =>
      Effect.gen(function* () {
        const fix = "Mend the plugin, or install its dependencies.";
        const exported =
          "module" in plugin.code || file === undefined
            ? plugin.code
            : yield* generation.space.load(file).pipe(
                Effect.timeoutFail({
                  duration: IMPORT_TIMEOUT_MS,
                  onTimeout: () => `its top-level code did not finish in ${IMPORT_TIMEOUT_MS / 1000} s`,
                }),
                Effect.mapError(caught(plugin, generation, "plugin_import_failed", "Importing it failed", fix)),
              );
        // A setup module may hold only helpers for other parts of its plugin.
        const entry = findEntry(exported, passes[pass].setup === true) ?? (pass === "setup-module" ? IDLE : undefined);
        const problem: Problem | undefined = entry
          ? checkEntryId(entry, plugin, file)
          : {
              code: "plugin_entry_invalid",
              message: "The entry exports neither a function nor an object with register().",
              fix: "Make definePluginEntry({ id, name, description, register }) its default export.",
            };
        if (entry?.channelFiles?.length && file && CHANNEL_PASSES.includes(pass)) {
          yield* generation.space.prepare?.(entry.channelFiles, file) ?? Effect.void;
        }
        if (entry && !problem) return entry;
        return yield* failure(plugin, { ...(problem as Problem), location: { file: file ?? plugin.source } });
      });

    const register = (
      plugin: CatalogEntry,
      generation: Generation,
      owner: Owner,
      entry: Entry,
      api: OpenClawPluginApi,
      draft: Draft,
    ) =>
      Effect.gen(function* () {
        const failed = caught(
          plugin,
          generation,
          "plugin_register_failed",
          "register() failed",
          "Mend the plugin, or disable it.",
        );
        const returned = yield* Effect.try({
          try: () =>
            owner.enter(() => {
              if (api.registrationMode === "full") registerFields(entry.definition, api);
              return entry.register(api);
            }),
          catch: failed,
        });
        if (!isThenable(returned)) return;
        ignoreRejection(returned);
        draft.caveats.push(
          about(plugin, "warn", notPortable("async-register", "register() is async.", "Register synchronously.")),
        );
        yield* Effect.tryPromise({ try: () => returned, catch: (thrown) => thrown }).pipe(
          Effect.timeoutFail({
            duration: REGISTER_TIMEOUT_MS,
            onTimeout: () => `it did not finish in ${REGISTER_TIMEOUT_MS / 1000} s`,
          }),
          Effect.mapError(failed),
        );
      });

    const fieldsFor = (
      plugin: CatalogEntry,
      owner: Owner,
      pass: Pass,
      runtime: PluginRuntime,
      pluginConfig: Record<string, unknown>,
      original: Original | undefined,
    ): PluginFields => ({
      id: owner.id,
      name: owner.name,
      version: owner.version,
      description: owner.description,
      source: owner.source,
      rootDir: plugin.rootDir,
      registrationMode: passes[pass].mode,
      config: passes[pass].unconfigured ? {} : (original?.config ?? config.current()),
      pluginConfig,
      runtime: passes[pass].bare ? ({} as PluginRuntime) : runtime,
      logger: passes[pass].unconfigured ? muteLogger() : reporter.loggerFor(owner.id),
      resolvePath: (input) =>
        input.trim() ? environment.resolvePath(plugin.rootDir ?? environment.configDir, input.trim()) : "",
    });

    return (plugin, pass, report, original) =>
      Effect.gen(function* () {
        const pluginConfig = passes[pass].unconfigured && !plugin.problem ? {} : yield* catalog.configOf(plugin);
        const generation = yield* openGeneration(plugin, report, original?.code);
        const files = "files" in plugin.code ? passes[pass].entries(plugin.code.files, plugin.manifest) : [undefined];
        const entries = yield* Effect.forEach(files, (file) => importEntry(plugin, generation, pass, file)).pipe(
          Effect.onError(() => Effect.sync(() => generation.missing.tell())),
        );
        if (pass === "full" && plugin.channelInUse) yield* generation.space.prepareChannelRuntime ?? Effect.void;
        const definition = entries[0]?.definition ?? {};

        const draft = emptyDraft();
        const { kinds, mismatch } = settleKinds(plugin.manifest, definition);
        const outOfSlot = lostMemorySlot(plugin.id, kinds, plugin.slots.memory);
        if (outOfSlot && plugin.manifest.kind === undefined) return { status: "disabled", ...outOfSlot } as const;
        draft.hasEntryKind = definition.kind !== undefined;
        if (mismatch) draft.caveats.push(about(plugin, "warn", mismatch));
        if (entries.some((entry) => entry.legacy)) {
          draft.caveats.push(
            about(
              plugin,
              "warn",
              notPortable("activate", "The entry has activate() in place of register().", "Rename it."),
            ),
          );
        }

        const owner = generation.ownerFor(definition, kinds);
        const fields = fieldsFor(plugin, owner, pass, generation.runtime, pluginConfig, original);
        const api = buildApi(owner, pass, fields, draft, report, generation);
        yield* Effect.forEach(entries, (entry) => register(plugin, generation, owner, entry, api, draft)).pipe(
          Effect.ensuring(
            Effect.sync(() => {
              draft.open = false;
              generation.missing.tell();
            }),
          ),
        );
        const { space, disposal } = generation;
        return {
          status: "loaded",
          owner,
          draft,
          pluginConfig,
          disposers: disposal,
          original: { config: fields.config, code: space.code },
          files: space.files(),
        } as const;
      }).pipe(
        // A plugin's getter can throw wherever its objects are read.
        Effect.catchAllDefect((defect) =>
          failure(plugin, {
            code: "plugin_entry_invalid",
            message: `Reading its entry failed: ${messageOf(defect)}`,
            fix: "Mend the plugin.",
          }),
        ),
      );
  },
);
