import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { hintedSecrets, schemaSecrets, secretFields } from "../../domain/config/secret-marks.js";
import { findSecretRefs } from "../../domain/config/secret-ref.js";
import type { SecretRef } from "../../domain/contract/values.js";
import {
  formatIssues,
  formatPath,
  getIn,
  type Issue,
  isText,
  type Path,
  setIn,
  startsWith,
} from "../../domain/data.js";
import { PluginError } from "../../domain/errors.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { besideReferences, channelsOf, isSwitchedOff } from "../../domain/plugins/channels.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Schemas, type Validator } from "../../services/ports/schemas.js";
import { Secrets } from "../../services/ports/secrets.js";

/** Judges a plugin's config, and its channels', against its manifest. */
export const makeConfigJudge: Effect.Effect<
  (plugin: CatalogEntry) => Effect.Effect<Record<string, unknown>, PluginError>,
  never,
  HostConfig | Reporter | Schemas | Secrets
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const reporter = yield* Reporter;
  const schemas = yield* Schemas;
  const secrets = yield* Secrets;

  const compile = (plugin: CatalogEntry, schema: unknown, at: Path): Effect.Effect<Validator, PluginError> =>
    Effect.mapError(
      schemas.compile(schema, "config"),
      (reason) =>
        new PluginError({
          pluginId: plugin.id,
          code: "manifest_invalid",
          message: `The manifest's ${formatPath(at)} is not a usable schema: ${reason}.`,
          fix: "Correct the schema.",
          location: plugin.locateInManifest?.(at),
        }),
    );

  const refuse = (plugin: CatalogEntry, issues: ReadonlyArray<Issue>, at: Path): PluginError =>
    new PluginError({
      pluginId: plugin.id,
      code: "plugin_config_invalid",
      message: `${formatIssues(issues, at)}.`,
      fix: `Correct ${formatPath([...at, ...(issues[0]?.path ?? [])])} in the config.`,
      location: config.locate([...at, ...(issues[0]?.path ?? [])]),
    });

  const conceal = (written: unknown, marked: ReadonlyArray<Path>): void =>
    marked
      .map((path) => getIn(written, path))
      .filter(isText)
      .forEach(reporter.conceal);

  /** Plugins find the secret at `path` from now on, and the log never shows it. */
  const resolve = (plugin: CatalogEntry, ref: SecretRef, path: Path): Effect.Effect<string, PluginError> =>
    secrets.resolve(ref, config.settings.secrets).pipe(
      Effect.mapError(
        ({ code, message, fix }) =>
          new PluginError({
            pluginId: plugin.id,
            code,
            message: `${formatPath(path)}: ${message}`,
            fix,
            location: config.locate(path),
          }),
      ),
      Effect.tap((secret) => {
        reporter.conceal(secret);
        config.reveal(path, secret);
      }),
    );

  /**
   * A `SecretRef` is resolved where the manifest marks a secret, or where the schema has no room for the reference
   * itself. Anywhere else the plugin has asked for the reference, and gets it.
   */
  const check = (plugin: CatalogEntry, validator: Validator, written: unknown, at: Path, marked: ReadonlyArray<Path>) =>
    Effect.gen(function* () {
      conceal(written, marked);
      const asWritten = validator.check(written);
      const refused = Either.isLeft(asWritten) ? asWritten.left.map(({ path }) => path) : [];
      let value = Either.getOrElse(asWritten, () => written);
      for (const { path, ref } of findSecretRefs(written)) {
        if (![...marked, ...refused].some((other) => startsWith(other, path))) continue;
        value = setIn(value, path, yield* resolve(plugin, ref, [...at, ...path]));
      }
      if (Either.isRight(asWritten)) return value;
      return yield* Either.mapLeft(validator.check(value), (issues) => refuse(plugin, issues, at));
    });

  /**
   * A channel expects its secrets resolved, though its schema has room for references. So each one is, but for those
   * that nothing will use, and those in a field such as `keyRef`, which is there to hold one.
   */
  const checkChannel = (plugin: CatalogEntry, channel: string) =>
    Effect.gen(function* () {
      const at = ["channels", channel];
      const written = getIn(config.settings, at);
      if (written === undefined) return;
      const { schema, uiHints } = plugin.manifest.channelConfigs?.[channel] ?? {};
      conceal(written, hintedSecrets(uiHints, written));
      let value: unknown = written;
      for (const { path, ref } of findSecretRefs(written)) {
        if (isSwitchedOff(written, path) || String(path.at(-1)).endsWith("Ref")) continue;
        value = setIn(value, path, yield* resolve(plugin, ref, [...at, ...path]));
      }
      if (!schema) return;
      const validator = yield* compile(plugin, schema, ["channelConfigs", channel, "schema"]);
      const checked = Either.orElse(validator.check(written), () => validator.check(value));
      const issues = Either.isLeft(checked) ? besideReferences(checked.left, value) : [];
      if (issues.length > 0) return yield* refuse(plugin, issues, at);
    });

  return (plugin) =>
    Effect.gen(function* () {
      if (plugin.problem) return yield* new PluginError({ ...plugin.problem, pluginId: plugin.id });
      const { manifest } = plugin;
      for (const channel of plugin.isBeingSetUp ? [] : channelsOf(manifest)) yield* checkChannel(plugin, channel);
      const written = plugin.entry.config ?? {};
      conceal(written, schemaSecrets(manifest.configSchema, written));
      const validator = yield* compile(plugin, manifest.configSchema, ["configSchema"]);
      const checked = yield* check(
        plugin,
        validator,
        written,
        [...plugin.entryPath, "config"],
        secretFields(manifest, written),
      );
      return checked as Record<string, unknown>;
    });
});
