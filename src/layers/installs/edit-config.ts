import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import { fillReferences, variablesIn } from "../../domain/config/env-references.js";
import { exposures, maskSecrets, restoreSecrets } from "../../domain/config/masking.js";
import { markedSecrets } from "../../domain/config/secret-marks.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { formatIssues, formatPath, getIn, type Issue, isText, mapStrings, sameData, setIn } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import { InstallError } from "../../domain/installs/errors.js";
import type { ConfigChange, EditableConfig } from "../../domain/installs/outcomes.js";
import { notFound } from "../../domain/installs/selection.js";
import type { Catalog, CatalogEntry } from "../../domain/plugins/catalog.js";
import { besideReferences } from "../../domain/plugins/channels.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import type { InstallFailure } from "../../services/host/installs.js";
import { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { ConfigSource } from "../../services/ports/config-source.js";
import { Environment } from "../../services/ports/environment.js";
import { Schemas } from "../../services/ports/schemas.js";
import { beginChange, changeOf, type Needs } from "./change.js";

/** One plugin's config, for an editor. It runs no plugin code, so it serves a disabled or broken plugin too. */

const readOnly = (message: string): Problem => ({
  code: "config_read_only",
  message,
  fix: "Change it where it is given.",
});

/** Without its whole manifest, nothing tells which of a plugin's settings are secret. */
const isUnknown = ({ problem, warnings }: CatalogEntry): boolean =>
  [problem, ...warnings].some((one) => one?.code === "manifest_invalid" || one?.code === "manifest_missing");

const masked = (plugin: CatalogEntry, written: unknown): Effect.Effect<unknown, never, Reporter> =>
  Effect.map(Reporter, ({ conceal, redact }) => {
    const marked = markedSecrets(plugin.manifest, written);
    // The host has not judged the config of a disabled plugin, so it does not know these yet.
    marked
      .map((path) => getIn(written, path))
      .filter((text): text is string => isText(text) && variablesIn(text).length === 0)
      .forEach(conceal);
    return maskSecrets(written, isUnknown(plugin) ? [[]] : marked, redact);
  });

/** It is taken of what is shown, so no guess at a secret can be tested against it. */
const hashOf = (shown: unknown): Effect.Effect<string> =>
  Effect.promise(async () => {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(shown)));
    return Encoding.encodeHex(new Uint8Array(digest));
  });

const open = (id: string, revision: Revision, { plugins }: Catalog) =>
  Effect.gen(function* () {
    const plugin = plugins.find((each) => each.id === id);
    if (!plugin)
      return yield* InstallError.from(
        notFound(
          id,
          plugins.map((each) => each.id),
        ),
      );
    const { asWritten } = yield* ConfigSource;
    if (!asWritten) return yield* ConfigError.from(readOnly("The application's config source cannot be edited."));
    const path = [...plugin.entryPath, "config"];
    const { value, refusal } = yield* asWritten.read(path);
    const isOverlaid = !sameData(
      fillReferences(value, (yield* Environment).variables).value,
      getIn(revision.value, path),
    );
    const stored = value ?? {};
    const shown = yield* masked(plugin, stored);
    const overlay = isOverlaid ? readOnly(`The command that started the host sets ${formatPath(path)}.`) : undefined;
    return { plugin, path, asWritten, value, stored, shown, hash: yield* hashOf(shown), refusal: refusal ?? overlay };
  });

export const readConfig = (id: string): Effect.Effect<EditableConfig, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const revision = yield* (yield* HostConfig).reread;
    const catalog = yield* (yield* PluginCatalog).survey(revision);
    const { plugin, path, shown, hash, refusal } = yield* open(id, revision, catalog);
    const { configSchema: schema, uiHints } = plugin.manifest;
    return { path: formatPath(path), schema, uiHints, config: shown, hash, ...(refusal && { readOnly: refusal }) };
  });

export const writeConfig = (
  id: string,
  given: unknown,
  baseHash: string,
): Effect.Effect<ConfigChange, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const { revision, catalog } = yield* beginChange({});
    const { plugin, path, asWritten, value, stored, shown, hash, refusal } = yield* open(id, revision, catalog);
    if (refusal) return yield* ConfigError.from(refusal);
    if (hash !== baseHash) {
      const message = `${formatPath(path)} has changed since it was read, so nothing was saved.`;
      return yield* InstallError.from({
        code: "config_conflict",
        message,
        fix: "Read it again, and repeat the change.",
      });
    }

    const { redact } = yield* Reporter;
    // A path may pass through a key that is itself a secret.
    const invalid = (found: ReadonlyArray<Issue>): InstallError => {
      const issues = mapStrings(found, redact);
      const message = `Nothing was saved: ${formatIssues(issues)}.`;
      return new InstallError({ code: "plugin_config_invalid", message, fix: "Correct that, and save again.", issues });
    };
    const next = yield* Either.mapLeft(restoreSecrets(given, shown, stored), invalid);
    const filled = fillReferences(next, (yield* Environment).variables).value;
    const validator = yield* Effect.mapError(
      (yield* Schemas).compile(plugin.manifest.configSchema, "config"),
      (reason) => {
        const message = `The manifest's configSchema is not a usable schema: ${reason}.`;
        return InstallError.from({ code: "manifest_invalid", message, fix: "Correct the schema." });
      },
    );
    // To resolve a `SecretRef` may run a command, which is left to the reload.
    const checked = validator.check(filled);
    const issues = Either.isLeft(checked) ? besideReferences(checked.left, filled) : [];
    if (issues.length > 0) return yield* invalid(issues);

    const shownNext = yield* masked(plugin, next);
    const exposed = exposures(given, shownNext);
    if (exposed.length > 0) return yield* invalid(exposed);

    const changed = !sameData(stored, next);
    if (changed) {
      yield* revision.amend(setIn(revision.value, path, filled) as OpenClawConfig);
      yield* asWritten.write(path, value, next);
    }
    return { plugin: changeOf(plugin, []).plugin, changed, hash: yield* hashOf(shownNext) };
  }).pipe(Effect.scoped);
