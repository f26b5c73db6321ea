import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import * as Effect from "effect/Effect";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { formatPath } from "../../domain/data.js";
import {
  about,
  type Diagnostic,
  diagnosticSet,
  locatedMessage,
  problemOf,
} from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";
import type { AutoEnabled } from "../../domain/setup/rules.js";
import type { CatalogServices, Ports } from "../../services/all.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { SetupPass } from "../../services/host/setup-pass.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { ConfigSource } from "../../services/ports/config-source.js";
import { Storage } from "../../services/ports/storage.js";
import { backUpFile } from "./backup.js";

export interface Checkup {
  readonly ok: boolean;
  readonly configPath: string | undefined;
  readonly migrations: ReadonlyArray<{
    readonly pluginId: string;
    readonly changes: ReadonlyArray<string>;
    readonly paths: ReadonlyArray<string>;
  }>;
  readonly written: boolean;
  readonly backupPath: string | undefined;
  readonly autoEnabled: ReadonlyArray<AutoEnabled>;
  /** What is wrong with the config once it is migrated. */
  readonly diagnostics: ReadonlyArray<Diagnostic>;
}

const writeWithBackup = (before: OpenClawConfig, after: OpenClawConfig) =>
  Effect.gen(function* () {
    const { file, write } = yield* ConfigSource;
    const backup = file && existsSync(file) ? yield* backUpFile(file, () => readFile(file)) : undefined;
    const discard = Effect.ignore(Effect.tryPromise(async () => backup && rm(backup)));
    yield* Effect.tapError(write(before, after), () => discard);
    return backup;
  });

const configDiagnostics = Effect.gen(function* () {
  const catalog = yield* PluginCatalog;
  const { redact } = yield* Reporter;
  const found = diagnosticSet();
  for (const problem of (yield* HostConfig).unenforceable) {
    found.add({ ...problemOf(problem), message: locatedMessage(problem), level: "error" });
  }
  const storage = yield* Storage;
  // Any read shows whether the database at `storage.url` can be used.
  if (storage.link) {
    yield* Effect.catchAll(storage.get("", ""), (problem) =>
      Effect.sync(() => found.add({ ...problemOf(problem), level: "error" })),
    );
  }
  catalog.diagnostics.forEach(found.add);
  for (const plugin of catalog.plugins.filter(({ enablement }) => enablement.enabled)) {
    yield* Effect.catchAll(catalog.configOf(plugin), (problem) =>
      Effect.sync(() => found.add(about(plugin, "error", problem))),
    );
  }
  return found.all().map((diagnostic) => ({ ...diagnostic, message: redact(diagnostic.message) }));
});

/** Runs the setup modules, and no other plugin code. With `fix`, it saves what their migrations changed. */
export const checkUp = (fix: boolean): Effect.Effect<Checkup, ConfigError, CatalogServices | Ports> =>
  Effect.gen(function* () {
    const { file, revision } = yield* HostConfig;
    const { migrations, autoEnabled, migrated } = yield* (yield* SetupPass).apply;
    const diagnostics = yield* configDiagnostics;
    const written = fix && migrations.length > 0;
    return {
      ok: diagnostics.every(({ level }) => level !== "error"),
      configPath: file,
      migrations: migrations.map((migration) => ({ ...migration, paths: migration.paths.map(formatPath) })),
      written,
      backupPath: written ? yield* writeWithBackup(revision.value, migrated) : undefined,
      autoEnabled,
      diagnostics,
    };
  });
